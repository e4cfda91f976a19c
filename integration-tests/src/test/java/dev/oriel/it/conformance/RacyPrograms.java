package dev.oriel.it.conformance;

import static dev.oriel.LockType.EXCLUSIVE;
import static dev.oriel.LockType.SHARED;
import static dev.oriel.it.conformance.Fixtures.hear;
import static dev.oriel.it.conformance.Fixtures.longs;
import static dev.oriel.it.conformance.Fixtures.tell;
import static dev.oriel.it.conformance.Fixtures.zeros;

import dev.oriel.Communicator;
import dev.oriel.Datatype;
import dev.oriel.Epoch;
import dev.oriel.Op;
import dev.oriel.Request;
import dev.oriel.Window;
import java.lang.foreign.MemorySegment;
import java.util.function.Consumer;

/**
 * Each public method is a racy program, and its corrected twin if {@code fixed}. Ranks 1 and 2 use
 * the part of rank 0, whose unit is a byte. The calls that race are marked, and no others.
 */
record RacyPrograms(Communicator world, Window window, boolean fixed) {
  private static final Datatype EVERY_OTHER = Datatype.LONG.vector(4, 1, 2);

  // Fence epochs.

  public void twoRanksPutOneWord() {
    fenced(me -> window.putLong(0, fixed ? 8L * me : 0, me)); // race
  }

  public void twoRanksPutArraysThatShareOneByte() {
    fenced(me -> window.put(0, me * (fixed ? 16L : 15L), new byte[16])); // race
  }

  public void aGetMeetsAnotherRanksPut() {
    window.fence();
    on(1, () -> window.put(0, 0, new long[] {1})); // race
    fenceIfFixed();
    on(2, () -> window.get(0, 0, new long[1])); // race
    window.fence();
  }

  public void aPutMeetsAValueThatAnotherRankReads() {
    window.fence();
    on(1, () -> window.getLong(0, 0)); // race
    fenceIfFixed();
    on(2, () -> window.putLong(0, 0, 1)); // race
    window.fence();
  }

  public void aPutMeetsAnotherRanksAccumulate() {
    window.fence();
    on(1, () -> window.accumulateLong(0, 0, 1, Op.SUM)); // race
    on(2, () -> set(0, 5, fixed));
    window.fence();
  }

  public void aBarrierStandsInForAFence() {
    window.fence();
    on(1, () -> window.putLong(0, 0, 1)); // race
    world.barrier();
    fenceIfFixed();
    on(2, () -> window.getLong(0, 0)); // race
    window.fence();
  }

  public void oneRankPutsTwiceBetweenFences() {
    window.fence();
    on(2, () -> window.putLong(0, 0, 1)); // race
    fenceIfFixed();
    on(2, () -> window.putLong(0, 0, 2)); // race
    window.fence();
  }

  public void theOwnerPutsWhereAnotherRankDoes() {
    window.fence();
    on(0, () -> window.putInt(0, fixed ? 8 : 4, 1)); // race
    on(2, () -> window.putLong(0, 0, 2)); // race
    window.fence();
  }

  public void twoColumnsAreTheSameColumn() {
    fenced(me -> column(me * (fixed ? 8L : 16L)));
  }

  private void column(long start) {
    window.put(0, start, EVERY_OTHER, zeros(32), Datatype.LONG.contiguous(4)); // race
  }

  // Post and start.

  public void twoOriginsOfOneExposurePutOneWord() {
    exposed(me -> window.putLong(0, fixed ? 8L * me : 0, me), 1, 2); // race
  }

  public void anOriginReadsWhatAnotherPutsInTheSameExposure() {
    Consumer<Integer> steps =
        _ -> {
          on(1, () -> window.putLong(0, 0, 1)); // race
          on(2, () -> window.get(0, 0, new long[1])); // race
        };
    if (fixed) {
      exposed(steps, 1);
      exposed(steps, 2);
    } else {
      exposed(steps, 1, 2);
    }
  }

