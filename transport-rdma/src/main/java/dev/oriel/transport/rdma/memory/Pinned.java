package dev.oriel.transport.rdma.memory;

import com.ibm.disni.verbs.IbvMr;
import com.ibm.disni.verbs.IbvPd;
import com.ibm.disni.verbs.IbvSge;
import com.ibm.disni.verbs.SVCRegMr;
import dev.oriel.transport.rdma.verbs.Calls;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.util.LinkedList;
import java.util.List;

/** Memory that is registered with the adapter. Its user keeps it reachable until it is closed. */
public final class Pinned {
  private final IbvMr region;

  Pinned(IbvPd domain, MemorySegment memory, int access) throws IOException {
    SVCRegMr call = domain.regMr(memory.address(), Math.toIntExact(memory.byteSize()), access);
    try {
      region = Calls.made(call.execute().getMr(), "memory region");
    } finally {
      call.free();
    }
  }

  /** Returns new native memory, which the collector frees. */
  public static MemorySegment allocate(int bytes) throws IOException {
    try {
      return MemorySegment.ofBuffer(ByteBuffer.allocateDirect(bytes));
    } catch (OutOfMemoryError e) {
      throw new IOException("there is no memory for RDMA buffers: " + e.getMessage(), e);
    }
  }

  /** Returns a scatter list of one element. */
  @SuppressWarnings({"JdkObsolete", "NonApiType"}) // DiSNI asks for this type.
  public static LinkedList<IbvSge> list(long address, int length, int key) {
    var element = new IbvSge();
    element.setAddr(address);
    element.setLength(length);
    element.setLkey(key);
    return new LinkedList<>(List.of(element));
  }

  public int localKey() {
    return region.getLkey();
  }

  public int remoteKey() {
    return region.getRkey();
  }

  public void close() {
    if (region.isOpen()) {
      Calls.release(() -> region.deregMr().execute().free());
    }
  }
}
