package dev.ambit.netty;

import static java.util.Objects.requireNonNull;

import dev.ambit.internal.ContextStorage;
import dev.ambit.internal.Snapshot;
import io.netty.util.concurrent.ThreadAwareExecutor;
import java.util.AbstractQueue;
import java.util.Iterator;
import org.jspecify.annotations.Nullable;

/** A loop's queue of tasks, each stored with the context that offered it. */
final class TaskQueue extends AbstractQueue<Runnable> {
  /*
   * There are two lanes, and only the loop's thread reads them. It writes its own with plain loads
   * and stores. Other threads write the inbox: a producer claims it with one CAS, appends, and gives
   * it up with a release store of the new count, which publishes the slots. The loop fetches by
   * reading that count, and so takes tasks without an atomic instruction.
   *
   * Order: the loop empties the inbox into its own lane before each offer of its own. Everything in
   * that lane is therefore older than anything in the inbox, and an offer that happens before another
   * is ahead of it, whichever threads made them. A bounded queue has only the inbox, for the loop's
   * offers too, since the claim is what keeps its count exact.
   *
   * Wake-ups: the claiming CAS is a full fence, and already makes isEmpty() false. A producer reads
   * the loop's "may block" flag after it, and the loop calls isEmpty() after raising that flag, so
   * at least one of them sees the other.
   *
   * Shutdown: the loop closes the inbox, under the claim, before its last pass. So a task that races
   * with that is either run or refused.
   */

  private final TaskLane own = new TaskLane();
  private final TaskInbox inbox;

  @SuppressWarnings("NullAway.Init") // Netty wants the queue before there is a loop.
  private ThreadAwareExecutor owner;

  TaskQueue(int maxPendingTasks) {
    inbox = new TaskInbox(maxPendingTasks);
  }

  boolean isBounded() {
    return inbox.isBounded();
  }

  void ownedBy(ThreadAwareExecutor loop) {
    owner = loop;
  }

  @Override
  public boolean offer(Runnable task) {
    requireNonNull(task, "task");
    Snapshot context = ContextStorage.capture();
    return owner.isExecutorThread(Thread.currentThread())
        ? offerOnLoop(task, context)
        : offerToInbox(task, context);
  }

  boolean offerToInbox(Runnable task, Snapshot context) {
    return inbox.add(task, context);
  }

  boolean offerOnLoop(Runnable task, Snapshot context) {
    if (isBounded()) {
      boolean added = offerToInbox(task, context);
      inbox.fetch(); // Else a chain of tasks would wait for a poll at every other step.
      return added;
    }
    if (!inbox.isEmpty()) {
      emptyInbox();
    }
    addOwn(task, context);
    return true;
  }

  private void addOwn(Runnable task, Snapshot context) {
    TaskLane lane = own;
    long number = lane.admitted;
    lane.write(number, task, context);
    lane.admitted = number + 1;
  }

  private void emptyInbox() {
    inbox.fetch();
    while (inbox.hasFirst()) {
      // Adding comes first, so that running out of memory leaves every task in exactly one place.
      addOwn(inbox.first(), inbox.firstContext());
      inbox.take();
    }
  }

  /** The lane with the oldest task, unless that has yet to be fetched. Loop only. */
  @Nullable TaskLane fetched() {
    return own.hasFirst() ? own : inbox.hasFirst() ? inbox : null;
  }

  /** The lane with the oldest task, for as long as that lane has a first one. Loop only. */
  @Nullable TaskLane fetch() {
    return own.hasFirst() ? own : inbox.hasFirst() || inbox.fetch() ? inbox : null;
  }

  /** Lets go of the contexts that only finished tasks needed. Loop only. */
  void dropContexts() {
    own.dropContext();
    inbox.tryDropContext();
  }

  /** Refuses every offer from now on. Loop only. */
  void close() {
    inbox.close();
  }

  /** See {@link Renewal}. Loop only. */
  void renew() {
    own.renew();
    inbox.renew();
  }

  @Override
  public @Nullable Runnable poll() {
    TaskLane lane = fetch();
    return lane == null ? null : lane.take();
  }

  @Override
  public @Nullable Runnable peek() {
    TaskLane lane = fetch();
    return lane == null ? null : lane.first();
  }

  @Override
  public boolean isEmpty() {
    return fetched() == null && inbox.isEmpty();
  }

  /** Exact on the loop's thread, and an estimate on any other. */
  @Override
  public int size() {
    // In this order, so that tasks which pass through meanwhile are not counted as waiting.
    long added = inbox.added() + own.admitted;
    return Math.clamp(added - own.taken - inbox.taken, 0, Integer.MAX_VALUE);
  }

  @Override
  public Iterator<Runnable> iterator() {
    throw new UnsupportedOperationException("A loop's queue cannot be iterated");
  }

  @Override
  public String toString() {
    return "TaskQueue[" + size() + "]";
  }
}
