package dev.ambit.bench.subjects;

import dev.ambit.AsyncContext;
import dev.ambit.ContextVar;
import dev.ambit.RequestScope;
import dev.ambit.netty.ContextEventLoopGroup;
import dev.ambit.netty.ContextThreadFactory;
import dev.ambit.netty.Transport;
import io.netty.channel.EventLoopGroup;
import io.netty.util.concurrent.FutureListener;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Ambit's loop, with the values bound in a request scope. */
final class AmbitSubject extends Subject {
  private static final ContextVar<String> KEY = ContextVar.of("measured", null);

  private final List<ContextVar<String>> keys;

  AmbitSubject(int count) {
    keys = keys(count, KEY, i -> ContextVar.of("key" + i, null));
  }

  @Override
  public EventLoopGroup newGroup() {
    return newAmbitGroup();
  }

  static EventLoopGroup newAmbitGroup() {
    return new ContextEventLoopGroup(
        LOOPS,
        new ContextThreadFactory("loop", true, Thread.NORM_PRIORITY),
        Transport.best().ioHandlerFactory());
  }

  @Override
  public Request newRequest(String value) {
    AsyncContext context = RequestScope.open().context();
    for (ContextVar<String> key : keys) {
      context = context.with(key, value);
    }
    return new Request(value, context::run);
  }

  @Override
  public @Nullable Object read() {
    return KEY.get();
  }

  @Override
  public void bind(String value, Runnable body) {
    KEY.runWith(value, body);
  }

  @Override
  public Runnable carry(Runnable task) {
    return task;
  }

  @Override
  public FutureListener<Object> carryListener(Callback callback) {
    return callback;
  }
}
