/** The Java API of Open MPI, as a layer over Oriel's. */
module dev.oriel.mpi {
  requires transitive dev.oriel;

  exports mpi;

  uses dev.oriel.Interceptor;
}
