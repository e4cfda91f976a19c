package dev.oriel.transport.rdma;

import com.ibm.disni.verbs.IbvMr;
import com.ibm.disni.verbs.IbvPd;
import com.ibm.disni.verbs.IbvSge;
import com.ibm.disni.verbs.SVCRegMr;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.util.LinkedList;
import java.util.List;

/** Memory that is registered with the adapter, and stays reachable until it no longer is. */
final class Pinned {
  final MemorySegment memory;
  final IbvMr region;

  Pinned(IbvPd domain, MemorySegment memory, int access) throws IOException {
    this.memory = memory;
    SVCRegMr call = domain.regMr(memory.address(), Math.toIntExact(memory.byteSize()), access);
    try {
      region = Device.made(call.execute().getMr(), "memory region");
    } finally {
      call.free();
    }
  }

  /** Returns new memory that no other machine can reach. */
  static Pinned allocate(IbvPd domain, int bytes) throws IOException {
    ByteBuffer buffer;
    try {
      buffer = ByteBuffer.allocateDirect(bytes);
    } catch (OutOfMemoryError e) {
      throw new IOException("there is no memory for RDMA buffers: " + e.getMessage(), e);
    }
    return new Pinned(domain, MemorySegment.ofBuffer(buffer), IbvMr.IBV_ACCESS_LOCAL_WRITE);
  }

  long address(int offset) {
    return memory.address() + offset;
  }

  /** Returns a scatter list of one element. */
  @SuppressWarnings({"JdkObsolete", "NonApiType"}) // DiSNI asks for this type.
  LinkedList<IbvSge> list(int offset, int length) {
    var element = new IbvSge();
    element.setAddr(address(offset));
    element.setLength(length);
    element.setLkey(region.getLkey());
    return new LinkedList<>(List.of(element));
  }

  void close() {
    if (region.isOpen()) {
      Device.release(() -> region.deregMr().execute().free());
    }
  }
}
