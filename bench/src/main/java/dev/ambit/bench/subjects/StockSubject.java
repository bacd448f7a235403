package dev.ambit.bench.subjects;

import io.netty.util.concurrent.FutureListener;
import org.jspecify.annotations.Nullable;

/** Netty with no context. Its read and bind do nothing, so they measure the harness alone. */
class StockSubject extends Subject {
  @Override
  public Request newRequest(String value) {
    return new Request(null, Runnable::run);
  }

  @Override
  public @Nullable Object read() {
    return null;
  }

  @Override
  public void bind(String value, Runnable body) {
    body.run();
  }

  @Override
  public @Nullable Object readBack(String value) {
    return null;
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