  // One origin under a lock.

  public void aPutIsReadBackWithoutAFlush() {
    alone(
        () -> {
          window.putLong(0, 0, 1); // race
          flushIfFixed();
          window.getLong(0, 0); // race
        });
  }

  public void aLocalFlushStandsInForAFlush() {
    alone(
        () -> {
          window.put(0, 0, new long[] {1}); // race
          window.flushLocal(0);
          flushIfFixed();
          window.put(0, 0, new long[] {2}); // race
        });
  }

  public void theWrongRankIsFlushed() {
    everyOrigin(
        me -> {
          window.putLong(0, 8L * me, 1); // race
          window.flush(fixed ? 0 : 1);
          window.getLong(0, 8L * me); // race
        });
  }

  public void aPutOvertakesAGet() {
    alone(
        () -> {
          window.get(0, 0, new long[1]); // race
          when(fixed, () -> window.flushLocal(0));
          window.putLong(0, 0, 1); // race
        });
  }

  public void aPutsRequestIsTakenForItsArrival() {
    alone(
        () -> {
          window.rput(0, 0, longs(1)).await(); // race
          flushIfFixed();
          window.getLong(0, 0); // race
        });
  }

  public void aGetsRequestIsNeverAwaited() {
    alone(
        () -> {
          Request request = window.rget(0, 0, longs(0)); // race
          when(fixed, request::await);
          window.putLong(0, 0, 1); // race
        });
  }

  public void aSumIsReadByAPlainGet() {
    alone(
        () -> {
          window.accumulateLong(0, 0, 1, Op.SUM); // race
          when(fixed, () -> window.fetch(0, 0));
          window.getLong(0, 0); // race
        });
  }

  public void twoGetsFillOneBuffer() {
    long[] buffer = new long[1];
    alone(
        () -> {
          window.get(0, 0, buffer); // race
          window.get(0, 8, fixed ? new long[1] : buffer); // race
        });
  }

  public void aBufferIsPutBeforeItsGetIsComplete() {
    MemorySegment buffer = zeros(16);
    alone(
        () -> {
          window.get(0, 0, buffer); // race
          flushIfFixed();
          window.put(0, 32, buffer.asSlice(8)); // race
        });
  }

  // Several origins under locks.

  public void twoRanksWriteUnderSharedLocks() {
    if (world.rank() > 0) {
      try (Epoch _ = window.lock(fixed ? EXCLUSIVE : SHARED, 0)) {
        window.putLong(0, 0, 1); // race
      }
    }
  }

  public void aWriterTakesTheReadersKindOfLock() {
    if (world.rank() > 0) {
      try (Epoch _ = window.lockLazily(fixed && world.rank() == 1 ? EXCLUSIVE : SHARED, 0)) {
        on(1, () -> window.putLong(0, 0, 1)); // race
        on(2, () -> window.getLong(0, 0)); // race
      }
    }
  }

  public void aCounterIsResetWhileAnotherRankAdds() {
    everyOrigin(
        _ -> {
          on(1, () -> window.fetchAndAdd(0, 0, 1)); // race
          on(2, () -> set(0, 0, fixed));
        });
  }

  public void aWordThatIsSwappedIsReadByAPlainGet() {
    everyOrigin(
        _ -> {
          on(1, () -> window.compareAndSwap(0, 0, 0, 1)); // race
          on(2, () -> when(fixed, () -> window.fetch(0, 0)));
          on(2, () -> when(!fixed, () -> window.getLong(0, 0))); // race
        });
  }

  public void aMessageAnnouncesAPutThatIsNotFlushed() {
    try (Epoch _ = window.lockAll()) {
      on(1, () -> window.putLong(0, 0, 1)); // race
      on(1, this::flushIfFixed);
      on(1, () -> tell(world, 2));
      on(2, () -> hear(world, 1));
      on(2, () -> window.getLong(0, 0)); // race
      world.barrier();
    }
  }

