package dev.ambit.proof.stress;

import static java.util.concurrent.TimeUnit.SECONDS;

import dev.ambit.ContextVar;
import dev.ambit.netty.ContextEventLoop;
import dev.ambit.netty.ContextEventLoopGroup;
import io.netty.channel.IoHandle;
import io.netty.channel.IoHandler;
import io.netty.channel.IoHandlerContext;
import io.netty.channel.IoHandlerFactory;
import io.netty.channel.IoRegistration;
import io.netty.util.concurrent.DefaultEventExecutorChooserFactory;
import io.netty.util.concurrent.ThreadAwareExecutor;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;

/**
 * A real loop that runs on an actor's thread, over a transport that only sleeps and wakes. So a
 * test can tell that the loop is stuck without waiting for a timeout.
 */
final class Rig {
  static final ContextVar<String> REQUEST = ContextVar.of("request", "none");

  private static final int SPINS_BEFORE_YIELD = 2000;

  private final Queue<Runnable> threadsToRun = new ConcurrentLinkedQueue<>();
  private final AtomicInteger liveThreads = new AtomicInteger();
  private final AtomicInteger arrivals = new AtomicInteger();
  private final Queue<String> notes = new ConcurrentLinkedQueue<>();
  private volatile boolean woken;
  private volatile boolean asleep;

  /** Its queue is never full, so a task that reaches the rejection handler shows up as lost. */
  final ContextEventLoop loop =
      new ContextEventLoopGroup(
              1,
              this::startThread,
              DefaultEventExecutorChooserFactory.INSTANCE,
              new Sleeper(),
              Integer.MAX_VALUE,
              (task, full) -> {})
          .next();

  private void startThread(Runnable body) {
    liveThreads.incrementAndGet();
    threadsToRun.add(body);
  }

  /** Serves as the loop's thread, through any suspensions, until it terminates. */
  void run() {
    while (!loop.isTerminated()) {
      await(() -> !threadsToRun.isEmpty());
      threadsToRun.remove().run();
      liveThreads.decrementAndGet();
    }
  }

  void stop() {
    loop.shutdownGracefully(0, 0, SECONDS);
  }

  /** For an arbiter: runs what the actors have queued, and gives what was noted. */
  String drain() {
    loop.executeWhenIdle(this::stop);
    run();
    return notes();
  }

  /** Notes an event and the request that it ran as. */
  void note(Object event) {
    notes.add(event + " as " + REQUEST.get() + ";");
  }

  String notes() {
    return String.join("", notes);
  }

  /** Waits for the loop to bring something about. False if it has gone to rest without doing so. */
  boolean reaches(BooleanSupplier goal) {
    // In this order, since the loop clears `asleep` before `woken`.
    await(() -> goal.getAsBoolean() || liveThreads.get() == 0 || (!woken && asleep));
    return goal.getAsBoolean();
  }

  /** Lines two threads up: starting a loop takes far longer than the races last. */
  void meet() {
    arrivals.incrementAndGet();
    await(() -> arrivals.get() == 2);
    jitter();
  }

  static void jitter() {
    ThreadLocalRandom random = ThreadLocalRandom.current();
    for (int spins = random.nextInt(1 << random.nextInt(7)); spins > 0; spins--) {
      Thread.onSpinWait();
    }
  }

  @SuppressWarnings("ThreadPriorityCheck") // The other actor may be waiting for this CPU.
  private static void await(BooleanSupplier condition) {
    for (int spins = 0; !condition.getAsBoolean(); spins++) {
      if (spins > SPINS_BEFORE_YIELD) {
        Thread.yield();
      }
    }
  }

  private final class Sleeper implements IoHandler, IoHandlerFactory {
    /** Writes nothing before it asks: a fence here would hide a missing one in the loop. */
    @Override
    public int run(IoHandlerContext context) {
      if (context.canBlock() && context.delayNanos(System.nanoTime()) > 0) {
        asleep = true;
        await(() -> woken);
        asleep = false;
      }
      woken = false;
      return 0;
    }

    @Override
    public void wakeup() {
      woken = true;
    }

    @Override
    public IoHandler newHandler(ThreadAwareExecutor executor) {
      return this;
    }

    @Override
    public boolean isChangingThreadSupported() {
      return true;
    }

    @Override
    public IoRegistration register(IoHandle handle) {
      throw new UnsupportedOperationException();
    }

    @Override
    public boolean isCompatible(Class<? extends IoHandle> type) {
      return false;
    }
  }
}
