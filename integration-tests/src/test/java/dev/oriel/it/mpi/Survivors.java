package dev.oriel.it.mpi;

import static dev.oriel.it.mpi.Expect.refused;
import static mpi.MPI.INT;
import static org.assertj.core.api.Assertions.assertThat;

import mpi.Group;
import mpi.Intracomm;
import mpi.MPI;
import mpi.MPIException;
import mpi.Message;
import mpi.Prequest;
import mpi.Request;

/** The last of four ranks dies while the others have calls under way that need it. */
final class Survivors {
  private Survivors() {}

  public static void main(String[] args) throws MPIException {
    MPI.Init(args);
    Intracomm world = MPI.COMM_WORLD;
    world.setErrhandler(MPI.ERRORS_RETURN);
    Group all = world.getGroup();
    int rank = world.getRank();
    if (rank == 3) {
      for (int other = 0; other < 3; other++) {
        world.recv(null, 0, INT, MPI.ANY_SOURCE, 0);
      }
      Runtime.getRuntime().halt(9);
    }
    int large = 100_000;
    world.bSend(new int[large], large, INT, 3, 1);
    Prequest receiving = world.recvInit(MPI.newIntBuffer(1), 1, INT, 3, 1);
    receiving.start();
    Request[] pending = {
      receiving,
      world.isSend(MPI.newIntBuffer(1), 1, INT, 3, 1),
      world.iAllReduce(MPI.newIntBuffer(large), large, INT, MPI.SUM)
    };
    Intracomm copy = world.iDup();
    world.send(null, 0, INT, 3, 0);

    refused(MPI.ERR_PROC_FAILED, "rank 3", () -> world.createGroup(all, 0));
    for (Request request : pending) {
      refused(MPI.ERR_PROC_FAILED, "rank 3", request::waitFor);
    }
    refused(MPI.ERR_PROC_FAILED, "rank 3", copy.getRequest()::waitFor);
    assertThat(copy.isNull()).isTrue();
    refused(MPI.ERR_PROC_FAILED, "rank 3", MPI::detachBuffer);
    refused(MPI.ERR_PROC_FAILED, "rank 3", () -> new Message().mProbe(3, 1, world));

    int[] sum = {rank};
    world.createGroup(all.excl(new int[] {3}), 1).allReduce(sum, 1, INT, MPI.SUM);
    MPI.Finalize();
    System.out.println("the survivors' ranks add up to " + sum[0]);
  }
}
