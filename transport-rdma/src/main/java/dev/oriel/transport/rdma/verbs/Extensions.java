package dev.oriel.transport.rdma.verbs;

import com.ibm.disni.verbs.IbvCQ;
import com.ibm.disni.verbs.IbvPd;
import com.ibm.disni.verbs.IbvQP;
import com.ibm.disni.verbs.RdmaCmEvent;
import com.ibm.disni.verbs.RdmaCmId;
import com.ibm.disni.verbs.RdmaConnParam;
import com.ibm.disni.verbs.RdmaEventChannel;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** What the transport would like of a provider, and DiSNI's API lacks. */
public interface Extensions {
  /**
   * What a device and its port allow.
   *
   * @param reads how many READs a queue pair may have outstanding
   * @param sharedReceives the depth of a shared receive queue, or 0 if there are none
   * @param megabits the port's speed, or 0 if that is unknown
   */
  record Limits(
      int queuePairs,
      int requests,
      int completions,
      int reads,
      int sharedReceives,
      long messageBytes,
      long regionBytes,
      int megabits,
      boolean iwarp) {}

  /**
   * An asynchronous event that concerns one sleeper's queues or port.
   *
   * @param name as in {@code ibv_event_type}
   * @param queuePair the number of the queue pair that has failed, if one has
   */
  record Event(Kind kind, String name, int queuePair) {
    /** What has happened. */
    public enum Kind {
      PORT_DOWN,
      PORT_UP,
      QUEUE_PAIR_FAILED,
      DEVICE_FAILED
    }
  }

  /** A shared receive queue. */
  interface SharedQueue {
    /** Returns what a queue pair's attributes name it by. */
    long handle();

    /** Posts a receive of one element. */
    void post(long id, long address, int length, int key) throws IOException;

    /** Destroys it, after its queue pairs. */
    void close() throws IOException;
  }

  /** Lets one thread sleep until something happens. */
  interface Sleeper {
    /**
     * Sleeps until the armed queue has a completion, there is an event, or {@link #wake}.
     *
     * @return whether a connection or the device may have an event
     */
    boolean sleep(int millis) throws IOException;

    /** Returns the device's next event, if there is one. */
    @Nullable Event nextEvent();

    /** Ends the current or the next sleep. */
    void wake();

    /** Releases what it holds. No call may follow. */
    void close();
  }

  /** Returns a new channel, or null if none can be made. */
  default @Nullable RdmaEventChannel eventChannel() throws IOException {
    return RdmaEventChannel.createEventChannel();
  }

  /** Returns the limits of the port that an id is bound to, or throws if the port is down. */
  Limits limits(RdmaCmId bound) throws IOException;

  /** Creates a shared receive queue, where the limits allow one. */
  SharedQueue sharedQueue(IbvPd domain, int receives) throws IOException;

  /** Sets the traffic class of an id that does not listen or have a route yet. */
  void setTrafficClass(RdmaCmId id, int trafficClass) throws IOException;

  /** Has an id's queue pair send again after 4.096 us times 2 to this power, if that can be set. */
  void setAckTimeout(RdmaCmId id, int exponent);

  /** Connects, with a token as the request's private data if the provider can send any. */
  void connect(RdmaCmId id, RdmaConnParam parameters, byte[] token) throws IOException;

  /** Returns a request's private data, which may be padded, or null if it cannot be read. */
  byte @Nullable [] privateData(RdmaCmEvent request);

  /** Sets whether the other end of a connected queue pair may WRITE and READ, if it can be set. */
  void allowRemoteAccess(IbvQP qp, boolean allowed) throws IOException;

  /** Has a sender that finds no receive try again within a millisecond, and not after 655. */
  void shortenNotReadyPause(IbvQP qp);

  /** Returns a way to wait for every kind of event, at the port that an id is bound to. */
  Sleeper sleeper(RdmaCmId bound, IbvCQ completions) throws IOException;
}
