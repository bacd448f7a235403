package dev.ambit.netty;

import static java.util.Objects.requireNonNull;

import dev.ambit.internal.ContextStorage;
import dev.ambit.internal.Snapshot;
import dev.ambit.netty.internal.ChannelHead;
import dev.ambit.netty.internal.OwnedPromise;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelPromise;
import io.netty.channel.IoEventLoopGroup;
import io.netty.channel.IoHandler;
import io.netty.channel.IoHandlerFactory;
import io.netty.channel.SingleThreadIoEventLoop;
import io.netty.util.concurrent.Future;
import io.netty.util.concurrent.ProgressivePromise;
import io.netty.util.concurrent.Promise;
import io.netty.util.concurrent.RejectedExecutionHandler;
import io.netty.util.concurrent.ScheduledFuture;
import java.util.ArrayDeque;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;

/**
 * An event loop that runs each task, timer, listener and I/O event under the context it belongs to.
 * It comes from {@link ContextEventLoopGroup#next()}, and is otherwise used as a stock loop is.
 */
public final class ContextEventLoop extends SingleThreadIoEventLoop {
  static final int STOCK_MAX_PENDING_TASKS = DEFAULT_MAX_PENDING_TASKS;

  final Dispatcher dispatcher;
  final TimerQueue timers;
  int listenerDepth;

  private final TaskQueue tasks;

  /** Raised while the loop may block for I/O. At other times a wake-up would be wasted. */
  private volatile boolean mayBlock;

  /** When the loop's present thread began to run it; the end of time while it has none. */
  private volatile long runningSince = Long.MAX_VALUE;

  /**
   * Lets other threads skip Netty's {@code execute}, which repeats several checks. It takes a
   * running thread, and a queue that always has room for {@link #startThread}.
   */
  private volatile boolean offersDirectly;

  private volatile boolean madeLastPass;

  static ContextEventLoop create(
      IoEventLoopGroup parent,
      Executor threads,
      IoHandlerFactory io,
      int maxPendingTasks,
      RejectedExecutionHandler rejected) {
    requireNonNull(rejected, "rejectedExecutionHandler");
    int limit = Math.max(16, maxPendingTasks); // Netty's floor.
    return new ContextEventLoop(
        parent,
        threads,
        io,
        new TaskQueue(limit),
        new TaskQueue(limit),
        new TaskQueue(limit),
        (task, loop) -> {
          if (loop.isShutdown()) {
            reject(); // The queue was closed, not full, and a stock loop would not ask the handler.
          }
          rejected.rejected(task, loop);
        });
  }

  private ContextEventLoop(
      IoEventLoopGroup parent,
      Executor threads,
      IoHandlerFactory io,
      TaskQueue tasks,
      TaskQueue afterIteration,
      TaskQueue idle,
      RejectedExecutionHandler rejected) {
    super(
        parent,
        startingEmpty(threads),
        ContextIoHandler.decorate(io),
        tasks,
        afterIteration,
        rejected);
    this.tasks = tasks;
    this.dispatcher =
        new Dispatcher(
            this, parent instanceof ContextEventExecutorGroup, tasks, afterIteration, idle);
    this.timers = dispatcher.timers;
  }

  /** Keeps the request that happens to start the thread out of it, whatever {@code threads} is. */
  private static Executor startingEmpty(Executor threads) {
    return loop ->
        Snapshot.EMPTY.run(() ->
            threads.execute(() -> {
              try {
                Snapshot.EMPTY.run(loop);
              } finally {
                ContextStorage.setLoop(null);
              }
            }));
  }

  @Override
  public ContextEventLoop next() {
    return this;
  }

  @Override
  public boolean isIoType(Class<? extends IoHandler> handlerType) {
    return ((ContextIoHandler) ioHandler()).decorates(handlerType);
  }

  @Override
  public void execute(Runnable task) {
    requireNonNull(task, "task");
    if (isShutdown()) {
      reject();
    }
    if (inEventLoop()) {
      if (!tasks.offerOnLoop(task, ContextStorage.capture())) {
        reject(task);
      }
    } else if (offersDirectly && tasks.offerToInbox(task, ContextStorage.capture())) {
      rouse();
    } else {
      super.lazyExecute(task);
      wakeIfBlocked();
    }
  }

