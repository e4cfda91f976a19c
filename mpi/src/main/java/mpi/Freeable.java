package mpi;

/** An object that a program releases when it has done with it. */
public interface Freeable {
  /** Releases the object, and makes this a null handle. */
  void free() throws MPIException;
}
