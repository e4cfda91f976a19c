package dev.oriel.it.mpi;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import java.nio.IntBuffer;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;
import mpi.MPI;
import mpi.MPIException;
import mpi.Win;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;

/** What the programs of this package share. */
final class Expect {
  private Expect() {}

  static void refused(int errorClass, String words, ThrowingCallable call) {
    MPIException e = catchThrowableOfType(MPIException.class, call);
    assertThat(e).as("the refusal that says: " + words).isNotNull().hasMessageContaining(words);
    assertThat(e.getErrorClass()).as(e.getMessage()).isEqualTo(errorClass);
    assertThat(e.getErrorCode()).isEqualTo(errorClass);
  }

  static int[] ints(int count, IntUnaryOperator value) {
    return IntStream.range(0, count).map(value).toArray();
  }

  static IntBuffer direct(int count, IntUnaryOperator value) {
    return MPI.newIntBuffer(count).put(0, ints(count, value));
  }

  static void holds(IntBuffer buffer, int count, IntUnaryOperator value) {
    IntBuffer all = buffer.duplicate().clear();
    for (int i = 0; i < count; i++) {
      if (all.get(i) != value.applyAsInt(i)) {
        assertThat(all.get(i)).as("element %d of %d", i, count).isEqualTo(value.applyAsInt(i));
      }
    }
  }

  static void holds(int[] array, IntUnaryOperator value) {
    holds(IntBuffer.wrap(array), array.length, value);
  }

  /** Returns a window over all of a buffer, whose errors are thrown. */
  static Win window(java.nio.Buffer base) throws MPIException {
    return returning(new Win(base, base.capacity(), 1, MPI.INFO_NULL, MPI.COMM_WORLD));
  }

  static Win returning(Win win) throws MPIException {
    win.setErrhandler(MPI.ERRORS_RETURN);
    return win;
  }
}
