package dev.oriel.it.mpi;

import static dev.oriel.it.mpi.Expect.refused;
import static dev.oriel.it.mpi.Expect.returning;
import static org.assertj.core.api.Assertions.assertThat;

import java.lang.foreign.MemorySegment;
import java.nio.ByteOrder;
import java.nio.LongBuffer;
import mpi.Intracomm;
import mpi.MPI;
import mpi.MPIException;
import mpi.Win;

/** Ends in one of several ways, at its last rank. */
final class Ending {
  enum Way {
    FATAL,
    RAISED,
    ABORT,
    ABORTING,
    NO_FINALIZE,
    HUGE
  }

  private Ending() {}

  public static void main(String[] args) throws MPIException {
    MPI.Init(args);
    Intracomm world = MPI.COMM_WORLD;
    world.setErrhandler(MPI.ERRORS_RETURN);
    Win win = new Win(MPI.newIntBuffer(1), 1, 1, MPI.INFO_NULL, world);
    Way way = Way.valueOf(args[0]);
    if (way == Way.NO_FINALIZE) {
      world.barrier();
      return;
    } else if (world.getRank() == world.getSize() - 1) {
      try {
        switch (way) {
          case FATAL -> win.unlock(0);
          case RAISED -> win.callErrhandler(MPI.ERR_DISP);
          case ABORT -> world.abort(7);
          case ABORTING -> {
            world.setErrhandler(MPI.ERRORS_ABORT);
            world.callErrhandler(MPI.ERR_PROC_ABORTED);
          }
          default -> overFourGibibytes();
        }
      } catch (MPIException e) {
        System.out.println("caught " + e);
      }
    }
    win.fence(0);
    System.out.println("survived");
    MPI.Finalize();
  }

  private static void overFourGibibytes() throws MPIException {
    int longs = (1 << 29) + 1;
    LongBuffer value = MPI.newLongBuffer(1).put(0, 42);
    Win win = returning(new Win(longs, 1, MPI.INFO_NULL, MPI.COMM_SELF, value, Win.FLAVOR_PRIVATE));
    assertThat(win.getAttr(MPI.WIN_SIZE)).isEqualTo(8L * longs);
    win.lockAll(0);
    win.put(value, 1, MPI.LONG, 0, longs - 1, 1, MPI.LONG);
    win.unlockAll();
    var memory = (MemorySegment) win.getAttr(MPI.WIN_BASE);
    assertThat(memory.asSlice(1L << 32).asByteBuffer().order(ByteOrder.nativeOrder()).getLong())
        .isEqualTo(42);
    refused(MPI.ERR_SIZE, "getWindow", win::getBuffer);
  }
}
