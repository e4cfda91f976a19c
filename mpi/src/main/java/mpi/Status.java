package mpi;

import dev.oriel.ErrorClass;
import dev.oriel.RmaException;

/** The envelope of a received message. For any other request it is empty. */
public final class Status {
  private final int source;
  private final int tag;
  private long bytes;
  private boolean cancelled;
  private int index = MPI.UNDEFINED;

  Status(dev.oriel.Status status) {
    this(status.source(), status.tag(), status.byteSize(), false);
  }

  private Status(int source, int tag, long bytes, boolean cancelled) {
    this.source = source;
    this.tag = tag;
    this.bytes = bytes;
    this.cancelled = cancelled;
  }

  static Status empty() {
    return new Status(MPI.ANY_SOURCE, MPI.ANY_TAG, 0, false);
  }

  static Status cancelled() {
    return new Status(MPI.ANY_SOURCE, MPI.ANY_TAG, 0, true);
  }

  /** Returns the sender's rank. */
  public int getSource() {
    return source;
  }

  /** Returns the sender's tag. */
  public int getTag() {
    return tag;
  }

  /** Returns {@link MPI#SUCCESS}, since a call that fails gives no status. */
  public int getError() {
    return MPI.SUCCESS;
  }

  /** Returns the request's place in the array of a call on several, or {@link MPI#UNDEFINED}. */
  public int getIndex() {
    return index;
  }

  /** Returns whether {@link Request#cancel} withdrew the receive. */
  public boolean isCancelled() throws MPIException {
    return cancelled;
  }

  /** Sets what {@link #isCancelled} returns. */
  public void setCancelled(boolean cancelled) throws MPIException {
    this.cancelled = cancelled;
  }

  /** Returns how many items arrived, or {@link MPI#UNDEFINED} if that is not a whole int. */
  public int getCount(Datatype type) throws MPIException {
    long size = MPI.COMM_WORLD.call(() -> Datatype.of(type).size());
    if (size == 0) {
      return 0;
    }
    return bytes % size == 0 ? narrowed(bytes / size) : MPI.UNDEFINED;
  }

  /** As {@link #getCount}, for the type's basic elements. A pair has two. */
  public int getElements(Datatype type) throws MPIException {
    return narrowed(getElementsX(type).getCount());
  }

  /** As {@link #getElements}, beyond the range of an int. */
  public Count getElementsX(Datatype type) throws MPIException {
    long elements = signatureOf(type).elementsIn(bytes);
    return new Count(elements < 0 ? MPI.UNDEFINED : elements);
  }

  /** Makes this describe a message of so many of the type's basic elements. */
  public void setElements(Datatype type, int count) throws MPIException {
    setElementsX(type, new Count(count));
  }

  /** As {@link #setElements}, beyond the range of an int. */
  public void setElementsX(Datatype type, Count count) throws MPIException {
    Signature signature = signatureOf(type);
    bytes = MPI.COMM_WORLD.call(() -> lengthOf(signature, count));
  }

  Status at(int newIndex) {
    index = newIndex;
    return this;
  }

  Status copy() {
    return new Status(source, tag, bytes, cancelled);
  }

  private static long lengthOf(Signature signature, Count count) {
    long elements = Guarded.given(count, ErrorClass.COUNT, "count").getCount();
    if (elements < 0) {
      throw new RmaException(ErrorClass.COUNT, "the count " + elements + " is negative");
    }
    try {
      return signature.bytesOf(elements);
    } catch (ArithmeticException e) {
      throw new RmaException(
          ErrorClass.COUNT, "the bytes of " + elements + " elements exceed 64 bits", e);
    }
  }

  private static Signature signatureOf(Datatype type) throws MPIException {
    MPI.COMM_WORLD.call(() -> Datatype.of(type));
    return type.signature;
  }

  private static int narrowed(long count) {
    return count <= Integer.MAX_VALUE ? (int) count : MPI.UNDEFINED;
  }
}
