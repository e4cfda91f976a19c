package dev.oriel.it.mpi;

import static dev.oriel.it.mpi.Expect.direct;
import static dev.oriel.it.mpi.Expect.holds;
import static dev.oriel.it.mpi.Expect.ints;
import static dev.oriel.it.mpi.Expect.refused;
import static mpi.MPI.INT;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.IntBuffer;
import java.util.List;
import mpi.Datatype;
import mpi.MPI;
import mpi.MPIException;
import mpi.Message;
import mpi.Prequest;
import mpi.Request;
import mpi.Status;

/** The ways to send and to probe, and what can be done with requests. */
final class RequestTour extends Ring {
  private final int count;
  private final Datatype spaced = Datatype.createResized(INT, 0, 8);

  RequestTour(int count) throws MPIException {
    this.count = count;
    spaced.commit();
  }

  void run() throws MPIException {
    synchronousAndReady();
    buffered();
    replacing();
    arraysOfRequests();
    looking();
    cancelling();
    persistent();
    matchedProbes();
  }

  private IntBuffer mine(int tag) {
    return direct(count, i -> rank + tag * i);
  }

  private void expect(int tag) throws MPIException {
    int[] in = new int[count];
    world.recv(in, count, INT, previous, tag);
    holds(in, i -> previous + tag * i);
  }

  private void synchronousAndReady() throws MPIException {
    Request waiting = world.isSend(mine(1), count, INT, next, 1);
    world.probe(previous, 1);
    world.barrier();
    assertThat(waiting.test()).isFalse();
    world.barrier();
    expect(1);
    waiting.waitFor();

    IntBuffer in = MPI.newIntBuffer(3 * count);
    var requests = new Request[4];
    for (int i = 0; i < 3; i++) {
      requests[i] = world.iRecv(MPI.slice(in, i * count), count, INT, previous, 2);
    }
    world.barrier();
    world.sSend(mine(0), count, INT, next, 2);
    world.rSend(mine(1), count, INT, next, 2);
    requests[3] = world.irSend(mine(2), count, INT, next, 2);
    Request.waitAll(requests);
    holds(in, 3 * count, i -> previous + i / count * (i % count));
    for (Request done : requests) {
      done.free();
    }
  }

  /** Every rank sends before any receives, and spoils its buffer at once. */
  private void buffered() throws MPIException {
    byte[] room = new byte[2 * (4 * count + MPI.BSEND_OVERHEAD)];
    MPI.attachBuffer(room);
    refused(MPI.ERR_BUFFER, room.length + " bytes is attached", () -> MPI.attachBuffer(room));
    IntBuffer out = mine(3);
    world.bSend(out, count, INT, next, 3);
    world.ibSend(out.put(0, mine(4), 0, count), count, INT, next, 4).waitFor();
    out.put(0, new int[count]);
    world.barrier();
    expect(4);
    expect(3);
    assertThat(MPI.detachBuffer()).isSameAs(room);
    assertThat(MPI.detachBuffer()).isNull();
  }

  private void replacing() throws MPIException {
    int[] data = ints(2 * count, i -> rank + i);
    assertThat(world.sendRecvReplace(data, count, spaced, next, 5, previous, 5).getSource())
        .isEqualTo(previous);
    holds(data, i -> (i % 2 == 0 ? previous : rank) + i);
    IntBuffer plain = mine(1);
    world.sendRecvReplace(plain, count, INT, next, 5, previous, 5);
    holds(plain, count, i -> previous + i);
  }

  /** Returns a null request, and receives from this rank with the tags 1 and 2. */
  private Request[] twoReceives() throws MPIException {
    return new Request[] {
      MPI.REQUEST_NULL,
      world.iRecv(MPI.newIntBuffer(1), 1, INT, rank, 1),
      world.iRecv(MPI.newIntBuffer(1), 1, INT, rank, 2)
    };
  }

  /** Completes the receive with a tag. A synchronous send with no data ends after it. */
  private void satisfy(int tag) throws MPIException {
    world.sSend(null, 0, INT, rank, tag);
  }

  private static void isOf(Status status, int index) {
    assertThat(List.of(status.getIndex(), status.getTag())).containsOnly(index);
  }

  private void arraysOfRequests() throws MPIException {
    Request[] any = twoReceives();
    assertThat(Request.testAnyStatus(any)).isNull();
    satisfy(2);
    isOf(Request.waitAnyStatus(any), 2);
    satisfy(1);
    isOf(Request.testAnyStatus(any), 1);
    assertThat(Request.testAnyStatus(any).getIndex()).isEqualTo(MPI.UNDEFINED);
    assertThat(Request.waitAnyStatus(any).getIndex()).isEqualTo(MPI.UNDEFINED);
    assertThat(Request.waitSome(any)).isNull();
    assertThat(Request.testSomeStatus(any)).isNull();

    Request[] some = twoReceives();
    assertThat(Request.testSome(some)).isEmpty();
    satisfy(2);
    assertThat(Request.waitSome(some)).containsExactly(2);
    satisfy(1);
    assertThat(Request.testSomeStatus(some)).singleElement().satisfies(status -> isOf(status, 1));
    some = twoReceives();
    satisfy(1);
    satisfy(2);
    assertThat(Request.waitSomeStatus(some)).extracting(Status::getIndex).containsExactly(1, 2);

    Request[] all = twoReceives();
    satisfy(1);
    assertThat(Request.testAllStatus(all)).isNull();
    assertThat(all[1].isNull()).isFalse();
    satisfy(2);
    assertThat(Request.testAllStatus(all))
        .extracting(Status::getTag)
        .containsExactly(MPI.ANY_TAG, 1, 2);
    all = twoReceives();
    satisfy(2);
    satisfy(1);
    assertThat(Request.waitAllStatus(all))
        .extracting(Status::getTag)
        .containsExactly(MPI.ANY_TAG, 1, 2);
  }

