package dev.ambit.netty;

import static java.util.concurrent.TimeUnit.SECONDS;

import java.lang.ref.WeakReference;

/** When a loop replaces the arrays that hold its tasks and timers. */
final class Renewal {
  /*
   * Replacing an array does two jobs. It gives back the memory that a burst took. It also keeps the
   * array in the young generation: G1 follows each store of a reference into an older object with a
   * full fence, which costs more than all the rest of a hand-off. So the arrays are replaced after
   * each collection, and once a second if there is none.
   */

  private static final long INTERVAL_NANOS = SECONDS.toNanos(1);

  private WeakReference<Object> clearedByCollector = new WeakReference<>(new Object());
  private long lastTime;

  boolean isDue(long now) {
    if (now - lastTime < INTERVAL_NANOS && !clearedByCollector.refersTo(null)) {
      return false;
    }
    lastTime = now;
    clearedByCollector = new WeakReference<>(new Object());
    return true;
  }
}
