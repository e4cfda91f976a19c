package mpi;

import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;

/**
 * The function of an {@link Op}. Override one form of {@code call}, to replace each item of {@code
 * inOut} by the item of {@code in}, which stems from lower ranks, combined with it.
 *
 * <p>It gets a reduction's whole count at once, so a record may travel as so many bytes. Only a
 * reduce-scatter may give it fewer: whole shares. A nonblocking call runs it on another thread.
 */
public abstract class UserFunction {
  /** Creates a function. */
  public UserFunction() {}

  /**
   * Combines arrays of the type's element, which for pairs and structs is the byte. It is called
   * only by the other form.
   */
  public void call(Object in, Object inOut, int count, Datatype type) throws MPIException {
    throw new UnsupportedOperationException(getClass().getName() + " overrides no form of call");
  }

  /**
   * Combines buffers in the machine's byte order, which are valid only until this returns. Unless
   * it is overridden, it passes copies to the other form.
   */
  public void call(ByteBuffer in, ByteBuffer inOut, int count, Datatype type) throws MPIException {
    MemorySegment right = Buffers.checked(inOut, false);
    Object result = Buffers.toArray(right, type.unit);
    call(Buffers.toArray(Buffers.checked(in, false), type.unit), result, count, type);
    MemorySegment combined = Buffers.of(result, false, right.byteSize());
    MemorySegment.copy(combined, 0, right, 0, combined.byteSize());
  }
}
