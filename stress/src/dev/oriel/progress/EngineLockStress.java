package dev.oriel.progress;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import dev.oriel.support.Platform;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.II_Result;

/** Each holder reports its place. One thread lets go and takes it again, as one that polls does. */
@JCStressTest
@Outcome(
    id = {"1, 3", "2, 3", "3, 2"},
    expect = ACCEPTABLE,
    desc = "Each saw all before it")
@Outcome(expect = FORBIDDEN, desc = "Two held it at once, or one missed the other's store")
@State
public class EngineLockStress {
  private static final Platform MACHINE = new Platform() {};

  private final EngineLock lock = new EngineLock(MACHINE);
  private int holders;

  @Actor
  public void caller(II_Result result) {
    lock.lock();
    result.r1 = ++holders;
    lock.unlock();
  }

  @Actor
  public void poller(II_Result result) {
    lock.lock();
    holders++;
    lock.unlock();
    lock.relock();
    result.r2 = ++holders;
    lock.unlock();
  }
}