  /** Follows an offer from another thread that Netty has not seen. */
  private void rouse() {
    if (isSuspended()) {
      try {
        startThread();
      } catch (RejectedExecutionException refused) {
        // A loop that is full or has shut down still gets to what was queued before this call.
        if (!isShutdown() && !isRunning()) {
          throw refused;
        }
      }
    }
    wakeIfBlocked();
  }

  /** Netty starts or keeps the thread only for a task that it queues itself. */
  private void startThread() {
    super.lazyExecute(() -> {});
  }

  void wakeIfBlocked() {
    if (mayBlock) {
      wakeup(false);
    }
  }

  @Override
  public void lazyExecute(Runnable task) {
    if (dispatcher.state.isBlocking()) {
      execute(task); // As on DefaultEventExecutor, where there is no I/O to wait for.
    } else {
      super.lazyExecute(task);
    }
  }

  /**
   * Runs a task, under the caller's context, once the loop has no task, due timer or I/O event
   * left. Idle tasks run in order, with a check for other work before each. A loop that is never
   * idle runs them only when it shuts down.
   */
  public void executeWhenIdle(Runnable task) {
    requireNonNull(task, "task");
    if (isShutdown()) {
      reject();
    }
    if (!isRunning() && !inEventLoop()) {
      startThread(); // First, since the task could not be taken back if this were refused.
    }
    if (!dispatcher.idle.offer(task)) {
      // The rejection handler may retry on the task queue, which is better than losing the task.
      reject(task);
    }
    if (!inEventLoop()) {
      rouse();
    }
  }

  /** Queues housekeeping that needs no wake-up, and that a loop which refuses it can do without. */
  void tidyLater(Runnable chore) {
    if (offerChore(chore) && isSuspended()) {
      wakeup(false);
    }
  }

  /** Queues a task of Ambit's own if there is room, and neither starts nor wakes the thread. */
  boolean offerChore(Runnable chore) {
    return !isShuttingDown() && Snapshot.EMPTY.call(() -> tasks.offer(chore));
  }

  private boolean isRunning() {
    return runningSince != Long.MAX_VALUE;
  }

  /** Whether one thread has been running the loop from that time until now. */
  boolean hasRunSince(long time) {
    return runningSince <= time;
  }

  @Override
  public Future<?> submit(Runnable task) {
    return submit(new SubmittedTask<>(this, task));
  }

  @Override
  public <T> Future<T> submit(Runnable task, T result) {
    return submit(Executors.callable(task, result));
  }

  @Override
  public <T> Future<T> submit(Callable<T> task) {
    return submit(new SubmittedTask<>(this, task));
  }

  private <T> Future<T> submit(SubmittedTask<T> task) {
    execute(task);
    return task;
  }

  @Override
  public ScheduledFuture<?> schedule(Runnable task, long delay, TimeUnit unit) {
    return new Timer<>(this, task, 0).start(unit.toNanos(delay));
  }

  @Override
  public <V> ScheduledFuture<V> schedule(Callable<V> task, long delay, TimeUnit unit) {
    return new Timer<>(this, task).start(unit.toNanos(delay));
  }

  @Override
  public ScheduledFuture<?> scheduleAtFixedRate(
      Runnable task, long initialDelay, long period, TimeUnit unit) {
    return new Timer<>(this, task, period(initialDelay, period, unit))
        .start(unit.toNanos(initialDelay));
  }

  @Override
  public ScheduledFuture<?> scheduleWithFixedDelay(
      Runnable task, long initialDelay, long delay, TimeUnit unit) {
    return new Timer<>(this, task, -period(initialDelay, delay, unit))
        .start(unit.toNanos(initialDelay));
  }

  private static long period(long initialDelay, long period, TimeUnit unit) {
    if (initialDelay < 0 || period <= 0) {
      throw new IllegalArgumentException(
          "initialDelay: "
              + initialDelay
              + " (expected: >= 0), period: "
              + period
              + " (expected: > 0)");
    }
    return unit.toNanos(period);
  }

  @Override
  public <V> Promise<V> newPromise() {
    return new LoopPromise.Plain<>(this);
  }

