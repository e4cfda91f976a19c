package dev.oriel.transport.rdma.verbs;

import com.ibm.disni.verbs.IbvSge;
import dev.oriel.transport.rdma.verbs.Handles.Context;
import dev.oriel.transport.rdma.verbs.Handles.QueuePair;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.lang.ref.Reference;
import java.nio.ByteBuffer;
import java.util.List;

/** Linked work requests in native memory, which can be posted any number of times. */
final class Chain {
  private final Native c;
  private final QueuePair qp;
  private final String name;
  private final MemorySegment function;
  private final MemorySegment memory;
  private final int requestBytes;
  private final long refused;
  private long nextElement;

  Chain(Native c, QueuePair qp, Field operation, Abi.Struct request, int requests, int elements) {
    this.c = c;
    this.qp = qp;
    name = operation.member().replace("ops.", "ibv_");
    function = ((Context) qp.getContext()).operation(operation);
    requestBytes = request.bytes();
    int bytes = requests * requestBytes + Long.BYTES + elements * Abi.SGE.bytes();
    memory = MemorySegment.ofBuffer(ByteBuffer.allocateDirect(bytes));
    refused = request(requests);
    nextElement = refused + Long.BYTES;
  }

  /** Returns a request's address, which is valid for as long as this object is reachable. */
  long request(int index) {
    return memory.address() + (long) index * requestBytes;
  }

  /** Stores a scatter list, and returns its address. */
  long add(List<IbvSge> elements) {
    long first = nextElement;
    for (IbvSge element : elements) {
      Abi.SGE_ADDR.set(nextElement, element.getAddr());
      Abi.SGE_LENGTH.set(nextElement, element.getLength());
      Abi.SGE_LKEY.set(nextElement, element.getLkey());
      nextElement += Abi.SGE.bytes();
    }
    return first;
  }

  boolean isValid() {
    return qp.isOpen();
  }

  void post() throws IOException {
    if (!isValid()) {
      throw new IOException("the queue pair has been destroyed");
    }
    try {
      int error = Native.operate(function, qp.pointer, memory.address(), refused);
      if (error != 0) {
        throw c.failure(name, Math.abs(error));
      }
    } finally {
      Reference.reachabilityFence(this);
    }
  }
}
