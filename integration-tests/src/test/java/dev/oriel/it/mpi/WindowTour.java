package dev.oriel.it.mpi;

import static dev.oriel.it.mpi.Expect.direct;
import static dev.oriel.it.mpi.Expect.holds;
import static dev.oriel.it.mpi.Expect.refused;
import static dev.oriel.it.mpi.Expect.returning;
import static dev.oriel.it.mpi.Expect.window;
import static mpi.MPI.INT;
import static org.assertj.core.api.Assertions.assertThat;

import java.lang.ref.WeakReference;
import java.nio.ByteBuffer;
import java.nio.IntBuffer;
import java.util.List;
import mpi.Comm;
import mpi.Info;
import mpi.Intracomm;
import mpi.MPI;
import mpi.MPIException;
import mpi.Op;
import mpi.Win;

/** The flavors of window, and what a window carries beside its memory. */
final class WindowTour extends Ring {
  WindowTour() throws MPIException {}

  void run() throws MPIException {
    allocated();
    shared();
    dynamic(MPI.newIntBuffer(4));
    dynamic(IntBuffer.allocate(4));
    windowKeepsItsBufferAlive();
    everyOp();
    attributesNamesAndHints();
  }

  private void allocated() throws MPIException {
    Win win = new Win(6, 2, MPI.INFO_NULL, world, MPI.newIntBuffer(0), Win.FLAVOR_PRIVATE);
    assertThat(win.getErrhandler()).isSameAs(MPI.ERRORS_ARE_FATAL);
    assertThat(win.getAttr(MPI.WIN_SIZE)).isEqualTo(24);
    assertThat(win.getAttr(MPI.WIN_DISP_UNIT)).isEqualTo(8);
    win.fence(0);
    win.put(direct(1, _ -> rank + 1), 1, INT, next, 2, 1, INT);
    win.getWindow().putInt(next, 1, -1);
    win.fence(MPI.MODE_NOSUCCEED);
    holds(win.getBuffer().asIntBuffer(), 6, i -> i == 4 ? previous + 1 : i == 2 ? -1 : 0);
    assertThat(win.getAttr(MPI.WIN_BASE)).isEqualTo(win.getBuffer());
    assertThat(win.isNull()).isFalse();
    win.free();
    assertThat(win.isNull()).isTrue();
  }

  private void shared() throws MPIException {
    Intracomm host = world.splitType(Comm.TYPE_SHARED, -rank, MPI.INFO_NULL);
    assertThat(host.getRank()).isEqualTo(size - 1 - rank);
    Win win = new Win(rank + 1, 1, MPI.INFO_NULL, host, MPI.newLongBuffer(0), Win.FLAVOR_SHARED);
    host.free();
    win.getBuffer().putLong(0, 100 + rank);
    win.fence(MPI.MODE_NOSUCCEED);
    ByteBuffer other = win.sharedQuery(size - 1 - next);
    assertThat(other.capacity()).isEqualTo(8 * (next + 1));
    assertThat(other.getLong(0)).isEqualTo(100 + next);
    win.free();
  }

  private void dynamic(IntBuffer region) throws MPIException {
    Win win = returning(new Win(MPI.INFO_NULL, world));
    assertThat(win.getAttr(MPI.WIN_BASE)).isNotNull();
    win.attach(region, 3);
    long[] address = {win.getAddress(MPI.slice(region, 1))};
    world.sendRecv(address.clone(), 1, MPI.LONG, previous, 0, address, 1, MPI.LONG, next, 0);
    IntBuffer out = direct(3, i -> rank + i + 1);
    win.lock(MPI.LOCK_EXCLUSIVE, next, 0);
    win.put(out, 2, INT, next, address[0], 2, INT);
    win.flush(next);
    win.put(out, 1, INT, next, address[0] + 8, 1, INT);
    refused(MPI.ERR_RMA_RANGE, "", () -> win.unlock(next));
    world.barrier();
    holds(region, 4, i -> i == 1 || i == 2 ? previous + i : 0);
    refused(MPI.ERR_RMA_ATTACH, "overlap", () -> win.attach(MPI.slice(region, 2), 2));
    win.detach(region);
    refused(MPI.ERR_BASE, "no attached region", () -> win.detach(region));
    refused(MPI.ERR_BASE, "while it is attached", () -> win.getAddress(IntBuffer.allocate(1)));
    refused(MPI.ERR_BUFFER, "byte order", () -> win.attach(WindowMisuse.reversed(8), 8));
    win.free();
  }