  @Override
  public <V> ProgressivePromise<V> newProgressivePromise() {
    return new LoopPromise.Progressive<>(this);
  }

  @Override
  public ChannelFuture register(Channel channel) {
    ChannelPromise promise = new LoopPromise.OfChannel(this, channel);
    ChannelHead.register(requireNonNull(channel, "channel"), this, promise);
    return promise;
  }

  @Override
  public ChannelFuture register(ChannelPromise promise) {
    return register(promise.channel(), promise);
  }

  @Override
  @Deprecated
  @SuppressWarnings("InlineMeSuggester")
  public ChannelFuture register(Channel channel, ChannelPromise promise) {
    ChannelHead.register(
        requireNonNull(channel, "channel"),
        this,
        OwnedPromise.of(promise, ContextStorage.current()));
    return promise;
  }

  @Override
  protected void run() {
    ContextStorage.setLoop(dispatcher.state);
    runningSince = ticker().nanoTime();
    offersDirectly = !tasks.isBounded();
    try {
      super.run();
    } finally {
      offersDirectly = false;
      runningSince = Long.MAX_VALUE;
    }
  }

  @Override
  protected int runIo() {
    if (dispatcher.state.isBlocking()) {
      // As on DefaultEventExecutor. Left set, it would fail the next task or end every wait.
      Thread.interrupted();
    }
    boolean quiet = tasks.fetch() == null; // With a task waiting, the transport only polls.
    if (quiet) {
      mayBlock = true;
    }
    try {
      int events = super.runIo();
      dispatcher.hadIo = events > 0;
      return events;
    } finally {
      if (quiet) {
        mayBlock = false;
      }
      dispatcher.endCallbacks(); // For a handle of a transport that ContextIoHandler does not know.
    }
  }

  @Override
  protected boolean runAllTasks(long timeoutNanos) {
    long start = ticker().nanoTime();
    boolean ran = dispatcher.runTurn(start, Timer.after(start, timeoutNanos));
    if (ran) {
      updateLastExecutionTime();
      // Despite its name, this is the only way to add to what auto-scaling takes as busy time.
      reportActiveIoTime(getLastActivityTimeNanos() - start);
    }
    return ran;
  }

  /**
   * Netty calls this while shutting down, until it finds the loop quiet. An idle task that queues
   * itself again must not prevent that, so each runs once a call and does not count as activity.
   */
  @Override
  protected boolean runAllTasks() {
    if (isShutdown()) {
      dispatcher.closeQueues();
      madeLastPass = true;
    }
    boolean ran = runAllTasks(Long.MAX_VALUE);
    dispatcher.runIdleTasksOnce();
    return ran;
  }

  /**
   * Netty asks this of a task that raced with shutdown, and rejects it on a yes. Such a task runs
   * in the last pass, unless no thread could be started for one.
   */
  @Override
  protected boolean removeTask(Runnable task) {
    return isTerminated() && !madeLastPass;
  }

  /**
   * Netty keeps a loop turning through its quiet period with an empty task, which must not count as
   * activity. The task is private, but {@code pollTaskFrom} skips it.
   */
  boolean isShutdownMarker(Runnable task) {
    return isShuttingDown() && pollTaskFrom(new ArrayDeque<>(List.of(task))) == null;
  }

  @Override
  protected boolean hasTasks() {
    return super.hasTasks()
        || !dispatcher.idle.isEmpty()
        || (!timers.isEmpty() && timers.nextDeadline() <= ticker().nanoTime());
  }

  @Override
  public int pendingTasks() {
    return super.pendingTasks() + dispatcher.idle.size();
  }

  @Override
  protected long deadlineNanos() {
    return Math.min(super.deadlineNanos(), timers.nextDeadline());
  }

  @Override
  protected long delayNanos(long systemNanos) {
    long untilTimer = timers.nextDeadline() - Math.max(0, systemNanos - ticker().initialNanoTime());
    return Math.min(super.delayNanos(systemNanos), Math.max(0, untilTimer));
  }

  @Override
  protected boolean canSuspend(int state) {
    return super.canSuspend(state) && timers.isEmpty();
  }

  @Override
  protected void cancelScheduledTasks() {
    timers.cancelAll();
    dispatcher.endCallbacks();
  }
}
