package dev.oriel.wire;

import dev.oriel.spi.DirectAccess;
import org.jspecify.annotations.Nullable;

/** The other ranks, as protocol code sees them. */
public interface Peers {
  /** Returns the outbox to a world rank, the caller's included, and opens its link if need be. */
  Outbox outbox(int worldRank);

  /** Ends the link to a rank once the current event is handled, so that one of the two must go. */
  void cutOff(int worldRank, String reason);

  /** Sends nothing more to a rank, for a cause that lies with this one, which therefore stops. */
  void resign(int worldRank, String reason);

  /** Returns the way to a world rank's memory, if its link is open and has one. */
  @Nullable DirectAccess directAccess(int worldRank);

  /** Returns whether the link to a world rank has such a way, or may have once it is open. */
  boolean mayBeDirect(int worldRank);

  /** Runs a task before the next write, and from then on while it has work. */
  void schedule(Task task);

  /** Has the agent run a task once, after some time. */
  void schedule(Task task, long delayNanos);

  /** Tells the user of something that costs speed. Only a rank's first warning is shown. */
  void warn(String message);
}