  public void aFlushedPutIsNotAnnounced() {
    try (Epoch _ = window.lockAll()) {
      world.barrier();
      on(1, () -> window.putLong(0, 0, 1)); // race
      window.flushAll();
      when(fixed, world::barrier);
      on(2, () -> window.getLong(0, 0)); // race
    }
  }

  public void aFlagIsRaisedBeforeItsDataIsFlushed() {
    try (Epoch _ = window.lockAll()) {
      on(1, () -> window.putLong(0, 8, 42)); // race
      on(1, this::flushIfFixed);
      on(1, () -> window.fetchAndAdd(0, 0, 1));
      on(2, () -> Fixtures.until(() -> window.fetch(0, 0) == 1));
      on(2, () -> window.getLong(0, 8)); // race
      world.barrier();
    }
  }

  public void aSpinLockIsReleasedBeforeTheFlush() {
    try (Epoch _ = window.lockAll()) {
      if (world.rank() > 0) {
        Fixtures.until(() -> window.compareAndSwap(0, 0, 0, 1) == 0);
        window.putLong(0, 8, window.getLong(0, 8) + 1); // race
        flushIfFixed();
        window.fetchAndOp(0, 0, 0, Op.REPLACE);
      }
      world.barrier();
    }
  }

  public void aSignalIsNotAwaited() {
    try (Epoch _ = window.lockAll()) {
      on(1, () -> window.putWithSignal(0, 8, new long[] {42}, 0)); // race
      on(0, () -> when(fixed, () -> window.awaitSignal(1, 0, 1)));
      on(0, () -> window.getLong(0, 8)); // race
    }
  }

  public void aLockOfAnotherWindowGuardsOnlyTheWriter() {
    try (Window guard = world.allocateWindow(0);
        Epoch _ = window.lockAll()) {
      if (world.rank() > 0) {
        try (Epoch _ = guard.lock(fixed && world.rank() == 1 ? EXCLUSIVE : SHARED, 0)) {
          on(1, () -> window.putLong(0, 0, 1)); // race
          on(2, () -> window.getLong(0, 0)); // race
          window.flush(0);
        }
      }
    }
  }

  public void twoRanksPutIntoOneAttachedRegion() {
    try (Window dynamic = world.createDynamicWindow()) {
      long address = world.broadcast(0, dynamic.attach(zeros(24)));
      dynamic.fence();
      dynamic.putLong(0, address + (fixed ? 8L * world.rank() : 0), 1); // race
      dynamic.fence();
    }
  }

  private void set(long displacement, long value, boolean atomically) {
    if (atomically) {
      window.accumulateLong(0, displacement, value, Op.REPLACE);
    } else {
      window.putLong(0, displacement, value); // race
    }
  }

  private void on(int rank, Runnable steps) {
    when(world.rank() == rank, steps);
  }

  private static void when(boolean condition, Runnable steps) {
    if (condition) {
      steps.run();
    }
  }

  private void fenceIfFixed() {
    when(fixed, window::fence);
  }

  private void flushIfFixed() {
    when(fixed, () -> window.flush(0));
  }

  private void fenced(Consumer<Integer> origin) {
    window.fence();
    when(world.rank() > 0, () -> origin.accept(world.rank()));
    window.fence();
  }

  private void exposed(Consumer<Integer> origin, int... origins) {
    if (world.rank() == 0) {
      window.post(world.group().include(origins));
      window.await();
    } else if (world.group().include(origins).rankOf(world.rank()).isPresent()) {
      try (Epoch _ = window.start(world.group().include(0))) {
        origin.accept(world.rank());
      }
    }
  }

  private void alone(Runnable steps) {
    on(2, () -> Fixtures.locked(window, 0, steps));
  }

  private void everyOrigin(Consumer<Integer> origin) {
    try (Epoch _ = window.lockAll()) {
      when(world.rank() > 0, () -> origin.accept(world.rank()));
    }
  }
}
