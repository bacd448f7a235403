package dev.ambit.netty;

import static java.util.concurrent.TimeUnit.DAYS;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.ambit.AsyncContext;
import dev.ambit.ContextExecutors;
import dev.ambit.ContextVar;
import dev.ambit.testing.Gate;
import dev.ambit.testing.Probe;
import io.netty.channel.local.LocalIoHandler;
import io.netty.channel.nio.NioIoHandle;
import io.netty.channel.nio.NioIoHandler;
import io.netty.util.concurrent.AutoScalingEventExecutorChooserFactory;
import io.netty.util.concurrent.DefaultEventExecutorChooserFactory;
import io.netty.util.concurrent.EventExecutorChooserFactory;
import io.netty.util.concurrent.Future;
import io.netty.util.concurrent.RejectedExecutionHandler;
import io.netty.util.concurrent.RejectedExecutionHandlers;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class GroupOptionsTest {
  private static final ContextVar<String> REQUEST = ContextVar.of("request", null);

  private final Probe probe = new Probe(REQUEST);
  private ContextEventLoopGroup group;

  @AfterEach
  void stopGroup() {
    group.shutdownGracefully(0, 10, SECONDS).syncUninterruptibly();
  }

  private static ContextEventLoopGroup chosenBy(EventExecutorChooserFactory chooser) {
    return new ContextEventLoopGroup(2, null, chooser, NioIoHandler.newFactory());
  }

  private ContextEventLoop boundedLoop(RejectedExecutionHandler rejected) {
    group =
        new ContextEventLoopGroup(
            1,
            null,
            DefaultEventExecutorChooserFactory.INSTANCE,
            NioIoHandler.newFactory(),
            16,
            rejected);
    return group.next();
  }

  /** Blocks the loop with a full queue, until the result is completed. */
  private static CompletableFuture<Void> fill(ContextEventLoop loop) {
    CompletableFuture<Void> gate = Gate.block(loop);
    for (int i = 0; i < 16; i++) {
      loop.execute(() -> {});
    }
    return gate;
  }

  /** Netty signals neither suspension nor scaling. */
  private static void poll(BooleanSupplier condition) {
    while (!condition.getAsBoolean()) {
      assertThat(Thread.interrupted()).as("timed out").isFalse();
      LockSupport.parkNanos(MILLISECONDS.toNanos(1));
    }
  }

  private void assertCarriesContext(ContextEventLoop loop) {
    REQUEST.runWith("A", () -> loop.execute(() -> loop.execute(probe::record)));
    assertThat(probe.await()).isEqualTo("A");
    loop.execute(probe::record);
    assertThat(probe.await()).isEqualTo(Probe.NOTHING);
  }

  @Test
  void loopAnswersForTheTransportThatItWraps() {
    group = new ContextEventLoopGroup(3, NioIoHandler.newFactory());
    assertThat(group.executorCount()).isEqualTo(3);
    assertThat(group.isIoType(NioIoHandler.class)).isTrue();
    assertThat(group.isIoType(LocalIoHandler.class)).isFalse();
    assertThat(group.isCompatible(NioIoHandle.class)).isTrue();
    assertThat(group.next().parent()).isSameAs(group);
    assertThat(group.next().threadProperties().name()).startsWith("contextEventLoopGroup-");
  }

  @Test
  void plainThreadsOfAFactoryCarryContextToo() {
    ThreadFactory plain = body -> new Thread(body, "mine");
    group = new ContextEventLoopGroup(1, plain, NioIoHandler.newFactory());
    assertCarriesContext(group.next());
    assertThat(group.next().threadProperties().name()).isEqualTo("mine");
  }

  @Test
  void executorThatCarriesContextStillStartsTheLoopEmptyAndGetsItsThreadBackClean()
      throws Exception {
    ExecutorService pool = Executors.newSingleThreadExecutor();
    try {
      group = new ContextEventLoopGroup(1, ContextExecutors.wrap(pool), NioIoHandler.newFactory());
      assertCarriesContext(group.next());
      group.next().addShutdownHook(probe::record);
      stopGroup();
      assertThat(probe.await()).isEqualTo(Probe.NOTHING);
      assertThat(pool.submit(AsyncContext::current).get()).isSameAs(AsyncContext.empty());
    } finally {
      pool.shutdown();
    }
  }

  @Test
  void idleTaskThatWasRefusedForWantOfAThreadNeverRuns() {
    AtomicBoolean refusing = new AtomicBoolean(true);
    Executor threads =
        body -> {
          if (refusing.getAndSet(false)) {
            throw new RejectedExecutionException("no thread");
          }
          new Thread(body).start();
        };
    group = new ContextEventLoopGroup(1, threads, NioIoHandler.newFactory());
    ContextEventLoop loop = group.next();
    assertThatThrownBy(() -> REQUEST.runWith("refused", () -> loop.executeWhenIdle(probe::record)))
        .hasMessage("no thread");
    REQUEST.runWith("accepted", () -> loop.executeWhenIdle(probe::record));
    assertThat(probe.await()).isEqualTo("accepted");
  }

  @Test
  void chooserPicksTheLoop() {
    group = chosenBy(loops -> () -> loops[1]);
    assertThat(List.of(group.next(), group.next())).containsOnly(group.loops().get(1));
  }

  @Test
  void autoScalingSuspendsAnIdleLoopAndResumesItUnderLoad() {
    group =
        chosenBy(
            new AutoScalingEventExecutorChooserFactory(1, 2, 20, MILLISECONDS, 0.1, 0.3, 1, 1, 1));
    group.loops().forEach(this::assertCarriesContext);
    poll(() -> group.activeExecutorCount() == 1);
    ContextEventLoop active = group.next();
    poll(() -> {
      active.submit(() -> LockSupport.parkNanos(MILLISECONDS.toNanos(8))).syncUninterruptibly();
      return group.activeExecutorCount() == 2;
    });
    group.loops().forEach(this::assertCarriesContext);
  }

  @Test
  void loopKeepsItsThreadWhileItHasATimerAndResumesOnANewOne() throws Exception {
    group = new ContextEventLoopGroup(1, NioIoHandler.newFactory());
    ContextEventLoop loop = group.next();
    Thread first = loop.submit(Thread::currentThread).get();
    Future<Thread> soon = loop.schedule(Thread::currentThread, 30, MILLISECONDS);
    Future<?> distant = loop.schedule(() -> {}, 1, DAYS);
    assertThat(loop.trySuspend()).isTrue();
    assertThat(soon.get()).isSameAs(first);
    distant.cancel(false);
    first.join();
    assertCarriesContext(loop);
  }

  @Test
  void taskPastTheBoundIsRejectedUntilThereIsRoom() {
    ContextEventLoop loop = boundedLoop(RejectedExecutionHandlers.reject());
    CompletableFuture<Void> gate = fill(loop);
    assertThat(loop.pendingTasks()).isEqualTo(16);
    assertThatThrownBy(() -> loop.execute(probe::record))
        .isInstanceOf(RejectedExecutionException.class);
    gate.complete(null);
    poll(() -> loop.pendingTasks() == 0);
    assertCarriesContext(loop);
  }

  @Test
  void rejectionHandlerIsGivenTheVeryTask() {
    List<Runnable> rejected = new ArrayList<>();
    ContextEventLoop loop = boundedLoop((task, executor) -> rejected.add(task));
    Runnable task = () -> {};
    loop.submit(
            () -> {
              for (int i = 0; i < 17; i++) {
                loop.execute(task);
              }
            })
        .syncUninterruptibly();
    assertThat(rejected).containsExactly(task);
  }

  @Test
  void taskThatBacksOffKeepsItsContext() {
    RejectedExecutionHandler backoff = RejectedExecutionHandlers.backoff(10_000, 1, MILLISECONDS);
    CompletableFuture<Void> rejected = new CompletableFuture<>();
    ContextEventLoop loop =
        boundedLoop((task, executor) -> {
          rejected.complete(null);
          backoff.rejected(task, executor);
        });
    CompletableFuture<Void> gate = fill(loop);
    rejected.thenRun(() -> gate.complete(null));
    REQUEST.runWith("A", () -> loop.execute(probe::record));
    assertThat(probe.await()).isEqualTo("A");
  }

  @Test
  void moreDueTimersThanTheQueueHoldsAllRun() {
    ContextEventLoop loop = boundedLoop(RejectedExecutionHandlers.reject());
    loop.execute(() -> {
      for (int i = 0; i < 100; i++) {
        REQUEST.runWith("A", () -> loop.schedule(() -> probe.record(), 0, SECONDS));
      }
    });
    assertThat(probe.await(100)).containsOnly("A");
  }

  @Test
  void quietPeriodTakesTasksAndEndsWhenTheyStop() throws Exception {
    group = new ContextEventLoopGroup(1, NioIoHandler.newFactory());
    Future<?> terminated = group.shutdownGracefully(500, 100_000, MILLISECONDS);
    assertCarriesContext(group.next());
    long beforeLastTask = System.nanoTime();
    group.submit(() -> {}).sync();
    assertThat(terminated.await(20, SECONDS)).isTrue();
    assertThat(System.nanoTime() - beforeLastTask).isGreaterThan(MILLISECONDS.toNanos(500));
  }
}
