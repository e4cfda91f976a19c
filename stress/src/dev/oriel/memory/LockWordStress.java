package dev.oriel.memory;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import dev.oriel.stress.NativeMemory;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.II_Result;
import org.openjdk.jcstress.infra.results.ZZ_Result;

/** The races between a rank that maps a part and the agent of the part's owner. */
public final class LockWordStress {
  private LockWordStress() {}

  /** Each reports its place among the holders, or 0 if it was refused. */
  @JCStressTest
  @Outcome(
      id = {"1, 2", "2, 1"},
      expect = ACCEPTABLE,
      desc = "One held it after the other")
  @Outcome(
      id = {"1, 0", "0, 1"},
      expect = ACCEPTABLE,
      desc = "One was refused")
  @Outcome(expect = FORBIDDEN, desc = "Both held it at once, or both were refused")
  @State
  public static class Exclusion {
    private final LockWord word = new LockWord(NativeMemory.allocate(Long.BYTES));
    private int holders;

    @Actor
    public void rank(II_Result result) {
      result.r1 = 0;
      if (word.tryLock(0, true)) {
        result.r1 = ++holders;
        word.unlock(0);
      }
    }

    @Actor
    public void agent(II_Result result) {
      result.r2 = 0;
      if (word.tryLockForAgent(false, false)) {
        result.r2 = ++holders;
        word.unlockForAgent();
      }
    }
  }

  /** A holder leaves just as the agent queues a waiter. */
  @JCStressTest
  @Outcome(id = "false, false", expect = FORBIDDEN, desc = "The waiter is never served")
  @Outcome(expect = ACCEPTABLE, desc = "The holder tells the agent, or the agent gets the lock")
  @State
  public static class HandOver {
    private final LockWord word = new LockWord(NativeMemory.allocate(Long.BYTES));

    public HandOver() {
      word.tryLock(0, true);
    }

    @Actor
    public void holder(ZZ_Result result) {
      result.r1 = word.unlock(0);
    }

    @Actor
    public void agent(ZZ_Result result) {
      word.setWaiters(true);
      result.r2 = word.tryLockForAgent(true, false);
    }
  }
}
