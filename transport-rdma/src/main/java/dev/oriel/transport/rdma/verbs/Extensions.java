package dev.oriel.transport.rdma.verbs;

import com.ibm.disni.verbs.IbvCQ;
import com.ibm.disni.verbs.IbvQP;
import com.ibm.disni.verbs.RdmaCmId;
import com.ibm.disni.verbs.RdmaEventChannel;
import java.io.IOException;

/** What the transport would like of a provider, and DiSNI's API lacks. */
public interface Extensions {
  /**
   * What a device and its port allow.
   *
   * @param reads how many READs a queue pair may have outstanding
   */
  record Limits(
      int queuePairs,
      int requests,
      int completions,
      int reads,
      long messageBytes,
      long regionBytes) {}

  /** Lets one thread sleep until something happens. */
  interface Sleeper {
    /**
     * Sleeps until the armed queue has a completion, a connection has an event, or {@link #wake}.
     *
     * @return whether a connection may have an event
     */
    boolean sleep(int millis) throws IOException;

    /** Ends the current or the next sleep. */
    void wake();

    /** Releases what it holds. No call may follow. */
    void close();
  }

  /** Returns the limits of the port that an id is bound to, or throws if the port is down. */
  Limits limits(RdmaCmId bound) throws IOException;

  /** Sets whether the other end of a connected queue pair may WRITE and READ, if it can be set. */
  void allowRemoteAccess(IbvQP qp, boolean allowed) throws IOException;

  /** Returns a way to wait for both kinds of event. */
  Sleeper sleeper(RdmaEventChannel connections, IbvCQ completions) throws IOException;
}