  private void windowKeepsItsBufferAlive() throws MPIException {
    int handle = window(direct(2, i -> rank + i)).toHandle();
    var buffer = new WeakReference<>(Win.fromHandle(handle).getAttr(MPI.WIN_BASE));
    System.gc();
    assertThat(buffer.get()).isInstanceOf(IntBuffer.class);
    Win win = Win.fromHandle(handle);
    IntBuffer in = MPI.newIntBuffer(2);
    win.fence(0);
    win.get(in, 2, INT, next, 0, 2, INT);
    win.fence(MPI.MODE_NOSUCCEED);
    holds(in, 2, i -> next + i);
    win.free();
  }

  private void everyOp() throws MPIException {
    Op[] ops = {
      MPI.MAX,
      MPI.MIN,
      MPI.SUM,
      MPI.PROD,
      MPI.LAND,
      MPI.LOR,
      MPI.LXOR,
      MPI.BAND,
      MPI.BOR,
      MPI.BXOR,
      MPI.REPLACE
    };
    int[] expected = {12, 10, 22, 120, 1, 1, 0, 8, 14, 6, 10};
    IntBuffer part = direct(ops.length, _ -> 12);
    Win win = window(part);
    win.fence(0);
    for (int i = 0; i < ops.length; i++) {
      win.accumulate(direct(1, _ -> 10), 1, INT, next, i, 1, INT, ops[i]);
    }
    win.fence(MPI.MODE_NOSUCCEED);
    holds(part, ops.length, i -> expected[i]);
    win.free();

    ByteBuffer bytes =
        MPI.newByteBuffer(24).putInt(7).putInt(1).putFloat(0).putFloat(1).put((byte) 4);
    win = window(bytes);
    win.fence(0);
    win.accumulate(direct(2, i -> 5 + i), 1, MPI.INT2, next, 0, 1, MPI.INT2, MPI.MINLOC);
    win.accumulate(
        MPI.newFloatBuffer(2).put(1, 1),
        1,
        MPI.FLOAT_COMPLEX,
        next,
        8,
        1,
        MPI.FLOAT_COMPLEX,
        MPI.PROD);
    win.accumulate(ByteBuffer.wrap(new byte[] {3}), 1, MPI.BYTE, next, 16, 1, MPI.BYTE, MPI.SUM);
    win.fence(MPI.MODE_NOSUCCEED);
    assertThat(List.<Object>of(bytes.getInt(0), bytes.getInt(4), bytes.getFloat(8), bytes.get(16)))
        .containsExactly(5, 6, -1f, (byte) 7);
    win.free();
  }

  private void attributesNamesAndHints() throws MPIException {
    Info hints = new Info();
    hints.set("no_locks", "true");
    Win win = returning(new Win(IntBuffer.allocate(1), 1, 1, hints, world));
    refused(MPI.ERR_RMA_SYNC, "no_locks", () -> win.lock(MPI.LOCK_SHARED, next, 0));
    refused(MPI.ERR_BUFFER, "array", win::getBuffer);
    hints.set("accumulate_ordering", "none");
    win.setInfo(hints);
    assertThat(win.getInfo().get("accumulate_ordering")).isEqualTo("none");
    hints.set("accumulate_ordering", "waw");
    assertThat(Win.setInfo(win.toHandle(), hints.toHandle())).isEqualTo(MPI.SUCCESS);
    assertThat(win.getInfo().get("accumulate_ordering")).isEqualTo("waw");

    assertThat(win.getName()).isEmpty();
    win.setName("x".repeat(500));
    assertThat(win.getName()).hasSize(MPI.MAX_OBJECT_NAME - 1);

    int key = Win.createKeyval();
    assertThat(win.getAttr(key)).isNull();
    win.setAttr(key, hints);
    Win.freeKeyval(key);
    Win.freeKeyval(key);
    assertThat(win.getAttr(key)).isSameAs(hints);
    win.deleteAttr(key);
    refused(MPI.ERR_KEYVAL, "freed", () -> win.getAttr(key));
    refused(MPI.ERR_KEYVAL, "freed", () -> Win.freeKeyval(key));
    refused(MPI.ERR_KEYVAL, "predefined", () -> win.setAttr(MPI.WIN_SIZE, 1));
    refused(MPI.ERR_KEYVAL, "not a key", () -> win.getAttr(MPI.KEYVAL_INVALID));
    win.callErrhandler(MPI.ERR_OTHER);
    win.free();
  }
}
