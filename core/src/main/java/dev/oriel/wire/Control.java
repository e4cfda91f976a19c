package dev.oriel.wire;

import dev.oriel.Info;
import dev.oriel.wire.Handshake.Seat;
import java.net.InetSocketAddress;
import java.util.BitSet;
import java.util.List;

/** A message of control.proto, which documents each. */
public sealed interface Control {
  /** The messages with nothing variable in them. All that a lock epoch needs are among them. */
  enum Simple implements Control {
    LOCK_SHARED,
    LOCK_EXCLUSIVE,
    LOCK_RECOVERY,
    GRANT,
    UNLOCK,
    UNLOCK_REPAIRED,
    FLUSH,
    ACK,
    POST,
    COMPLETE,
    CANCEL,
    NUDGE,
    HEARTBEAT,
    LEAVING,
    ENDED,
    INQUIRE,
    BEGIN_WRITE,
    END_WRITE,
    POISON,
    CHANGED,
    GOODBYE;

    public boolean isLock() {
      return compareTo(LOCK_RECOVERY) <= 0;
    }

    public boolean isUnlock() {
      return this == UNLOCK || this == UNLOCK_REPAIRED;
    }
  }

  /** Those that go with tagged messages and collectives. */
  sealed interface AboutMessages extends Control {}

  /** The message {@code Error}. */
  record Refused(Fault fault, boolean answers) implements Control {}

  record Precheck(long offset, int layoutSlot, long length, long blockBytes) implements Control {}

  record Withdraw(int id) implements AboutMessages {}

  record Withdrawn(int id, boolean refused) implements AboutMessages {}

  record Awaiting(long call, long size, int replyTo) implements AboutMessages {}

  record Differs(long awaited, long made, long size) implements AboutMessages {}

  record Abandon(long sequence, Fault fault) implements AboutMessages {}

  record Departed(Scope scope, int round, int replyTo) implements Control {}

  enum Scope {
    ROUND,
    SENDER,
    EVERYBODY
  }

  record Failed(int rank, String reason, boolean hadLeft) implements Control {}

  record Left(BitSet worldRanks, int generation) implements Control {}

  record Joined(Seat seat, boolean settled) implements Control {}

  record Roll(
      boolean asks,
      long stamp,
      List<Opinion> opinions,
      long outnumberedNanos,
      String reason,
      boolean stalled)
      implements Control {}

  record Opinion(int peer, Verdict verdict, boolean shunned, long silentNanos) {}

  enum Verdict {
    HEARD,
    SILENT,
    LOST,
    STOPPED
  }

  record Dispute(int loser, int winner, String reason) implements Control {}

  /** Those that name a communicator, but travel in the job's context. */
  sealed interface AboutTeam extends Control {
    int context();

    int replyTo();
  }

  record Ballot(int context, int replyTo, long sequence, Stage stage, Vote vote)
      implements AboutTeam {}

  enum Stage {
    POLL,
    VOTE,
    DECISION,
    ABSENT
  }

  record Revoke(int context, int replyTo) implements AboutTeam {}

  /** Those that go with handles and clients. */
  sealed interface AboutGuests extends Control {}

  record Attach(int context, boolean readOnly) implements AboutGuests {}

  record Evicted(Fault fault) implements AboutGuests {}

  record Lookup(String name, int firstPart) implements AboutGuests {}

  record Listing(
      int partCount,
      int ownContext,
      long ownToken,
      boolean dynamic,
      boolean readOnly,
      Info info,
      List<Place> places)
      implements AboutGuests {}

  record Place(
      InetSocketAddress address, long token, int context, long bytes, int unit, String absence) {}

  record Report(String text) implements Control {}

  record Abort(int status) implements Control {}

  record KeyRequest(long offset) implements Control {}

  record Key(
      long start,
      long length,
      long address,
      int key,
      long markAddress,
      int markKey,
      boolean answers)
      implements Control {
    public boolean isGranted() {
      return address != 0;
    }
  }

  record Recall(long start) implements Control {}

  record Surrender(long start) implements Control {}
}
