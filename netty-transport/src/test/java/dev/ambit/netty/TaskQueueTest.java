package dev.ambit.netty;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.management.ThreadMXBean;
import dev.ambit.AsyncContext;
import dev.ambit.ContextVar;
import dev.ambit.testing.Garbage;
import io.netty.util.concurrent.ThreadAwareExecutor;
import java.lang.management.ManagementFactory;
import java.lang.ref.Reference;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** One thread plays both the loop and a producer. ContextEventLoopTest has the real threads. */
class TaskQueueTest {
  private static final ContextVar<Object> ID = ContextVar.required("id");
  private static final int CHUNK = TaskLane.CHUNK_TASKS;

  private record Numbered(Object id) implements Runnable {
    @Override
    public void run() {}
  }

  private boolean onLoop;

  /** Offers in a row with one ID share a snapshot, which the queue then stores once. */
  private AsyncContext last = AsyncContext.empty().with(ID, "none");

  private TaskQueue queue = newQueue(Integer.MAX_VALUE);

  private TaskQueue newQueue(int limit) {
    TaskQueue made = new TaskQueue(limit);
    made.ownedBy(
        new ThreadAwareExecutor() {
          @Override
          public boolean isExecutorThread(Thread thread) {
            return onLoop;
          }

          @Override
          public void execute(Runnable task) {
            throw new UnsupportedOperationException();
          }
        });
    return made;
  }

  private boolean offer(Runnable task, Object id, boolean fromLoop) {
    onLoop = fromLoop;
    if (!id.equals(last.get(ID))) {
      last = AsyncContext.empty().with(ID, id);
    }
    return last.call(() -> queue.offer(task));
  }

  private boolean offer(Object id, boolean fromLoop) {
    return offer(new Numbered(id), id, fromLoop);
  }

  /** The first task's ID, which must also be the one in its context. */
  private Object take() {
    TaskLane lane = queue.fetch();
    Runnable task = lane.take();
    Object id = lane.context().get(ID);
    assertThat(task).isEqualTo(new Numbered(id));
    return id;
  }

  private List<Object> drain() {
    List<Object> ids = new ArrayList<>();
    while (!queue.isEmpty()) {
      ids.add(take());
    }
    return ids;
  }

