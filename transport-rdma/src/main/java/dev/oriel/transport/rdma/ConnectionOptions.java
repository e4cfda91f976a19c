package dev.oriel.transport.rdma;

import com.ibm.disni.verbs.RdmaCmId;
import com.ibm.disni.verbs.RdmaConnParam;
import dev.oriel.spi.Host;
import dev.oriel.transport.rdma.verbs.Extensions;
import java.io.IOException;
import java.time.Duration;

/**
 * What a rank's settings mean for its connections.
 *
 * @param trafficClass the setting, or -1 to leave it to the system
 * @param ackTimeout the power of two by which 4.096 us is multiplied before a packet is sent again
 * @param connectNanos how long connecting may take, which leaves time to turn to TCP
 */
record ConnectionOptions(int trafficClass, int ackTimeout, long connectNanos) {
  private static final byte RETRIES = 7;

  /** Means for ever: only the failure timeout decides when a rank has been away too long. */
  private static final byte NOT_READY_RETRIES = 7;

  private static final long ACK_UNIT_NANOS = 4096;
  private static final int MIN_ACK_TIMEOUT = 14;
  private static final int MAX_ACK_TIMEOUT = 31;
  private static final Duration MAX_CONNECT = Duration.ofSeconds(15);

  static ConnectionOptions of(Host host) {
    long failureNanos = host.failureTimeout().toNanos();
    int ackTimeout = MIN_ACK_TIMEOUT;
    // The last try must come after the longest outage that is no failure.
    while (ackTimeout < MAX_ACK_TIMEOUT
        && RETRIES * (ACK_UNIT_NANOS << ackTimeout) < failureNanos) {
      ackTimeout++;
    }
    String trafficClass = host.setting("ORIEL_RDMA_TRAFFIC_CLASS");
    return new ConnectionOptions(
        trafficClass == null || trafficClass.isBlank()
            ? -1
            : Integer.parseInt(trafficClass.strip()),
        ackTimeout,
        Math.min(MAX_CONNECT.toNanos(), failureNanos / 2));
  }

  void setTrafficClass(Extensions extensions, RdmaCmId id) throws IOException {
    if (trafficClass >= 0) {
      extensions.setTrafficClass(id, trafficClass);
    }
  }

  /** Comes after the route, whose lifetime RoCE would otherwise take from the timeout. */
  RdmaConnParam prepare(Extensions extensions, RdmaCmId id) throws IOException {
    extensions.setAckTimeout(id, ackTimeout);
    var parameters = new RdmaConnParam();
    parameters.setRetry_count(RETRIES);
    parameters.setRnr_retry_count(NOT_READY_RETRIES);
    return parameters;
  }
}
