package dev.ambit.netty;

import static java.util.Objects.requireNonNull;

import dev.ambit.internal.Snapshot;
import java.util.Queue;
import java.util.concurrent.ArrayBlockingQueue;
import org.jspecify.annotations.Nullable;

/** Tasks and their contexts, in order, for one writer and one reader. See {@link TaskQueue}. */
@SuppressWarnings("UnusedVariable") // Padding keeps the reader's counts off the writer's lines.
class TaskLane {
  /*
   * The lane is a list of chunks, and a task's number gives its slot. A context is stored only where
   * it differs from the one before, so a run of tasks under one context, or under none, costs one
   * reference each, as on a stock loop.
   *
   * The reader clears what it takes, and gives each used chunk back to the spares, unless those have
   * been renewed. It goes no further than `admitted`, and whoever raises that must have seen the
   * writer's stores.
   *
   * A chunk is one Object[]. A Runnable[] would check an interface at each store, and fields of the
   * long-lived lane would cost a fence at each change of context: see Renewal.
   */

  static final int CHUNK_TASKS = 512;

  /** With these, a backlog of 32,000 tasks comes and goes without allocating. About 270 KiB. */
  private static final int MAX_SPARES = 64;

  /** Slots that make up a cache line, to part what the writer changes from what the reader does. */
  private static final int LINE = 16;

  // The layout of a chunk.
  private static final int HOME = 0;
  private static final int NEXT = 1;
  private static final int LAST_WRITTEN = LINE;
  private static final int LAST_READ = 2 * LINE;
  private static final int TASKS = 3 * LINE;
  private static final int CONTEXTS = TASKS + CHUNK_TASKS;
  private static final int LENGTH = CONTEXTS + CHUNK_TASKS;

  private long before0, before1, before2, before3, before4, before5, before6;

  /** How many tasks the reader has ever been allowed to take, and how many it has taken. */
  long admitted, taken;

  private long after0, after1, after2, after3, after4, after5, after6;
  private volatile Queue<@Nullable Object[]> spares = new ArrayBlockingQueue<>(MAX_SPARES);

  /** At first a stub with no home, so that a lane which is never used takes little memory. */
  private @Nullable Object[] writing = new Object[TASKS];

  private @Nullable Object[] reading = writing;

  private static int slotOf(long number) {
    return (int) number & (CHUNK_TASKS - 1);
  }

  /** Tasks are numbered from zero, and written in that order. */
  final void write(long number, Runnable task, Snapshot context) {
    int slot = slotOf(number);
    if (slot == 0) {
      addChunk();
    }
    @Nullable Object[] chunk = writing;
    if (chunk[LAST_WRITTEN] != context) {
      chunk[LAST_WRITTEN] = context;
      chunk[CONTEXTS + slot] = context;
    }
    chunk[TASKS + slot] = task;
  }

  private void addChunk() {
    @Nullable Object[] chunk = newChunk();
    writing[LAST_WRITTEN] = null;
    writing[NEXT] = chunk;
    writing = chunk;
  }

  private @Nullable Object[] newChunk() {
    Queue<@Nullable Object[]> home = spares;
    @Nullable Object[] chunk = home.poll();
    if (chunk == null) {
      chunk = new Object[LENGTH];
      chunk[HOME] = home;
    }
    return chunk;
  }

  final boolean hasFirst() {
    return taken != admitted;
  }

  /** The oldest task, which stays in the lane. There must be one. */
  final Runnable first() {
    return (Runnable) requireNonNull(chunkOfFirst()[TASKS + slotOf(taken)]);
  }

  final Snapshot firstContext() {
    return changeAtFirst() instanceof Snapshot changed ? changed : context();
  }

  private @Nullable Object changeAtFirst() {
    return chunkOfFirst()[CONTEXTS + slotOf(taken)];
  }

  private @Nullable Object[] chunkOfFirst() {
    return slotOf(taken) == 0 ? (Object[]) requireNonNull(reading[NEXT]) : reading;
  }

  final Runnable take() {
    int slot = slotOf(taken);
    @Nullable Object[] previous = reading;
    @Nullable Object[] chunk = chunkOfFirst();
    Object context = chunk[CONTEXTS + slot];
    if (context != null) {
      chunk[CONTEXTS + slot] = null;
      chunk[LAST_READ] = context;
    }
    Object task = chunk[TASKS + slot];
    chunk[TASKS + slot] = null;
    taken++;
    if (slot == 0) {
      reading = chunk;
      recycle(previous); // Last, so that the lane is whole even if this overflows the stack.
    }
    return (Runnable) requireNonNull(task);
  }

  /** The context of the task that was taken last. */
  final Snapshot context() {
    return (Snapshot) requireNonNull(reading[LAST_READ]);
  }

  private void recycle(@Nullable Object[] used) {
    used[NEXT] = null;
    used[LAST_READ] = null;
    if (used[HOME] == spares) {
      spares.offer(used);
    }
  }

  /** Whether {@link #context} has anything to let go of. */
  final boolean holdsContext() {
    return reading[LAST_READ] != null && reading[LAST_READ] != Snapshot.EMPTY;
  }

  /** Lets go of it, unless the first task shares it. If there is none, nobody may be writing. */
  final void dropContext() {
    if (!hasFirst()) {
      reading[LAST_READ] = null;
      reading[LAST_WRITTEN] = null;
    } else if (changeAtFirst() != null) {
      reading[LAST_READ] = null;
    }
  }

  /** Leaves the present chunks to the collector: the spares now, and the others once used. */
  final void renew() {
    Queue<@Nullable Object[]> old = spares;
    spares = new ArrayBlockingQueue<>(MAX_SPARES);
    old.clear();
  }
}
