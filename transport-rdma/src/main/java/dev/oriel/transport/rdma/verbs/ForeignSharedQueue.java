package dev.oriel.transport.rdma.verbs;

import dev.oriel.transport.rdma.verbs.Handles.Context;
import dev.oriel.transport.rdma.verbs.Handles.Domain;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.ref.Reference;

/** A shared receive queue, with a kept call of {@code ibv_post_srq_recv}. */
final class ForeignSharedQueue implements Extensions.SharedQueue {
  private final Native c;
  private final long pointer;
  private final MemorySegment function;
  private final Arena arena = Arena.ofAuto();
  private final long request = Native.allocate(arena, Abi.RECV);
  private final long element = Native.allocate(arena, Abi.SGE);
  private final long refused = arena.allocate(Long.BYTES, Long.BYTES).address();

  ForeignSharedQueue(Native c, Domain domain, int receives) throws IOException {
    this.c = c;
    long init = Native.allocate(arena, Abi.SRQ_INIT);
    Abi.SRQ_INIT_MAX_WR.set(init, receives);
    Abi.SRQ_INIT_MAX_SGE.set(init, 1);
    pointer = c.create("ibv_create_srq", domain.pointer, init);
    function = ((Context) domain.getContext()).operation(Abi.CONTEXT_POST_SRQ_RECV);
    Abi.RECV_SG_LIST.set(request, element);
    Abi.RECV_NUM_SGE.set(request, 1);
  }

  @Override
  public long handle() {
    return pointer;
  }

  @Override
  public void post(long id, long address, int length, int key) throws IOException {
    Abi.RECV_WR_ID.set(request, id);
    Abi.SGE_ADDR.set(element, address);
    Abi.SGE_LENGTH.set(element, length);
    Abi.SGE_LKEY.set(element, key);
    try {
      int error = Native.operate(function, pointer, request, refused);
      if (error != 0) {
        throw c.failure("ibv_post_srq_recv", Math.abs(error));
      }
    } finally {
      Reference.reachabilityFence(arena);
    }
  }

  @Override
  public void close() throws IOException {
    c.check("ibv_destroy_srq", pointer);
  }
}
