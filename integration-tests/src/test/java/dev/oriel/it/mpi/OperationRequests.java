package dev.oriel.it.mpi;

import static dev.oriel.it.mpi.Expect.direct;
import static dev.oriel.it.mpi.Expect.refused;
import static dev.oriel.it.mpi.Expect.window;
import static mpi.MPI.INT;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.IntBuffer;
import mpi.MPI;
import mpi.MPIException;
import mpi.Request;
import mpi.Win;

/**
 * Rule V16: an operation's request can be neither cancelled nor freed, and the operation goes on.
 */
final class OperationRequests {
  private OperationRequests() {}

  public static void main(String[] args) throws MPIException {
    MPI.Init(args);
    IntBuffer part = direct(1, _ -> 7);
    IntBuffer in = MPI.newIntBuffer(1);
    Win win = window(part);
    win.fence(0);
    Request get = win.rGet(in, 1, INT, 0, 0, 1, INT);
    refused(MPI.ERR_REQUEST, "cancelled", get::cancel);
    refused(MPI.ERR_REQUEST, "cannot be freed", get::free);
    assertThat(get.waitStatus().isCancelled()).isFalse();
    assertThat(in.get(0)).isEqualTo(7);
    get.free();
    win.fence(0);
    MPI.Finalize();
    System.out.println("refused");
  }
}
