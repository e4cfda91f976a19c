package mpi;

/** The envelope of a received message. For any other request it is empty. */
public final class Status {
  static final Status EMPTY = new Status(new dev.oriel.Status(MPI.ANY_SOURCE, MPI.ANY_TAG, 0));

  private final dev.oriel.Status status;

  Status(dev.oriel.Status status) {
    this.status = status;
  }

  /** Returns the sender's rank. */
  public int getSource() throws MPIException {
    return status.source();
  }

  /** Returns the sender's tag. */
  public int getTag() throws MPIException {
    return status.tag();
  }

  /** Returns {@link MPI#SUCCESS}, since a call that fails gives no status. */
  public int getError() throws MPIException {
    return MPI.SUCCESS;
  }

  /** Returns how many items arrived, or {@link MPI#UNDEFINED} if that is not a whole int. */
  public int getCount(Datatype type) throws MPIException {
    long size = MPI.COMM_WORLD.call(() -> Datatype.of(type).size());
    if (size == 0) {
      return 0;
    }
    long count = status.byteSize() / size;
    return status.byteSize() % size == 0 && count <= Integer.MAX_VALUE
        ? (int) count
        : MPI.UNDEFINED;
  }
}
