package dev.oriel.it.mpi;

import mpi.Intracomm;
import mpi.MPI;
import mpi.MPIException;

/** The calling rank and its neighbours, which in a job of one are itself. */
abstract class Ring {
  final Intracomm world = MPI.COMM_WORLD;
  final int rank;
  final int size;
  final int next;
  final int previous;

  Ring() throws MPIException {
    rank = world.getRank();
    size = world.getSize();
    next = (rank + 1) % size;
    previous = (rank + size - 1) % size;
  }
}
