package dev.oriel.progress;

import dev.oriel.wire.Control;
import dev.oriel.wire.Fault;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/**
 * A window, a communicator or the job, as frames and events reach it under the engine lock. The
 * first three methods are those of {@link Inbox.Handler}, for a frame from a peer.
 */
public interface ContextHandler {
  default boolean onFrame(int peer, long head, long offset, MemorySegment body, long at) {
    return true;
  }

  default @Nullable MemorySegment landing(int peer, long head, long offset) {
    return null;
  }

  default void landed(int peer, long head, int bytes) {}

  /** As {@link #onFrame}, for a control frame and the message in it. */
  default boolean onControl(int peer, Control control, long head, MemorySegment body, long at) {
    return true;
  }

  default void onLinked(int peer) {}

  /** Learns of a peer that has been cut off, and so can change nothing more over a link. */
  default void onPeerFailed(int peer, Fault fault) {}

  /** Learns that another rank has closed its cluster. Its last frames may still be on their way. */
  default void onPeerLeft(int peer) {}

  /** Returns whether a peer can store into this context's memory without a link. */
  default boolean isMappedBy(int peer) {
    return false;
  }

  /** Sees to it that no thread can store into other ranks' memory, and then runs an action. */
  default void unmapOthers(Runnable then) {
    then.run();
  }

  /** Learns that calls must come to the engine, which is on hold. */
  default void onHold() {}

  /** Learns that the program has closed its cluster. */
  default void onLeaving() {}

  /** Fails the context as a whole: its calls throw, those that are waiting too. */
  default void onStopped(Fault fault) {}
}
