package dev.oriel.it.mpi;

import static dev.oriel.it.mpi.Expect.refused;
import static org.assertj.core.api.Assertions.assertThat;

import mpi.MPI;
import mpi.MPIException;
import mpi.Win;

/** One rank of a job that goes through the whole package, with small counts and large ones. */
final class Tour {
  /** More than a frame holds, and no multiple of anything. */
  private static final int LARGE = 150_001;

  private Tour() {}

  public static void main(String[] args) throws MPIException {
    assertThat(MPI.isInitialized()).isFalse();
    assertThat(new MPIException("own").getErrorClass()).isEqualTo(MPI.ERR_OTHER);
    refused(MPI.ERR_OTHER, "Init has not been called", MPI.COMM_WORLD::barrier);
    refused(MPI.ERR_OTHER, "Init has not been called", () -> Win.fromHandle(0).unlock(0));
    refused(MPI.ERR_ARG, "THREAD_", () -> MPI.InitThread(args, 9));
    MPI.pControl(0, null);
    double started = MPI.wtime();
    assertThat(MPI.InitThread(args, MPI.THREAD_FUNNELED)).isEqualTo(MPI.THREAD_MULTIPLE);
    assertThat(MPI.queryThread()).isEqualTo(MPI.THREAD_MULTIPLE);
    assertThat(MPI.isInitialized()).isTrue();
    assertThat(MPI.getProcessorName()).isNotBlank();
    MPI.pControl(1, null);
    assertThat(MPI.COMM_WORLD.getErrhandler()).isSameAs(MPI.ERRORS_ARE_FATAL);

    ClassicProgram.run();
    new WindowMisuse().onTheWindowsHandler();
    MPI.COMM_WORLD.setErrhandler(MPI.ERRORS_RETURN);
    refused(MPI.ERR_OTHER, "already", () -> MPI.Init(args));
    new WindowMisuse().onTheWorldsHandler();
    new ValueTour().run();
    new WindowTour().run();
    for (int count : new int[] {3, LARGE}) {
      new MessageTour(count).run();
      new OperationTour(count).run();
      new RequestTour(count).run();
    }
    new CommTour().run();
    new StructTour().run();
    new FunctionTour().run();
    for (boolean blocks : new boolean[] {true, false}) {
      for (int count : new int[] {3, LARGE / 8}) {
        new ReductionTour(count, 1, blocks, false).run();
        for (int stride = 1; stride <= 2; stride++) {
          new MovementTour(count, stride, blocks).run();
          new ReductionTour(count, stride, blocks, true).run();
        }
      }
    }

    Win left = new Win(MPI.INFO_NULL, MPI.COMM_WORLD);
    assertThat(MPI.wtime() - started).isGreaterThan(MPI.wtick());
    assertThat(MPI.isFinalized()).isFalse();
    MPI.Finalize();
    assertThat(MPI.isFinalized()).isTrue();
    refused(MPI.ERR_OTHER, "Finalize has been called", left::getName);
    refused(MPI.ERR_OTHER, "Finalize has been called", MPI::Finalize);
    System.out.println("toured");
  }
}
