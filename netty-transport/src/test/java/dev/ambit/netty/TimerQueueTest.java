package dev.ambit.netty;

import static java.util.Comparator.comparingLong;
import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ambit.testing.Loopback;
import io.netty.util.concurrent.MockTicker;
import io.netty.util.concurrent.Ticker;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TimerQueueTest {
  private static final long LONG_DELAY = 50;

  @AutoClose private final Loopback net = new Loopback(Transport.NIO);
  private final MockTicker ticker = Ticker.newMockTicker();
  private final TimerQueue queue = new TimerQueue(ticker, LONG_DELAY);

  /** The model is a list of these in the order they were set, which a stable sort keeps. */
  private static final class Entry {
    final Timer<?> timer;
    final long delay;
    long deadline = -1;

    Entry(Timer<?> timer, long delay) {
      this.timer = timer;
      this.delay = delay;
    }
  }

  private Timer<?> set(long delay) {
    Timer<?> timer = new Timer<>(net.loop(), () -> {}, 0);
    queue.addAfter(timer, delay);
    return timer;
  }

  private List<Runnable> takeDue(int room) {
    TaskQueue tasks = new TaskQueue(room);
    queue.moveDue(ticker.nanoTime(), tasks);
    List<Runnable> due = new ArrayList<>();
    while (!tasks.isEmpty()) {
      due.add(tasks.remove());
    }
    return due;
  }

  private void readClock(List<Entry> model) {
    for (Entry entry : model) {
      if (entry.deadline < 0) {
        entry.deadline = ticker.nanoTime() + entry.delay;
      }
    }
  }

  @ParameterizedTest
  @ValueSource(longs = {1, 2, 3, 4})
  void anyMixOfCallsAgreesWithASortedList(long seed) {
    Random random = new Random(seed);
    List<Entry> model = new ArrayList<>();
    for (int step = 0; step < 10_000; step++) {
      int choice = random.nextInt(20);
      if (choice < 10) {
        long delay = random.nextInt(40 << seed);
        model.add(new Entry(set(delay), delay));
        if (delay < LONG_DELAY) {
          readClock(model);
        }
      } else if (choice < 14 && !model.isEmpty()) {
        int back = random.nextInt(Math.min(model.size(), choice < 12 ? 3 : model.size()));
        Timer<?> removed = model.remove(model.size() - 1 - back).timer;
        queue.remove(removed);
        queue.remove(removed);
      } else if (choice < 17) {
        ticker.advance(random.nextInt(8), NANOSECONDS);
      } else if (choice < 18) {
        readClock(model);
        assertThat(queue.nextDeadline())
            .isEqualTo(model.stream().mapToLong(e -> e.deadline).min().orElse(Long.MAX_VALUE));
      } else {
        readClock(model);
        int room = 1 + random.nextInt(8);
        List<Entry> due =
            model.stream()
                .filter(entry -> entry.deadline <= ticker.nanoTime())
                .sorted(comparingLong(entry -> entry.deadline))
                .limit(room)
                .toList();
        model.removeAll(due);
        assertThat(takeDue(room)).isEqualTo(due.stream().map(entry -> entry.timer).toList());
      }
      assertThat(queue.isEmpty()).isEqualTo(model.isEmpty());
    }
  }

  @Test
  void longTimerCountsFromTheNextReadingOfTheClock() {
    Timer<?> timer = set(LONG_DELAY);
    ticker.advance(7, NANOSECONDS);
    assertThat(queue.nextDeadline()).isEqualTo(7 + LONG_DELAY);
    ticker.advance(LONG_DELAY - 1, NANOSECONDS);
    assertThat(takeDue(1)).isEmpty();
    ticker.advance(1, NANOSECONDS);
    assertThat(takeDue(1)).containsExactly(timer);
  }

  @Test
  void longestDelayDoesNotWrapRoundToThePast() {
    ticker.advance(7, NANOSECONDS);
    set(Long.MAX_VALUE);
    assertThat(takeDue(1)).isEmpty();
    assertThat(queue.nextDeadline()).isEqualTo(Long.MAX_VALUE);
  }

  @Test
  void shrinkingKeepsTheTimersThatAreLeft() {
    List<Timer<?>> timers = new ArrayList<>();
    for (int i = 0; i < 20_000; i++) {
      timers.add(set(0));
    }
    timers.subList(0, 19_990).forEach(queue::remove);
    queue.renew();
    assertThat(takeDue(100)).isEqualTo(timers.subList(19_990, 20_000));
  }
}
