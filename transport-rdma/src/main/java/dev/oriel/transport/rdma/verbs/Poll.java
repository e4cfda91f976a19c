package dev.oriel.transport.rdma.verbs;

import com.ibm.disni.verbs.IbvWC;
import com.ibm.disni.verbs.SVCPollCq;
import dev.oriel.transport.rdma.verbs.Handles.CompletionQueue;
import dev.oriel.transport.rdma.verbs.Handles.Context;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;

/** A kept call of {@code ibv_poll_cq}. */
final class Poll extends SVCPollCq {
  private final CompletionQueue queue;
  private final MemorySegment function;
  private final MemorySegment entries;
  private final IbvWC[] results;
  private final int count;
  private int polled;

  Poll(CompletionQueue queue, IbvWC[] results, int count) {
    this.queue = queue;
    this.results = results;
    this.count = Math.min(count, results.length);
    function = ((Context) queue.getContext()).operation(Abi.CONTEXT_POLL_CQ);
    entries = Arena.ofAuto().allocate((long) this.count * Abi.WC.bytes(), Long.BYTES);
  }

  @Override
  public SVCPollCq execute() throws IOException {
    int found = isValid() ? Native.operate(function, queue.pointer, count, entries.address()) : -1;
    if (found < 0) {
      throw new IOException("ibv_poll_cq failed");
    }
    for (int i = 0; i < found; i++) {
      long at = entries.address() + (long) i * Abi.WC.bytes();
      IbvWC result = results[i];
      result.setWr_id(Abi.WC_WR_ID.get(at));
      result.setStatus(Abi.WC_STATUS.getInt(at));
      result.setOpcode(Abi.WC_OPCODE.getInt(at));
      result.setVendor_err(Abi.WC_VENDOR_ERR.getInt(at));
      result.setByte_len(Abi.WC_BYTE_LEN.getInt(at));
      result.setQp_num(Abi.WC_QP_NUM.getInt(at));
    }
    polled = found;
    return this;
  }

  @Override
  public int getPolls() {
    return polled;
  }

  @Override
  public boolean isValid() {
    return queue.isOpen();
  }

  @Override
  public SVCPollCq free() {
    return this;
  }
}
