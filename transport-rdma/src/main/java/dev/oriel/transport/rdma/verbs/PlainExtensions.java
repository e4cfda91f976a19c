package dev.oriel.transport.rdma.verbs;

import com.ibm.disni.verbs.IbvCQ;
import com.ibm.disni.verbs.IbvQP;
import com.ibm.disni.verbs.RdmaCmId;
import com.ibm.disni.verbs.RdmaEventChannel;
import java.io.IOException;

/** Makes do with DiSNI's API alone: cautious sizes, and sleeps so short that none needs waking. */
final class PlainExtensions implements Extensions {
  private static final int SLEEP_MILLIS = 2;

  @Override
  public Limits limits(RdmaCmId bound) {
    return new Limits(256, 128, 16_383, 1, 1 << 20, 1 << 30);
  }

  /** DiSNI cannot modify a queue pair, so access stays as rdma_cm set it: allowed. */
  @Override
  public void allowRemoteAccess(IbvQP qp, boolean allowed) {}

  @Override
  public Sleeper sleeper(RdmaEventChannel connections, IbvCQ completions) {
    return new Sleeper() {
      @Override
      public boolean sleep(int millis) throws IOException {
        if (completions.getChannel().getCqEvent(completions, Math.min(millis, SLEEP_MILLIS))) {
          completions.ackEvents(1);
        }
        return true;
      }

      @Override
      public void wake() {}

      @Override
      public void close() {}
    };
  }
}
