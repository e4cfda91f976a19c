package dev.oriel.transport.rdma.verbs;

import com.ibm.disni.verbs.IbvCQ;
import com.ibm.disni.verbs.IbvPd;
import com.ibm.disni.verbs.IbvQP;
import com.ibm.disni.verbs.RdmaCmEvent;
import com.ibm.disni.verbs.RdmaCmId;
import com.ibm.disni.verbs.RdmaConnParam;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Makes do with DiSNI's API alone: cautious sizes, and sleeps so short that none needs waking. */
final class PlainExtensions implements Extensions {
  private static final int SLEEP_MILLIS = 2;

  /** What suits iWARP suits every device. */
  @Override
  public Limits limits(RdmaCmId bound) {
    return new Limits(256, 128, 16_383, 1, 0, 1 << 20, 1 << 30, 0, true);
  }

  @Override
  public SharedQueue sharedQueue(IbvPd domain, int receives) throws IOException {
    throw new IOException("libdisni has no shared receive queues");
  }

  @Override
  public void setTrafficClass(RdmaCmId id, int trafficClass) throws IOException {
    throw new IOException("libdisni cannot set ORIEL_RDMA_TRAFFIC_CLASS");
  }

  @Override
  public void setAckTimeout(RdmaCmId id, int exponent) {}

  @Override
  public void connect(RdmaCmId id, RdmaConnParam parameters, byte[] token) throws IOException {
    id.connect(parameters);
  }

  @Override
  public byte @Nullable [] privateData(RdmaCmEvent request) {
    return null;
  }

  /** DiSNI cannot modify a queue pair, so access stays as rdma_cm set it: allowed. */
  @Override
  public void allowRemoteAccess(IbvQP qp, boolean allowed) {}

  @Override
  public void shortenNotReadyPause(IbvQP qp) {}

  @Override
  public Sleeper sleeper(RdmaCmId bound, IbvCQ completions) {
    return new Sleeper() {
      @Override
      public boolean sleep(int millis) throws IOException {
        if (completions.getChannel().getCqEvent(completions, Math.min(millis, SLEEP_MILLIS))) {
          completions.ackEvents(1);
        }
        return true;
      }

      @Override
      public @Nullable Event nextEvent() {
        return null;
      }

      @Override
      public void wake() {}

      @Override
      public void close() {}
    };
  }
}
