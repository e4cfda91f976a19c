/** TCP links. {@code dev.oriel} finds this module by itself, so a program need not require it. */
module dev.oriel.transport.tcp {
  requires dev.oriel;

  // Netty, which the jar holds, needs these.
  requires java.logging;
  requires jdk.unsupported;
  requires static jdk.jfr;

  provides dev.oriel.spi.NetworkProvider with
      dev.oriel.transport.tcp.TcpProvider;
}
