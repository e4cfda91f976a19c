/** RDMA links. {@code dev.oriel} finds this module by itself, so a program need not require it. */
@SuppressWarnings("requires-automatic")
module dev.oriel.transport.rdma {
  requires dev.oriel;
  requires disni;

  provides dev.oriel.spi.NetworkProvider with
      dev.oriel.transport.rdma.RdmaNetworkProvider;
}
