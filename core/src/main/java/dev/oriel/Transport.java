package dev.oriel;

/** A way to reach another rank. */
public enum Transport {
  /** The fastest way that works, chosen for each peer. */
  AUTO,
  /** Shared memory, which needs all ranks on one host. */
  SHM,
  /** TCP sockets, even between ranks of one host. */
  TCP,
  /** InfiniBand or RoCE, even between ranks of one host. Needs {@code oriel-transport-rdma}. */
  RDMA
}
