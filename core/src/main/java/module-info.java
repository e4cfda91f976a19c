import org.jspecify.annotations.NullMarked;

/** MPI's one-sided communication for Java. Transports are found on the class or module path. */
@NullMarked
@SuppressWarnings({"requires-automatic", "module"}) // The transports are built after this module.
module dev.oriel {
  requires com.google.protobuf;
  requires dev.oriel.proto;
  requires static java.management;
  requires static jdk.jfr;
  requires static transitive org.jspecify;

  exports dev.oriel;
  exports dev.oriel.spi to
      dev.oriel.transport.rdma,
      dev.oriel.transport.tcp;

  uses dev.oriel.spi.NetworkProvider;
}
