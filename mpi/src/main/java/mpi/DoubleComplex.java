package mpi;

import java.nio.ByteBuffer;
import java.nio.DoubleBuffer;

/** A view of one {@link MPI#DOUBLE_COMPLEX} in a buffer or an array. Indexes count such pairs. */
public final class DoubleComplex {
  private final DoubleBuffer parts;
  private final int real;

  private DoubleComplex(DoubleBuffer parts, int index) {
    this.parts = parts;
    real = Math.multiplyExact(index, 2);
  }

  /** Returns a view of the first number. */
  public static DoubleComplex get(DoubleBuffer buffer) {
    return get(buffer, 0);
  }

  /** Returns a view of the number at an index. */
  public static DoubleComplex get(DoubleBuffer buffer, int index) {
    return new DoubleComplex(MPI.slice(buffer, 0), index);
  }

  /** Returns a view of the first number. */
  public static DoubleComplex get(ByteBuffer buffer) {
    return get(buffer, 0);
  }

  /** Returns a view of the number at an index. */
  public static DoubleComplex get(ByteBuffer buffer, int index) {
    return new DoubleComplex(MPI.slice(buffer, 0).asDoubleBuffer(), index);
  }

  /** Returns a view of the first number. */
  public static DoubleComplex get(double[] array) {
    return get(array, 0);
  }

  /** Returns a view of the number at an index. */
  public static DoubleComplex get(double[] array, int index) {
    return new DoubleComplex(DoubleBuffer.wrap(array), index);
  }

  /** Returns the real part. */
  public double getReal() {
    return parts.get(real);
  }

  /** Returns the imaginary part. */
  public double getImag() {
    return parts.get(real + 1);
  }

  /** Stores the real part. */
  public void putReal(double value) {
    parts.put(real, value);
  }

  /** Stores the imaginary part. */
  public void putImag(double value) {
    parts.put(real + 1, value);
  }

  /** Returns a view of the memory from this number on. */
  public DoubleBuffer getBuffer() {
    return MPI.slice(parts, real);
  }
}
