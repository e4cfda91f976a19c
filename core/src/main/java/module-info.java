/** MPI's one-sided communication for Java. Transports are found on the class or module path. */
module dev.oriel {
  requires dev.oriel.proto;
  requires static transitive org.jspecify;

  exports dev.oriel;
  exports dev.oriel.spi;

  uses dev.oriel.spi.NetworkProvider;
}