  private void looking() throws MPIException {
    IntBuffer in = MPI.newIntBuffer(2 * count);
    Request receiving = world.iRecv(in, count, spaced, previous, 6);
    assertThat(receiving.getStatus()).isNull();
    world.barrier();
    world.send(mine(1), count, INT, next, 6);
    while (receiving.getStatus() == null) {
      Thread.onSpinWait();
    }
    holds(in, 2 * count, i -> i % 2 == 0 ? previous + i / 2 : 0);
    assertThat(receiving.getStatus().getCount(INT)).isEqualTo(count);
    Status status = Request.waitAnyStatus(new Request[] {receiving});
    assertThat(List.of(status.getIndex(), status.getTag())).containsExactly(0, 6);
    assertThat(receiving.isNull()).isTrue();
  }

  private void cancelling() throws MPIException {
    IntBuffer in = MPI.newIntBuffer(2 * count);
    Request withdrawn = world.iRecv(in, count, spaced, previous, 7);
    withdrawn.cancel();
    assertThat(withdrawn.waitStatus().isCancelled()).isTrue();
    withdrawn.cancel();
    Request dropped = world.iRecv(in, count, spaced, previous, 7);
    dropped.cancel();
    dropped.free();
    world.barrier();
    Request sending = world.iSend(mine(7), count, INT, next, 7);
    sending.cancel();
    expect(7);
    assertThat(sending.waitStatus().isCancelled()).isFalse();
    holds(in, 2 * count, _ -> 0);

    Request[] matched = twoReceives();
    satisfy(1);
    matched[1].cancel();
    matched[2].cancel();
    assertThat(Request.waitAllStatus(matched))
        .extracting(Status::isCancelled)
        .containsExactly(false, false, true);

    Request barrier = world.iBarrier();
    refused(MPI.ERR_REQUEST, "cancelled", barrier::cancel);
    refused(MPI.ERR_REQUEST, "cannot be freed", barrier::free);
    barrier.waitFor();
  }

  private void persistent() throws MPIException {
    IntBuffer out = MPI.newIntBuffer(2 * count);
    IntBuffer in = MPI.newIntBuffer(count);
    Datatype brief = spaced.dup();
    Prequest receiving = world.recvInit(in, count, INT, previous, 8);
    Prequest[] sends = {
      world.sendInit(out, count, brief, next, 8),
      world.sSendInit(out, count, brief, next, 8),
      world.bSendInit(out, count, brief, next, 8),
      world.rSendInit(out, count, brief, next, 8)
    };
    brief.free();
    assertThat(Request.waitAny(sends)).isEqualTo(MPI.UNDEFINED);
    for (int round = 0; round < 2 * sends.length; round++) {
      int base = 100 * round;
      out.put(0, ints(2 * count, i -> base + rank + i));
      Prequest[] both = {receiving, sends[round % sends.length]};
      Prequest.startAll(both);
      refused(MPI.ERR_REQUEST, "active", receiving::start);
      Request.waitAll(both);
      holds(in, count, i -> base + previous + 2 * i);
    }
    receiving.start();
    refused(
        MPI.ERR_REQUEST, "active", () -> Prequest.startAll(new Prequest[] {sends[0], receiving}));
    receiving.cancel();
    assertThat(receiving.waitStatus().isCancelled()).isTrue();
    assertThat(receiving.isNull()).isFalse();
    receiving.free();
    assertThat(receiving.isNull()).isTrue();
    refused(MPI.ERR_REQUEST, "freed", receiving::start);
    refused(MPI.ERR_BUFFER, "needs bytes", () -> world.recvInit(in, count + 1, INT, previous, 8));
    world.barrier();
    assertThat(world.iProbe(previous, 8)).isNull();
  }

  private void matchedProbes() throws MPIException {
    var first = new Message();
    var second = new Message();
    assertThat(first.imProbe(previous, 99, world)).isNull();
    assertThat(first.isNull()).isTrue();
    Request[] sends = {
      world.iSend(mine(1), count, INT, next, 9), world.iSend(mine(2), count, INT, next, 9)
    };
    assertThat(first.mProbe(MPI.ANY_SOURCE, 9, world).getCount(INT)).isEqualTo(count);
    world.probe(previous, 9);
    assertThat(second.imProbe(previous, 9, world).getSource()).isEqualTo(previous);
    assertThat(world.iProbe(previous, 9)).isNull();
    assertThat(List.of(first.isNull(), first.isNoProc())).containsOnly(false);

    IntBuffer in = MPI.newIntBuffer(2 * count);
    refused(MPI.ERR_BUFFER, "null", () -> second.mRecv(null, count, INT));
    assertThat(second.mRecv(in, count, spaced).getTag()).isEqualTo(9);
    first.imRecv(MPI.slice(in, 1), count, spaced).waitFor();
    holds(in, 2 * count, i -> previous + (2 - i % 2) * (i / 2));
    refused(MPI.ERR_REQUEST, "no message", () -> first.mRecv(in, count, INT));
    Request.waitAll(sends);

    first.mProbe(MPI.PROC_NULL, 0, world);
    assertThat(first.isNoProc()).isTrue();
    assertThat(first.mRecv(null, 1, INT).getSource()).isEqualTo(MPI.PROC_NULL);
    assertThat(first.isNull()).isTrue();
  }
}
