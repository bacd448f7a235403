package dev.ambit.internal;

import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;

/** Shows each new scope to the diagnostics. One that is off costs the test of a flag. */
public final class ScopeObservers {
  private static final List<Consumer<Scope>> observers = new CopyOnWriteArrayList<>();

  private ScopeObservers() {}

  public static void add(Consumer<Scope> observer) {
    observers.add(observer);
  }

  public static void remove(Consumer<Scope> observer) {
    observers.remove(observer);
  }

  static void opened(Scope scope) {
    if (Jfr.isInUse()) {
      RequestEvent.record(scope);
    }
    if (!observers.isEmpty()) {
      observers.forEach(observer -> observer.accept(scope));
    }
  }
}
