package dev.oriel.it.mpi;

import static dev.oriel.it.mpi.Expect.direct;
import static dev.oriel.it.mpi.Expect.holds;
import static dev.oriel.it.mpi.Expect.refused;
import static dev.oriel.it.mpi.Expect.window;
import static mpi.MPI.INT;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.IntBuffer;
import java.util.List;
import mpi.Comm;
import mpi.Datatype;
import mpi.Info;
import mpi.MPI;
import mpi.MPIException;
import mpi.Request;
import mpi.Win;

/** Which error a misuse gets, and whose handler: the other handler is fatal in each half. */
final class WindowMisuse extends Ring {
  private final IntBuffer data = direct(4, _ -> 9);

  WindowMisuse() throws MPIException {}

  static ByteBuffer reversed(int capacity) {
    boolean little = ByteOrder.nativeOrder().equals(ByteOrder.LITTLE_ENDIAN);
    return ByteBuffer.allocateDirect(capacity)
        .order(little ? ByteOrder.BIG_ENDIAN : ByteOrder.LITTLE_ENDIAN);
  }

  void onTheWindowsHandler() throws MPIException {
    IntBuffer part = MPI.newIntBuffer(4);
    Win win = window(part);
    referenceFunctions(win);
    epochs(win);
    operationsInTheOrderOfChecks(win);
    byteOrder(win);
    win.free();
    holds(part, 4, _ -> 0);
    exposedInTheWrongOrder();
  }

  /** S1, S2, S4 and S5, from their second steps on. */
  private void referenceFunctions(Win win) throws MPIException {
    refused(MPI.ERR_RANK, "ranks 0 to", () -> win.unlock(size));
    refused(MPI.ERR_RANK, "-5", () -> win.unlock(-5));
    win.unlock(MPI.PROC_NULL);
    refused(MPI.ERR_RMA_SYNC, "unlock", () -> win.unlock(next));

    refused(MPI.ERR_OTHER, "not a key", () -> win.deleteAttr(MPI.KEYVAL_INVALID));
    refused(MPI.ERR_OTHER, "predefined", () -> win.deleteAttr(MPI.WIN_BASE));
    win.deleteAttr(Win.createKeyval());

    refused(MPI.ERR_SIZE, "negative", () -> win.attach(null, -1));
    refused(MPI.ERR_ARG, "null", () -> win.attach(null, 1));
    win.attach(null, 0);
    refused(MPI.ERR_RMA_FLAVOR, "attach", () -> win.attach(data, 1));
    refused(MPI.ERR_RMA_FLAVOR, "detach", () -> win.detach(data));

    Info freed = new Info();
    int stale = freed.toHandle();
    freed.free();
    for (int info : new int[] {stale, MPI.INFO_NULL.toHandle(), 12345}) {
      assertThat(Win.setInfo(win.toHandle(), info)).isEqualTo(MPI.ERR_INFO);
    }
    refused(MPI.ERR_ERRHANDLER, "null", () -> win.setErrhandler(null));
  }

  private void epochs(Win win) throws MPIException {
    refused(MPI.ERR_LOCKTYPE, "7 is neither", () -> win.lock(7, size, 64));
    refused(MPI.ERR_RANK, "ranks 0 to", () -> win.lock(MPI.LOCK_SHARED, size, 64));
    refused(MPI.ERR_ASSERT, "64", () -> win.lock(MPI.LOCK_SHARED, next, 64));
    refused(MPI.ERR_ASSERT, "NO_CHECK", () -> win.fence(MPI.MODE_NOCHECK));
    refused(MPI.ERR_GROUP, "null", () -> win.post(null, 0));
    refused(MPI.ERR_RMA_SYNC, "put", () -> win.put(data, 1, INT, next, 0, 1, INT));

    // Of requests with different owners, the one that failed chooses the handler.
    Comm lenient = MPI.COMM_SELF.dup();
    lenient.setErrhandler(MPI.ERRORS_RETURN);
    Request[] requests = {
      world.iRecv(data, 1, INT, rank, 1), lenient.iRecv(MPI.newIntBuffer(1), 1, INT, 0, 0)
    };
    lenient.send(data, 2, INT, 0, 0);
    refused(MPI.ERR_TRUNCATE, "do not fit", () -> Request.waitAny(requests));
    assertThat(requests).extracting(Request::isNull).containsExactly(false, true);
    world.send(new int[] {9}, 1, INT, rank, 1);
    assertThat(Request.waitAny(requests)).isZero();
  }

