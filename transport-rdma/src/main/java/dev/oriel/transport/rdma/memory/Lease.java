package dev.oriel.transport.rdma.memory;

/** The local memory of one work request, which the adapter may use until it is released. */
public interface Lease {
  int localKey();

  void release();
}