  private static List<Integer> range(int from, int to) {
    return IntStream.range(from, to).boxed().toList();
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void growsInTheMiddleOfADrainOnEitherSideOfAChunksEnd(boolean fromLoop) {
    for (int taken = CHUNK - 2; taken <= CHUNK + 2; taken++) {
      queue = newQueue(Integer.MAX_VALUE);
      range(0, CHUNK + 2).forEach(id -> offer(id, !fromLoop));
      range(0, taken).forEach(id -> assertThat(take()).isEqualTo(id));
      range(CHUNK + 2, 3 * CHUNK).forEach(id -> offer(id, fromLoop));
      offer(3 * CHUNK, true);
      assertThat(drain()).isEqualTo(range(taken, 3 * CHUNK + 1));
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void oneContextLastsAcrossChunksAndComesBackAfterItWasDropped(boolean fromLoop) {
    for (int count : List.of(1, 1, CHUNK - 2, 1, 3 * CHUNK)) {
      range(0, count).forEach(i -> offer("same", fromLoop));
      take();
      queue.dropContexts();
      assertThat(drain()).hasSize(count - 1).allMatch("same"::equals);
      queue.dropContexts();
    }
  }

  @Test
  void loopsOwnOfferComesAfterAnEarlierOneFromAnotherThread() {
    range(0, 10).forEach(id -> offer(id, id % 2 == 0));
    assertThat(drain()).isEqualTo(range(0, 10));
  }

  @ParameterizedTest
  @ValueSource(ints = {16, Integer.MAX_VALUE})
  void loopsOwnOfferNeedsNoFetch(int limit) {
    queue = newQueue(limit);
    offer(1, false);
    assertThat(queue.fetched()).isNull();
    offer(2, true);
    assertThat(queue.fetched().take()).isEqualTo(new Numbered(1));
    assertThat(queue.fetched().take()).isEqualTo(new Numbered(2));
  }

  @Test
  void boundCoversBothLanesTogether() {
    queue = newQueue(16);
    range(0, 16).forEach(id -> assertThat(offer(id, id < 8)).isTrue());
    assertThat(offer(16, true)).isFalse();
    assertThat(offer(16, false)).isFalse();
    take();
    assertThat(offer(16, false)).isTrue();
    assertThat(drain()).isEqualTo(range(1, 17));
  }

  @Test
  void closingRefusesOffersAndKeepsWhatWasOffered() {
    offer("in time", false);
    queue.close();
    assertThat(offer("late", false)).isFalse();
    assertThat(offer("late", true)).isFalse();
    assertThat(drain()).containsExactly("in time");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void reusesTheMemoryOfASmallBurstAndGivesBackThatOfALargeOne(boolean fromLoop) {
    onLoop = fromLoop;
    bytesForBurst(400_000);
    assertThat(bytesForBurst(30_000)).isLessThan(30_000);
    assertThat(bytesForBurst(400_000)).isGreaterThan(4 * 360_000);
    queue.renew();
    assertThat(bytesForBurst(30_000)).isGreaterThan(4 * 29_000);
  }

  private long bytesForBurst(int tasks) {
    ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    Runnable task = () -> {};
    long before = threads.getCurrentThreadAllocatedBytes();
    for (int i = 0; i < tasks; i++) {
      queue.add(task);
    }
    queue.clear();
    return threads.getCurrentThreadAllocatedBytes() - before;
  }

  @Test
  void keepsNoReferenceToWhatWasTakenByEitherLane() {
    Reference<String> first = Garbage.lend("first", id -> offer(id, false));
    Reference<String> direct = Garbage.lend("direct", id -> offer(id, true));
    Reference<String> copied = Garbage.lend("copied", id -> offer(id, false));
    offer("last", true);
    range(0, 4).forEach(i -> take());
    queue.dropContexts();
    List.of(first, direct, copied).forEach(Garbage::assertCollected);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void forgetsAContextWhileAnotherTaskGoesOnWaiting(boolean fromLoop) {
    Reference<String> done = Garbage.lend("done", id -> offer(id, fromLoop));
    take();
    offer("waiting", fromLoop);
    queue.dropContexts();
    Garbage.assertCollected(done);
    assertThat(drain()).containsExactly("waiting");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void forgetsTheLastContextOfAChunkAndOfTheLane(boolean fromLoop) {
    range(1, CHUNK).forEach(id -> offer(id, fromLoop));
    Reference<String> endOfChunk = Garbage.lend("end of chunk", id -> offer(id, fromLoop));
    Reference<String> endOfLane = Garbage.lend("end of lane", id -> offer(id, fromLoop));
    last = AsyncContext.empty();
    assertThat(drain().size()).isEqualTo(CHUNK + 1);
    queue.dropContexts();
    List.of(endOfChunk, endOfLane).forEach(Garbage::assertCollected);
  }

  @ParameterizedTest
  @ValueSource(ints = {16, 100, 5_000, Integer.MAX_VALUE})
  void anyMixOfCallsAgreesWithAPlainDeque(int limit) {
    Random random = new Random(limit);
    queue = newQueue(limit);
    Deque<Integer> model = new ArrayDeque<>();
    int id = 0;
    for (int step = 0; step < 400; step++) {
      int choice = random.nextInt(8);
      for (int left = random.nextInt(1 << random.nextInt(14)); left >= 0; left--) {
        if (choice < 3) {
          boolean fits = model.size() < limit;
          id += random.nextInt(2);
          assertThat(offer(id, choice == 2 ? random.nextBoolean() : choice == 1)).isEqualTo(fits);
          if (fits) {
            model.add(id);
          }
        } else if (choice < 7 && !model.isEmpty()) {
          assertThat(take()).isEqualTo(model.remove());
        } else if (left == 0) {
          queue.renew();
        }
      }
      queue.dropContexts();
      assertThat(queue.size()).isEqualTo(model.size());
      assertThat(queue.isEmpty()).isEqualTo(model.isEmpty());
    }
    assertThat(drain()).isEqualTo(List.copyOf(model));
  }
}
