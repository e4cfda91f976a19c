package dev.oriel.comm;

import dev.oriel.ErrorClass;
import dev.oriel.RmaException;
import dev.oriel.Status;
import dev.oriel.jit.Outlined;
import dev.oriel.message.Send;
import dev.oriel.message.Send.State;
import dev.oriel.plan.ScratchBuffer;
import dev.oriel.progress.TimeLimit;
import dev.oriel.wire.Fault;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/** A send that could not go at once. */
final class Sending extends MessageWork {
  private final Send send;
  private final int destination;
  private final MemorySegment data;
  private final ScratchBuffer standIn;
  private final boolean synchronous;

  /** Whether the data is the caller's again, and whether the message goes on without it. */
  private boolean ended;

  private boolean copied;

  /** Offers the data, which lies in the stand-in if there is one. */
  Sending(
      Channel channel,
      int destination,
      int tag,
      MemorySegment data,
      ScratchBuffer standIn,
      boolean synchronous) {
    super(channel);
    this.destination = destination;
    this.data = data;
    this.standIn = standIn;
    this.synchronous = synchronous;
    send =
        channel.messenger.offer(
            channel.team.worldRank(destination),
            channel.team.context(destination),
            tag,
            data,
            synchronous);
  }

  @Override
  @Outlined
  public boolean isMet(long ticket) {
    return copied || send.isDone() || obstacle() != null;
  }

  @Override
  boolean takeBack(RuntimeException cause) {
    channel.messenger.withdraw(send);
    awaitAgent(_ -> send.state() != State.OFFERED || isMet(0));
    if (send.state() == State.WITHDRAWN) {
      return true;
    } else if (send.state() == State.PROMISED) {
      try {
        send.continueFrom(Arena.ofAuto().allocate(data.byteSize()).copyFrom(data));
        copied = true;
      } catch (OutOfMemoryError | IllegalStateException _) {
        // Then only the receive can end this call.
      }
    }
    if (copied && synchronous && cause instanceof RmaException cut) {
      throw TimeLimit.inDoubt(cut, "a probe has reported the message, so it can still be received");
    }
    awaitAgent(this);
    return false;
  }

  @Override
  public @Nullable Status finish() {
    abandon();
    if (!copied) {
      Fault.throwIfAny(!send.isDone() ? obstacle() : send.lostBuffer() ? BUFFER_CLOSED : null);
    }
    if (synchronous && send.wasDropped()) {
      throw new RmaException(
          ErrorClass.COMM,
          "rank " + destination + " closed the communicator, and never received the message");
    }
    return null;
  }

  @Override
  public boolean cancel() {
    return false;
  }

  @Override
  public int awaitedPeer(long ticket) {
    return channel.team.worldRank(destination);
  }

  @Override
  public String describe(long ticket) {
    return "rank " + destination + " to receive a message";
  }

  @Override
  public void onProgress(Runnable listener) {
    send.onProgress(listener);
  }

  @Override
  public void abandon() {
    if (!ended) {
      ended = true;
      if (!copied) {
        channel.messenger.cancel(send);
      }
      standIn.close();
    }
  }

  private @Nullable Fault obstacle() {
    Fault fault =
        send.state() == State.ACCEPTED
            ? channel.membership.failure(awaitedPeer(0))
            : channel.absence(destination);
    // The receiver may have left only because this rank did.
    return fault != null && channel.messenger.isShut() ? Fault.CLOSED : fault;
  }
}
