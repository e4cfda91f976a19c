package mpi;

/** The edition of the MPI standard whose calls this package follows. */
public final class Version {
  Version() {}

  /** Returns {@link MPI#VERSION}. */
  public int getVersion() {
    return MPI.VERSION;
  }

  /** Returns {@link MPI#SUBVERSION}. */
  public int getSubVersion() {
    return MPI.SUBVERSION;
  }
}
