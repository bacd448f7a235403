package dev.ambit.netty;

import dev.ambit.internal.Snapshot;
import java.util.concurrent.atomic.AtomicLongFieldUpdater;

/** The lane that other threads take turns to write. {@link TaskQueue} describes the protocol. */
@SuppressWarnings("UnusedVariable") // Padding gives the state a cache line of its own.
final class TaskInbox extends TaskLane {
  private static final long CLAIMED = 1;
  private static final long ONE_TASK = 2;

  /** A claim lasts a few stores. If it lasts longer, its holder has lost the CPU and needs it. */
  private static final int SPINS_BEFORE_YIELD = 32;

  private static final AtomicLongFieldUpdater<TaskInbox> STATE =
      AtomicLongFieldUpdater.newUpdater(TaskInbox.class, "state");

  private long before0, before1, before2, before3, before4, before5, before6;

  /** {@link #ONE_TASK} for each that was ever added, plus {@link #CLAIMED}. */
  private volatile long state;

  private long after0, after1, after2, after3, after4, after5, after6;

  /** The most tasks that may wait. Only the loop changes it, under the claim. */
  private int limit;

  TaskInbox(int limit) {
    this.limit = limit;
  }

  boolean isBounded() {
    return limit != Integer.MAX_VALUE;
  }

  /** False from the moment that a producer has made its claim. */
  boolean isEmpty() {
    return state == taken * ONE_TASK;
  }

  long added() {
    return state >>> 1;
  }

  /** Returns false, and adds nothing, if the inbox is full or closed. */
  boolean add(Runnable task, Snapshot context) {
    long next = claim();
    long number = next >>> 1;
    try {
      if (isBounded() && number - taken >= limit) {
        return false;
      }
      write(number, task, context);
      next += ONE_TASK;
      return true;
    } finally {
      release(next);
    }
  }

  /** Admits all that has been added, and returns whether there is a first task. */
  boolean fetch() {
    admitted = added();
    return hasFirst();
  }

  /** Never waits: if a producer has the claim, then a task is coming, and so is another call. */
  void tryDropContext() {
    if (!holdsContext()) {
      return;
    }
    long empty = taken * ONE_TASK;
    if (fetch()) {
      dropContext();
    } else if (STATE.compareAndSet(this, empty, empty | CLAIMED)) {
      dropContext();
      release(empty);
    }
  }

  void close() {
    long unchanged = claim();
    limit = 0;
    release(unchanged);
  }

  private long claim() {
    long free = state & ~CLAIMED;
    return STATE.compareAndSet(this, free, free | CLAIMED) ? free : claimContended();
  }

  @SuppressWarnings("ThreadPriorityCheck") // Only speed depends on the yield.
  private long claimContended() {
    for (int spins = 0; ; spins++) {
      if (spins < SPINS_BEFORE_YIELD) {
        Thread.onSpinWait();
      } else {
        Thread.yield();
      }
      long free = state;
      if ((free & CLAIMED) == 0 && STATE.compareAndSet(this, free, free | CLAIMED)) {
        return free;
      }
    }
  }

  private void release(long next) {
    STATE.lazySet(this, next);
  }
}
