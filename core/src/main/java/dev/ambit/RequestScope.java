package dev.ambit;

import dev.ambit.internal.ContextStorage;
import dev.ambit.internal.LoopState;
import dev.ambit.internal.Scope;
import dev.ambit.internal.ScopeLeaks;
import io.netty.util.concurrent.EventExecutor;
import io.netty.util.concurrent.GlobalEventExecutor;
import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The lifetime of one request.
 *
 * <p>It tells Ambit which bindings belong to a request: those made under {@link #context()}. They
 * are kept out of what outlives the request, such as a pooled connection or a repeating timer. A
 * scope ends once, by being closed or cancelled, and is safe on any thread.
 *
 * <p>A scope opened inside another is part of it: it has the outer deadline unless its own is
 * sooner, and is cancelled with the outer one. To open one that stands alone, do so under {@link
 * AsyncContext#withoutRequest()}.
 */
public sealed interface RequestScope extends AutoCloseable permits Scope {
  /** Opens a scope on the current context. It binds nothing, and does not become current. */
  static RequestScope open() {
    return ScopeLeaks.sample(Scope.open(ContextStorage.current()));
  }

  /**
   * Opens a scope that is cancelled with a {@link java.util.concurrent.TimeoutException} once
   * {@code timeout} has passed. The timer is on the calling Ambit loop. On a thread that may block,
   * it is on Netty's {@code GlobalEventExecutor}.
   */
  static RequestScope open(Duration timeout) {
    LoopState loop = ContextStorage.loop();
    return open(
        timeout,
        loop == null || loop.isBlocking() ? GlobalEventExecutor.INSTANCE : loop.executor());
  }

  /** As {@link #open(Duration)}, with the timer and the clock of the given executor. */
  static RequestScope open(Duration timeout, EventExecutor timer) {
    return ScopeLeaks.sample(Scope.open(ContextStorage.current(), timeout, timer));
  }

  /** The innermost scope of the current context, which may have ended; null outside a request. */
  static @Nullable RequestScope current() {
    return ContextStorage.current().scope();
  }

  /** The context to run the request under, with all that has been {@link #put}. */
  AsyncContext context();

  /**
   * Adds a value that is learned halfway, such as the user after authentication. Later events of
   * the request see it. The current context and earlier snapshots do not change.
   *
   * @return the snapshot to go on under: the caller's context with the value, or the scope's own if
   *     the caller is outside this request
   */
  <T extends @Nullable Object> AsyncContext put(ContextVar<T> key, T value);

  /** Ends the request normally. Does nothing if it has ended. */
  @Override
  void close();

  /**
   * Ends the request and runs its {@link #onCancel} callbacks on the calling thread. No other work
   * is stopped.
   *
   * @return false if the request had already ended
   */
  boolean cancel(Throwable cause);

  /** True until the scope is closed or cancelled. */
  boolean isOpen();

  /** Whether the scope ended by being cancelled. */
  boolean isCancelled();

  /** Why the scope was cancelled; null if it was not. */
  @Nullable Throwable cancellationCause();

  /** The time left until the deadline, zero once it has passed; empty if there is no deadline. */
  Optional<Duration> remaining();

  /**
   * Runs {@code callback} under the current context if the scope is cancelled, at once if it
   * already is. Callbacks run in the order they were added, and one that throws is logged.
   */
  Registration onCancel(Runnable callback);

  /** As {@link #onCancel}, but the callback also runs if the scope is closed. */
  Registration onEnd(Runnable callback);

  /** A callback's place in a scope. */
  interface Registration {
    /** Drops the callback, unless the scope has ended. */
    void remove();
  }
}
