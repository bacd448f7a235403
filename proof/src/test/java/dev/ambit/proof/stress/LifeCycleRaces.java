package dev.ambit.proof.stress;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;

import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Arbiter;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.L_Result;

/** A task that arrives as the loop goes to sleep, is suspended or shuts down. */
public final class LifeCycleRaces {
  private LifeCycleRaces() {}

  private static final int ROUNDS = 100;

  /** Offers each task as soon as the one before has run, and then stops the loop. */
  static String offerInRounds(Rig rig, Consumer<Runnable> offer) {
    boolean stuck = false;
    for (int round = 0; round < ROUNDS && !stuck; round++) {
      AtomicBoolean ran = new AtomicBoolean();
      offer.accept(() -> ran.set(true));
      stuck = !rig.reaches(ran::get);
    }
    rig.stop();
    return stuck ? "stuck" : "all ran";
  }

  @JCStressTest
  @Outcome(id = "all ran", expect = ACCEPTABLE)
  @State
  public static class NoWakeUpIsLost {
    private final Rig rig = new Rig();

    @Actor
    public void loop() {
      rig.run();
    }

    @Actor
    public void producer(L_Result result) {
      result.r1 =
          offerInRounds(
              rig,
              task -> {
                Rig.jitter();
                rig.loop.execute(task);
              });
    }
  }

  @JCStressTest
  @Outcome(id = "all ran", expect = ACCEPTABLE)
  @State
  public static class SuspensionStrandsNoTaskOrTimer {
    private final Rig rig = new Rig();

    @Actor
    public void loop() {
      rig.run();
    }

    @Actor
    public void producer(L_Result result) {
      result.r1 =
          offerInRounds(
              rig,
              task -> {
                rig.loop.trySuspend();
                Rig.jitter();
                if (ThreadLocalRandom.current().nextBoolean()) {
                  rig.loop.execute(task);
                } else {
                  rig.loop.schedule(task, 0, SECONDS);
                }
              });
    }
  }

  @JCStressTest
  @Outcome(id = "0 lost", expect = ACCEPTABLE)
  @State
  public static class ShutdownRunsOrRejectsEachTask {
    private static final int MAX_TASKS = 200;

    private final Rig rig = new Rig();
    private int accepted;
    private int ran;

    @Actor
    public void loop() {
      rig.loop.execute(() -> {
        rig.stop();
        rig.meet();
      });
      rig.run();
    }

    @Actor
    public void producer() {
      rig.meet();
      while (accepted < MAX_TASKS && accepts(() -> ran++)) {
        accepted++;
        Rig.jitter();
      }
    }

    private boolean accepts(Runnable task) {
      try {
        rig.loop.execute(task);
        return true;
      } catch (RejectedExecutionException shutDown) {
        return false;
      }
    }

    @Arbiter
    public void judge(L_Result result) {
      result.r1 = (accepted - ran) + " lost";
    }
  }
}
