package dev.ambit.internal;

import static java.util.Objects.requireNonNull;

import dev.ambit.ScopeLeakDetection;
import io.netty.util.internal.logging.InternalLogger;
import io.netty.util.internal.logging.InternalLoggerFactory;
import java.lang.ref.PhantomReference;
import java.lang.ref.Reference;
import java.lang.ref.ReferenceQueue;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/**
 * Does what {@link ScopeLeakDetection} describes. Like Netty's detector it has no thread: whoever
 * opens the next watched scope reports the leaks that the collector has found.
 */
public final class ScopeLeaks {
  private static final String PROPERTY = "dev.ambit.leakDetection.level";

  /** Netty's rate for buffers: a leak on a busy path shows soon, at about 1% of the cost. */
  private static final int SAMPLING_INTERVAL = 128;

  /** One bug can have many stacks. By this many the point is made, and memory stays bounded. */
  private static final int MAX_REPORTS = 256;

  private static final Set<Watch> watches = ConcurrentHashMap.newKeySet();
  private static final ReferenceQueue<Scope> collected = new ReferenceQueue<>();
  private static final Set<List<StackTraceElement>> reported = ConcurrentHashMap.newKeySet();

  private static volatile ScopeLeakDetection level = parse(System.getProperty(PROPERTY, "simple"));

  private ScopeLeaks() {}

  private static final class Watch extends PhantomReference<Scope> {
    final @Nullable Throwable opening;

    Watch(Scope scope, @Nullable Throwable opening) {
      super(scope, collected);
      this.opening = opening;
    }
  }

  static ScopeLeakDetection parse(String text) {
    try {
      return ScopeLeakDetection.valueOf(text.strip().toUpperCase(Locale.ROOT));
    } catch (IllegalArgumentException unknown) {
      logger()
          .warn(
              "-D{}={} is not a level, so simple applies. Use disabled, simple, advanced or paranoid.",
              PROPERTY,
              Text.oneLine(text));
      return ScopeLeakDetection.SIMPLE;
    }
  }

  public static ScopeLeakDetection level() {
    return level;
  }

  public static void setLevel(ScopeLeakDetection next) {
    level = requireNonNull(next, "level");
  }

  /** For a scope that the user must end. A protocol handler always ends its own. */
  public static Scope sample(Scope scope) {
    ScopeLeakDetection now = level;
    if (now != ScopeLeakDetection.DISABLED
        && (now == ScopeLeakDetection.PARANOID
            || ThreadLocalRandom.current().nextInt(SAMPLING_INTERVAL) == 0)) {
      watch(scope, now == ScopeLeakDetection.SIMPLE ? null : new Throwable("Opened here"));
    }
    return scope;
  }

  private static void watch(Scope scope, @Nullable Throwable opening) {
    // The request that happens to be current has nothing to do with the leak, or its log line.
    Snapshot.EMPTY.run(ScopeLeaks::reportCollected);
    Watch watch = new Watch(scope, opening);
    watches.add(watch);
    scope.whenEnded(() -> {
      try {
        watches.remove(watch);
      } finally {
        Reference.reachabilityFence(scope); // Else it could be collected, and reported, first.
      }
    });
  }

  private static void reportCollected() {
    while (collected.poll() instanceof Watch watch) {
      if (watches.remove(watch)) {
        report(watch.opening);
      }
    }
  }

  private static void report(@Nullable Throwable opening) {
    List<StackTraceElement> place =
        opening == null ? List.of() : Arrays.asList(opening.getStackTrace());
    if (reported.size() >= MAX_REPORTS || !reported.add(place)) {
      return;
    }
    String leak =
        "LEAK: a RequestScope was garbage-collected before close() or cancel() was called.";
    if (opening == null) {
      logger().error("{} To see where it was opened, set -D{}=advanced.", leak, PROPERTY);
    } else {
      logger().error(leak, opening);
    }
  }

  private static InternalLogger logger() {
    return InternalLoggerFactory.getInstance(ScopeLeakDetection.class);
  }
}
