package dev.oriel.memory;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import dev.oriel.stress.NativeMemory;
import java.lang.foreign.MemorySegment;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.ZI_Result;

/**
 * A rank stores and rings just as the other is about to park. The outcome is whether the first sees
 * a waiter, and what the second reads after the ring, or -1 if it heard none.
 */
@JCStressTest
@Outcome(
    id = {"true, -1", "true, 1", "false, 1"},
    expect = ACCEPTABLE,
    desc = "Woken, or awake")
@Outcome(id = "false, -1", expect = FORBIDDEN, desc = "The waiter parks, and nobody wakes it")
@Outcome(expect = FORBIDDEN, desc = "The ring overtook the store")
@State
public class DoorbellsStress {
  private final MemorySegment cell = NativeMemory.allocate(Doorbells.CELL_BYTES);
  private final Doorbells outside = new Doorbells(cell, MemorySegment.NULL);
  private final Doorbells inside = new Doorbells(MemorySegment.NULL, cell);
  private final WaiterCount waiters = new WaiterCount(NativeMemory.allocate(Long.BYTES));
  private int data;

  @Actor
  public void ringer(ZI_Result result) {
    data = 1;
    outside.ring(Doorbells.Kind.POST);
    result.r1 = waiters.any();
  }

  @Actor
  public void waiter(ZI_Result result) {
    waiters.enter();
    result.r2 = inside.take(Doorbells.Kind.POST) ? data : -1;
  }
}
