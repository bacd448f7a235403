package dev.ambit.netty;

import static java.util.Objects.requireNonNull;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** The part of a {@link TimerQueue} that takes timers in any order: a binary heap. */
final class TimerHeap {
  /** 16 KiB, too little to be worth giving back. */
  private static final int RETAINED_LENGTH = 4096;

  /** 256 KiB. G1 can put an array of twice that straight in the old generation. */
  private static final int LONGEST_YOUNG_LENGTH = 65_536;

  private @Nullable Timer<?>[] timers = new Timer<?>[16];
  private int size;

  @Nullable Timer<?> first() {
    return timers[0];
  }

  void add(Timer<?> timer) {
    if (size == timers.length) {
      timers = Arrays.copyOf(timers, size * 2);
    }
    siftUp(timer, size++);
  }

  void remove(Timer<?> timer) {
    Timer<?> last = at(--size);
    timers[size] = null;
    if (last != timer) {
      siftDown(last, timer.index);
      siftUp(last, last.index);
    }
    timer.index = Timer.UNLISTED;
  }

  /** See {@link Renewal}. */
  void renew() {
    if (timers.length > RETAINED_LENGTH && size < timers.length / 4) {
      timers = Arrays.copyOf(timers, Math.max(RETAINED_LENGTH, size * 2));
    } else if (timers.length <= LONGEST_YOUNG_LENGTH) {
      timers = timers.clone();
    }
  }

  private void siftUp(Timer<?> timer, int index) {
    while (index > 0 && timer.isBefore(at((index - 1) / 2))) {
      place(at((index - 1) / 2), index);
      index = (index - 1) / 2;
    }
    place(timer, index);
  }

  private void siftDown(Timer<?> timer, int index) {
    for (int child; (child = 2 * index + 1) < size; index = child) {
      if (child + 1 < size && at(child + 1).isBefore(at(child))) {
        child++;
      }
      if (!at(child).isBefore(timer)) {
        break;
      }
      place(at(child), index);
    }
    place(timer, index);
  }

  private Timer<?> at(int index) {
    return requireNonNull(timers[index]);
  }

  private void place(Timer<?> timer, int index) {
    timers[index] = timer;
    timer.index = index;
  }
}
