package dev.oriel.it.mpi;

import static dev.oriel.it.mpi.Expect.direct;
import static dev.oriel.it.mpi.Expect.holds;
import static dev.oriel.it.mpi.Expect.ints;
import static dev.oriel.it.mpi.Expect.refused;
import static dev.oriel.it.mpi.Expect.window;
import static mpi.MPI.INT;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.IntBuffer;
import java.nio.LongBuffer;
import java.util.List;
import mpi.Datatype;
import mpi.Group;
import mpi.MPI;
import mpi.MPIException;
import mpi.Request;
import mpi.Win;

/** Every operation, with int and with long displacements, and every epoch, at one count. */
final class OperationTour extends Ring {
  private final int count;
  private final IntBuffer part;
  private final Win win;

  OperationTour(int count) throws MPIException {
    this.count = count;
    part = MPI.newIntBuffer(2 * count);
    win = window(part);
  }

  void run() throws MPIException {
    underFences();
    underPostAndStart();
    underLocks();
    withRequests();
    win.free();
    atomicsOnLongs();
  }

  private void underFences() throws MPIException {
    // On the heap, and with a position and a limit that must be ignored.
    IntBuffer out = IntBuffer.wrap(ints(count, i -> rank + i)).position(1).limit(2);
    win.fence(0);
    win.put(out, count, INT, next, 0, count, INT);
    win.put(out, count, INT, next, (long) count, count, INT);
    win.fence(0);
    holds(part, 2 * count, i -> previous + i % count);
    assertThat(List.of(out.position(), out.limit())).containsExactly(1, 2);
    win.fence(0);
    win.accumulate(out, count, INT, next, 0, count, INT, MPI.SUM);
    win.accumulate(out, count, INT, next, (long) count, count, INT, MPI.BXOR);
    win.fence(MPI.MODE_NOSUCCEED);
    holds(part, 2 * count, i -> i < count ? 2 * (previous + i) : 0);
  }

  private void underPostAndStart() throws MPIException {
    part.put(0, ints(2 * count, i -> rank - i));
    Datatype evens = Datatype.createVector(count, 1, 2, INT);
    evens.commit();
    Group origin = win.getGroup().incl(new int[] {previous});
    IntBuffer in = MPI.newIntBuffer(2 * count);
    win.post(origin, MPI.MODE_NOPUT);
    origin.free();
    win.start(win.getGroup().incl(new int[] {next}), 0);
    win.get(in, count, INT, next, 0, 1, evens);
    evens.free();
    win.get(MPI.slice(in, count), count, INT, next, 1L, count, INT);
    win.complete();
    while (!win.test()) {
      Thread.onSpinWait();
    }
    holds(in, 2 * count, i -> next - (i < count ? 2 * i : i - count + 1));
  }

  private void underLocks() throws MPIException {
    IntBuffer old = MPI.newIntBuffer(count);
    win.lock(MPI.LOCK_SHARED, next, 0);
    win.getAccumulate(
        direct(count, i -> i), count, INT, old, count, INT, next, 0, count, INT, MPI.REPLACE);
    win.flushLocal(next);
    holds(old, count, i -> next - i);
    win.getAccumulate(null, -1, null, old, count, INT, next, 0L, count, INT, MPI.NO_OP);
    win.flushLocalAll();
    holds(old, count, i -> i);
    win.unlock(next);
    world.barrier();
    win.sync();
    holds(part, count, i -> i);
    world.barrier();
  }

  private void withRequests() throws MPIException {
    IntBuffer out = direct(count, i -> rank + i);
    IntBuffer in = MPI.newIntBuffer(count);
    win.lockAll(MPI.MODE_NOCHECK);
    win.rPut(out, count, INT, next, 0, count, INT).waitFor();
    Request put = win.rPut(out, count, INT, next, (long) count, count, INT);
    refused(MPI.ERR_REQUEST, "cannot be freed", put::free);
    win.flush(next);
    assertThat(put.testStatus().getError()).isEqualTo(MPI.SUCCESS);
    Request.waitAll(
        new Request[] {
          win.rAccumulate(out, count, INT, next, 0, count, INT, MPI.SUM),
          win.rAccumulate(out, count, INT, next, 0L, count, INT, MPI.SUM),
          win.rGetAccumulate(out, count, INT, in, count, INT, next, 0, count, INT, MPI.SUM)
        });
    holds(in, count, i -> 3 * (rank + i));
    win.rGetAccumulate(null, 0, null, in, count, INT, next, 0L, count, INT, MPI.NO_OP).waitFor();
    holds(in, count, i -> 4 * (rank + i));
    win.rGet(in, count, INT, next, count, count, INT).waitFor();
    holds(in, count, i -> rank + i);
    win.flushAll();
    Request late = win.rGet(in, count, INT, next, 0L, count, INT);
    win.unlockAll();
    assertThat(late.test()).isTrue();
    holds(in, count, i -> 4 * (rank + i));
  }

  private void atomicsOnLongs() throws MPIException {
    long big = 1L << 40;
    int last = count - 1;
    Win longs = window(MPI.newLongBuffer(count));
    LongBuffer values = LongBuffer.wrap(new long[] {big, 0, big + 1});
    LongBuffer old = MPI.newLongBuffer(4);
    longs.lock(MPI.LOCK_EXCLUSIVE, next, 0);
    longs.fetchAndOp(values, old, MPI.LONG, next, last, MPI.SUM);
    longs.compareAndSwap(
        MPI.slice(values, 2), MPI.slice(values, 1), MPI.slice(old, 1), MPI.LONG, next, last);
    longs.compareAndSwap(
        MPI.slice(values, 2), values, MPI.slice(old, 2), MPI.LONG, next, (long) last);
    longs.fetchAndOp(null, MPI.slice(old, 3), MPI.LONG, next, (long) last, MPI.NO_OP);
    longs.unlock(next);
    assertThat(old).isEqualTo(LongBuffer.wrap(new long[] {0, big, big, big + 1}));
    longs.free();
  }
}
