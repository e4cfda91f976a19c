package mpi;

/** The two partners of a {@link CartComm#shift}. One past an edge is {@link MPI#PROC_NULL}. */
public final class ShiftParms {
  private final int source;
  private final int dest;

  ShiftParms(int source, int dest) {
    this.source = source;
    this.dest = dest;
  }

  /** Returns the rank to receive from. */
  public int getRankSource() {
    return source;
  }

  /** Returns the rank to send to. */
  public int getRankDest() {
    return dest;
  }
}