  private void operationsInTheOrderOfChecks(Win win) throws MPIException {
    Datatype raw = Datatype.createContiguous(2, INT);
    win.lock(MPI.LOCK_SHARED, next, 0);
    refused(MPI.ERR_COUNT, "-1", () -> win.accumulate(null, -1, raw, size, -1, 1, INT, null));
    refused(MPI.ERR_RANK, "ranks", () -> win.accumulate(null, 1, raw, size, -1, 1, INT, null));
    refused(MPI.ERR_OP, "null", () -> win.accumulate(null, 1, raw, next, -1, 1, INT, null));
    refused(MPI.ERR_DISP, "-1", () -> win.accumulate(null, 1, raw, next, -1, 1, INT, MPI.SUM));
    refused(
        MPI.ERR_TYPE, "committed", () -> win.accumulate(null, 1, raw, next, 0, 1, INT, MPI.SUM));
    refused(MPI.ERR_TYPE, "committed", () -> win.put(data, 1, raw, MPI.PROC_NULL, 0, 1, raw));
    raw.commit();
    refused(MPI.ERR_BUFFER, "null", () -> win.accumulate(null, 1, raw, next, 0, 1, INT, MPI.SUM));
    refused(MPI.ERR_TRUNCATE, "fit", () -> win.accumulate(data, 1, raw, next, 0, 1, INT, MPI.SUM));
    refused(MPI.ERR_RMA_RANGE, "fit", () -> win.put(data, 1, raw, next, 3, 1, raw));
    refused(MPI.ERR_BUFFER, "needs bytes", () -> win.put(data, 3, raw, next, 0, 3, raw));
    refused(
        MPI.ERR_BUFFER,
        "read-only",
        () -> win.get(data.asReadOnlyBuffer(), 1, INT, next, 0, 1, INT));
    refused(MPI.ERR_TYPE, "predefined", () -> win.fetchAndOp(data, data, raw, next, 0, MPI.SUM));
    raw.free();
    refused(MPI.ERR_TYPE, "freed", () -> win.put(data, 1, raw, next, 0, 1, raw));
    win.put(null, 1, INT, MPI.PROC_NULL, 0, 1, INT);
    win.put(null, 0, INT, next, 99, 0, INT);
    refused(MPI.ERR_RMA_SYNC, "free", win::free);
    win.unlock(next);
  }

  private void byteOrder(Win win) throws MPIException {
    ByteBuffer wrong = reversed(8);
    win.lockAll(0);
    refused(
        MPI.ERR_BUFFER,
        "byte order",
        () -> win.accumulate(wrong.asIntBuffer(), 1, INT, next, 0, 1, INT, MPI.SUM));
    refused(MPI.ERR_BUFFER, "byte order", () -> win.fetchAndOp(data, wrong, INT, next, 0, MPI.SUM));
    refused(MPI.ERR_BUFFER, "needs bytes", () -> win.put(wrong, 3, INT, next, 0, 3, INT));
    win.accumulate(wrong, 4, MPI.BYTE, next, 0, 4, MPI.BYTE, MPI.SUM);
    win.unlockAll();
  }

  /** Numbers that are only moved keep the order that the program gave them. */
  private void exposedInTheWrongOrder() throws MPIException {
    IntBuffer part = reversed(12).asIntBuffer();
    IntBuffer mine = reversed(4).asIntBuffer().put(0, 5 + rank);
    IntBuffer back = reversed(8).asIntBuffer();
    Win win = window(part);
    win.fence(0);
    refused(
        MPI.ERR_BUFFER,
        "rank 0 exposes",
        () -> win.accumulate(data, 1, INT, 0, 0, 1, INT, MPI.SUM));
    win.put(mine, 1, INT, next, 0, 1, INT);
    win.accumulate(mine, 1, INT, next, 1, 1, INT, MPI.REPLACE);
    win.compareAndSwap(mine, reversed(4), reversed(4), INT, next, 2);
    win.fence(0);
    win.get(back, 1, INT, next, 1, 1, INT);
    win.fetchAndOp(null, MPI.slice(back, 1), INT, next, 2, MPI.NO_OP);
    win.fence(MPI.MODE_NOSUCCEED);
    holds(part, 3, _ -> 5 + previous);
    holds(back, 2, _ -> 5 + rank);
    win.free();
  }

  void onTheWorldsHandler() throws MPIException {
    Win freed = new Win(MPI.INFO_NULL, world);
    int stale = freed.toHandle();
    assertThat(Win.fromHandle(stale)).isSameAs(freed);
    freed.free();
    assertThat(freed.toHandle()).isEqualTo(Win.WIN_NULL);
    assertThat(Win.fromHandle(stale).toHandle()).isEqualTo(-1);
    assertThat(Info.fromHandle(12345).toHandle()).isEqualTo(-1);
    // The first step of S1 to S5 comes before all their other checks.
    for (Win bad : List.of(freed, Win.fromHandle(Win.WIN_NULL), Win.fromHandle(stale))) {
      refused(MPI.ERR_WIN, "freed", () -> bad.unlock(size));
      refused(MPI.ERR_WIN, "freed", () -> bad.deleteAttr(MPI.KEYVAL_INVALID));
      refused(MPI.ERR_WIN, "freed", bad::getName);
      refused(MPI.ERR_WIN, "freed", () -> bad.attach(null, -1));
      assertThat(Win.setInfo(bad.toHandle(), 12345)).isEqualTo(MPI.ERR_WIN);
      refused(MPI.ERR_WIN, "freed", () -> bad.put(data, -1, INT, 0, 0, 1, INT));
      refused(MPI.ERR_WIN, "freed", bad::free);
    }

    Info none = MPI.INFO_NULL;
    refused(MPI.ERR_COMM, "null", () -> new Win(data, -1, 0, null, null));
    refused(MPI.ERR_INFO, "null", () -> new Win(data, -1, 0, null, world));
    refused(MPI.ERR_SIZE, "negative", () -> new Win(data, -1, 0, none, world));
    refused(MPI.ERR_DISP, "unit", () -> new Win(data, 1, 0, none, world));
    refused(MPI.ERR_DISP, "unit", () -> new Win(data, 1, (1 << 30) + 1, none, world));
    refused(MPI.ERR_RMA_FLAVOR, "neither", () -> new Win(1, 1, none, world, data, 7));

    // One rank's fault fails them all.
    refused(
        MPI.ERR_SIZE,
        rank == 0 ? "has 4" : "rank 0",
        () -> new Win(data, rank == 0 ? 5 : 4, 1, none, world));
  }
}
