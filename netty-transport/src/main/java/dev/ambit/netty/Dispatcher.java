package dev.ambit.netty;

import static java.util.concurrent.TimeUnit.SECONDS;

import dev.ambit.internal.ContextStorage;
import dev.ambit.internal.Failures;
import dev.ambit.internal.LoopState;
import dev.ambit.internal.Snapshot;
import org.jspecify.annotations.Nullable;

/** Runs a loop's callbacks on its thread: which comes next, and under what context. */
final class Dispatcher {
  /** As on a stock loop: reading the clock costs more than a short task does. */
  private static final int TASKS_PER_CLOCK_READING = 64;

  /** One for what was waiting, and one for what came while that ran. See {@link #mayFetch}. */
  private static final int FETCHES_PER_TURN = 2;

  /** From here on a timer is a timeout, to which one batch of callbacks adds little. */
  private static final long LONG_DELAY_NANOS = SECONDS.toNanos(1);

  final LoopState state;
  final TimerQueue timers;
  final TaskQueue idle;

  /** Null unless a {@link LoopWatchdog} is watching. */
  volatile @Nullable Pulse pulse;

  /** Whether the last poll found an I/O event. */
  boolean hadIo;

  private final ContextEventLoop loop;
  private final TaskQueue tasks;
  private final TaskQueue afterIteration;
  private final Renewal renewal = new Renewal();

  /** A blocking loop serves a {@link ContextEventExecutorGroup}. */
  Dispatcher(
      ContextEventLoop loop,
      boolean blocking,
      TaskQueue tasks,
      TaskQueue afterIteration,
      TaskQueue idle) {
    this.loop = loop;
    this.tasks = tasks;
    this.afterIteration = afterIteration;
    this.idle = idle;
    this.state = new LoopState(loop, blocking);
    this.timers = new TimerQueue(loop.ticker(), blocking ? Long.MAX_VALUE : LONG_DELAY_NANOS);
    tasks.ownedBy(loop);
    afterIteration.ownedBy(loop);
    idle.ownedBy(loop);
  }

  /** Starts a task or an I/O event, which {@link #endCallback} or {@link #endCallbacks} ends. */
  void beginCallback(Snapshot context) {
    beginCallback(context, pulse);
  }

  private static void beginCallback(Snapshot context, @Nullable Pulse watched) {
    ContextStorage.swap(context);
    if (watched != null) {
      watched.begin();
    }
  }

  private void endCallback(@Nullable Pulse watched) {
    state.runMicrotasks();
    if (watched != null) {
      watched.end();
    }
  }

  /** Runs the microtasks that are left, and brings back the loop's own, empty context. */
  void endCallbacks() {
    endCallback(pulse);
    ContextStorage.swap(Snapshot.EMPTY);
  }

  /** All that a loop does between two polls for I/O. Returns whether a task ran. */
  boolean runTurn(long now, long deadline) {
    timers.moveDue(now, tasks);
    if (renewal.isDue(now)) {
      renew();
    }
    boolean ran;
    if (loop.isShuttingDown()) {
      ran = runTasks(tasks, deadline);
    } else {
      // Where a task may take long, each has a turn of its own, so that timers are not held up.
      ran = state.isBlocking() ? runOne(tasks) : runTasks(tasks, deadline);
      ran = ran || (!hadIo && afterIteration.isEmpty() && runOne(idle));
    }
    runTasks(afterIteration, Long.MAX_VALUE);
    endTurn();
    return ran;
  }

  private void endTurn() {
    endCallbacks();
    tasks.dropContexts();
    afterIteration.dropContexts();
    idle.dropContexts();
  }

  /** Makes what is queued now the last that the loop will run. */
  void closeQueues() {
    tasks.close();
    afterIteration.close();
    idle.close();
  }

  /** Runs the idle tasks that are queued now, and once the loop takes no more, all of them. */
  void runIdleTasksOnce() {
    int left = loop.isShutdown() ? Integer.MAX_VALUE : idle.size();
    while (left > 0 && runOne(idle)) {
      left--;
    }
    endTurn();
  }

  /** Leaves the last task's context current. Returns whether a task of any substance ran. */
  private boolean runTasks(TaskQueue queue, long deadline) {
    boolean ran = false;
    int untilClock = TASKS_PER_CLOCK_READING;
    // A loop that has done nothing but poll since its last fetch has fetched enough for this turn.
    int fetches = !hadIo && queue.fetched() instanceof TaskInbox ? FETCHES_PER_TURN : 0;
    while (true) {
      TaskLane lane = queue.fetched();
      if (lane == null && mayFetch(queue, fetches++)) {
        lane = queue.fetch();
      }
      if (lane == null) {
        break;
      }
      ran = ran || !loop.isShutdownMarker(lane.first());
      untilClock = runFetched(lane, ran ? untilClock : 1);
      if (untilClock == 0) {
        untilClock = TASKS_PER_CLOCK_READING;
        long now = loop.ticker().nanoTime();
        timers.date(now);
        if (now >= deadline) {
          break;
        }
      }
    }
    return ran;
  }

  /** Runs at most {@code limit} tasks, and returns how much of that limit is left. */
  private int runFetched(TaskLane lane, int limit) {
    Pulse watched = pulse; // Once: a volatile read makes the JIT load every other field again.
    for (; limit > 0 && lane.hasFirst(); limit--) {
      Runnable task = lane.take();
      beginCallback(lane.context(), watched);
      try {
        task.run();
      } catch (Throwable failure) {
        Failures.log(task, failure);
      }
      endCallback(watched);
    }
    return limit;
  }

  /**
   * Chasing a producer that keeps offering would fetch a few tasks at a time, each time taking a
   * cache line from it. Polling for I/O in between lets a batch build up.
   */
  private boolean mayFetch(TaskQueue queue, int fetchesSoFar) {
    return fetchesSoFar < FETCHES_PER_TURN
        || queue != tasks
        || !afterIteration.isEmpty()
        || loop.isShuttingDown();
  }

  private boolean runOne(TaskQueue queue) {
    TaskLane lane = queue.fetch();
    return lane != null && runFetched(lane, 1) == 0;
  }

  private void renew() {
    tasks.renew();
    afterIteration.renew();
    idle.renew();
    timers.renew();
    ContextStorage.renew();
  }
}
