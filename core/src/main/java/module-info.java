import org.jspecify.annotations.NullMarked;

/** MPI's one-sided communication for Java. Transports are found on the class or module path. */
@NullMarked
@SuppressWarnings("module") // The transports are built after this module.
module dev.oriel {
  // Protobuf, which the jar holds, needs these two.
  requires java.logging;
  requires jdk.unsupported;
  requires static java.management;
  requires static jdk.jfr;
  requires static transitive org.jspecify;

  exports dev.oriel;
  exports dev.oriel.spi to
      dev.oriel.transport.rdma,
      dev.oriel.transport.tcp;

  uses dev.oriel.spi.NetworkProvider;
}
