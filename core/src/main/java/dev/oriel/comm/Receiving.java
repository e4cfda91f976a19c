package dev.oriel.comm;

import dev.oriel.ErrorClass;
import dev.oriel.Status;
import dev.oriel.jit.Outlined;
import dev.oriel.layout.Copies;
import dev.oriel.message.Envelope;
import dev.oriel.message.Receive;
import dev.oriel.plan.CollectiveCall;
import dev.oriel.plan.ScratchBuffer;
import dev.oriel.progress.Engine;
import dev.oriel.support.Checks;
import dev.oriel.wire.Fault;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/** A receive. One that has succeeded can {@link #begin} again. */
final class Receiving extends MessageWork {
  private final Engine engine;
  private final Sources sources;
  private final Receive receive = new Receive();

  private int source;
  private MemorySegment buffer = MemorySegment.NULL;

  /** Takes the message for a buffer that is confined to its thread. */
  private ScratchBuffer standIn = ScratchBuffer.NONE;

  private @Nullable Runnable listener;

  /** Remembered, because another receive may report the same crash before this one finishes. */
  private @Nullable Fault obstacle;

  private boolean ended;
  private boolean cancelled;

  Receiving(Engine engine, Channel channel, Sources sources) {
    super(channel);
    this.engine = engine;
    this.sources = sources;
  }

  /** Receives the message that a matched probe has {@code taken}, or else one that matches. */
  void begin(int from, int tag, MemorySegment into, ScratchBuffer room, @Nullable Envelope taken) {
    source = from;
    buffer = into;
    standIn = room;
    obstacle = null;
    ended = false;
    receive.expect(
        sources.worldRank(from), tag, isConfined() ? room.memory() : into, 0, into.byteSize());
    if (taken == null) {
      sources.watch(from);
      channel.messenger.post(channel.queues, receive);
    } else {
      channel.messenger.deliver(taken, receive);
    }
  }

  @Override
  @Outlined
  public boolean isMet(long ticket) {
    if (receive.isDone() || cancelled) {
      return true;
    } else if (channel.messenger.isShut()) {
      obstacle = Fault.CLOSED;
    } else if (receive.isMatched()) {
      obstacle = channel.membership.failure(receive.sender());
    } else if (obstacle == null) {
      obstacle = sources.hopeless(source);
    }
    return obstacle != null;
  }

  @Override
  boolean takeBack(RuntimeException cause) {
    if (!receive.isMatched()) {
      return true;
    }
    awaitAgent(this);
    return false;
  }

  @Override
  public boolean cancel() {
    if (!ended && !receive.isMatched()) {
      cancelled = true;
      abandon();
      if (listener != null) {
        listener.run();
      }
    }
    return cancelled;
  }

  @Override
  public @Nullable Status finish() {
    try {
      if (cancelled) {
        return null;
      } else if (!receive.isDone()) {
        sources.reportHopeless(source);
        throw Checks.given(obstacle, ErrorClass.OTHER, "cause").exception();
      }
      Fault.throwIfAny(receive.lostBuffer() ? BUFFER_CLOSED : null);
      Checks.buffer(buffer, "buffer", true);
      if (isConfined()) {
        store(standIn.memory(), Math.min(receive.length(), buffer.byteSize()));
      }
      Checks.fits(receive.length(), buffer.byteSize());
      return sources.status(source, receive.sender(), receive.tag(), receive.length());
    } finally {
      abandon();
    }
  }

  /** The message is in, and the buffer is this thread's alone, so a long copy needs no lock. */
  private void store(MemorySegment message, long bytes) {
    if (bytes <= CollectiveCall.MAX_LOCKED_BYTES) {
      Copies.copy(message, 0, buffer, 0, bytes);
    } else {
      engine.unlocked(() -> Copies.copy(message, 0, buffer, 0, bytes));
    }
  }

  @Override
  public int awaitedPeer(long ticket) {
    return sources.worldRank(source);
  }

  @Override
  public String describe(long ticket) {
    return Sources.messageFrom(source);
  }

  @Override
  public void onProgress(Runnable newListener) {
    listener = newListener;
    receive.onProgress(newListener);
  }

  @Override
  public boolean isConfined() {
    return standIn.memory().byteSize() > 0;
  }

  @Override
  public void abandon() {
    if (!ended) {
      ended = true;
      channel.messenger.cancel(channel.queues, receive);
      buffer = MemorySegment.NULL;
      standIn.close();
    }
  }
}
