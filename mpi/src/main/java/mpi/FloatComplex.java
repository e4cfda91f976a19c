package mpi;

import java.nio.ByteBuffer;
import java.nio.FloatBuffer;

/** A view of one {@link MPI#FLOAT_COMPLEX} in a buffer or an array. Indexes count such pairs. */
public final class FloatComplex {
  private final FloatBuffer parts;
  private final int real;

  private FloatComplex(FloatBuffer parts, int index) {
    this.parts = parts;
    real = Math.multiplyExact(index, 2);
  }

  /** Returns a view of the first number. */
  public static FloatComplex get(FloatBuffer buffer) {
    return get(buffer, 0);
  }

  /** Returns a view of the number at an index. */
  public static FloatComplex get(FloatBuffer buffer, int index) {
    return new FloatComplex(MPI.slice(buffer, 0), index);
  }

  /** Returns a view of the first number. */
  public static FloatComplex get(ByteBuffer buffer) {
    return get(buffer, 0);
  }

  /** Returns a view of the number at an index. */
  public static FloatComplex get(ByteBuffer buffer, int index) {
    return new FloatComplex(MPI.slice(buffer, 0).asFloatBuffer(), index);
  }

  /** Returns a view of the first number. */
  public static FloatComplex get(float[] array) {
    return get(array, 0);
  }

  /** Returns a view of the number at an index. */
  public static FloatComplex get(float[] array, int index) {
    return new FloatComplex(FloatBuffer.wrap(array), index);
  }

  /** Returns the real part. */
  public float getReal() {
    return parts.get(real);
  }

  /** Returns the imaginary part. */
  public float getImag() {
    return parts.get(real + 1);
  }

  /** Stores the real part. */
  public void putReal(float value) {
    parts.put(real, value);
  }

  /** Stores the imaginary part. */
  public void putImag(float value) {
    parts.put(real + 1, value);
  }

  /** Returns a view of the memory from this number on. */
  public FloatBuffer getBuffer() {
    return MPI.slice(parts, real);
  }
}
