package dev.ambit.proof.stress;

import static dev.ambit.proof.stress.Rig.REQUEST;
import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;

import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Arbiter;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.L_Result;

/** The order of tasks, and the context that is stored beside each. */
public final class QueueRaces {
  private QueueRaces() {}

  @JCStressTest
  @Outcome(id = "b as B;1 as A;2 as A;", expect = ACCEPTABLE)
  @Outcome(id = "1 as A;b as B;2 as A;", expect = ACCEPTABLE)
  @Outcome(id = "1 as A;2 as A;b as B;", expect = ACCEPTABLE)
  @State
  public static class TwoProducersKeepTheirOrderAndContexts {
    private final Rig rig = new Rig();

    @Actor
    public void first() {
      rig.meet();
      REQUEST.runWith(
          "A",
          () -> {
            rig.loop.execute(() -> rig.note(1));
            rig.loop.execute(() -> rig.note(2));
          });
    }

    @Actor
    public void second() {
      rig.meet();
      REQUEST.runWith("B", () -> rig.loop.execute(() -> rig.note("b")));
    }

    @Arbiter
    public void judge(L_Result result) {
      result.r1 = rig.drain();
    }
  }

  @JCStressTest
  @Outcome(id = "outside as A;after as B;", expect = ACCEPTABLE)
  @Outcome(id = "outside as A;unordered as B;", expect = ACCEPTABLE)
  @Outcome(id = "unordered as B;outside as A;", expect = ACCEPTABLE)
  @State
  public static class AnOfferThatHappensBeforeTheLoopsOwnRunsFirst {
    private final Rig rig = new Rig();
    private volatile boolean offered;

    @Actor
    public void loop() {
      REQUEST.runWith("B", () -> rig.loop.execute(this::offerOnLoop));
      rig.run();
    }

    private void offerOnLoop() {
      rig.meet();
      String order = offered ? "after" : "unordered";
      rig.loop.execute(() -> rig.note(order));
    }

    @Actor
    public void producer() {
      rig.meet();
      REQUEST.runWith("A", () -> rig.loop.execute(() -> rig.note("outside")));
      offered = true;
      rig.loop.executeWhenIdle(rig::stop);
    }

    @Arbiter
    public void judge(L_Result result) {
      result.r1 = rig.notes();
    }
  }

  /** The queue stores a repeated context once, and lets go of it whenever it is empty. */
  @JCStressTest
  @Outcome(id = "100 as A", expect = ACCEPTABLE)
  @State
  public static class ARepeatedContextOutlastsTheLoopsLettingGo {
    private final Rig rig = new Rig();
    private int asA;

    @Actor
    public void loop() {
      rig.run();
    }

    @Actor
    public void producer() {
      REQUEST.runWith("A", () -> LifeCycleRaces.offerInRounds(rig, this::offer));
    }

    private void offer(Runnable done) {
      Rig.jitter();
      rig.loop.execute(() -> {
        asA += REQUEST.get().equals("A") ? 1 : 0;
        done.run();
      });
    }

    @Arbiter
    public void judge(L_Result result) {
      result.r1 = asA + " as A";
    }
  }

  @JCStressTest
  @Outcome(id = "1000 in order", expect = ACCEPTABLE)
  @State
  public static class TheQueueGrowsWhileItIsDrained {
    /** More than one chunk of the queue holds. */
    private static final int TASKS = 1000;

    private final Rig rig = new Rig();
    private int inOrder;

    @Actor
    public void loop() {
      rig.run();
    }

    @Actor
    public void producer() {
      for (int i = 0; i < TASKS; i++) {
        int turn = i;
        String id = Integer.toString(i);
        REQUEST.runWith(
            id,
            () ->
                rig.loop.execute(
                    () -> inOrder += inOrder == turn && id.equals(REQUEST.get()) ? 1 : 0));
      }
      rig.loop.execute(rig::stop);
    }

    @Arbiter
    public void judge(L_Result result) {
      result.r1 = inOrder + " in order";
    }
  }
}
