package dev.oriel.comm;

import static dev.oriel.Communicator.PROC_NULL;
import static dev.oriel.Messages.ANY_SOURCE;
import static dev.oriel.Messages.ANY_TAG;
import static java.util.Objects.requireNonNull;

import dev.oriel.ErrorClass;
import dev.oriel.RmaException;
import dev.oriel.Status;
import dev.oriel.message.Envelope;
import dev.oriel.message.MatchQueues;
import dev.oriel.message.Messenger;
import dev.oriel.plan.ScratchBuffer;
import dev.oriel.progress.Engine;
import dev.oriel.progress.TimeLimit;
import dev.oriel.request.Work;
import dev.oriel.support.Checks;
import dev.oriel.wire.Fault;
import dev.oriel.wire.Team;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/** One communicator's sends, receives and probes. */
public final class MessageCalls {
  static final Status FROM_NOBODY = new Status(PROC_NULL, ANY_TAG, 0);

  private static final Work SENT = new Settled(null);
  private static final Work NOTHING_RECEIVED = new Settled(FROM_NOBODY);

  /** What a probe has found. */
  public static final class Probed {
    public final Status status;

    /** The message, if the probe took it out of matching and no receive has had it yet. */
    private @Nullable Envelope taken;

    private Probed(Status status, @Nullable Envelope taken) {
      this.status = status;
      this.taken = taken;
    }
  }

  private final Engine engine;
  private final Messenger messenger;
  private final Channel channel;
  private final Team team;
  private final TimeLimit timeLimit;
  private final MatchQueues queues;
  private final Sources sources;

  /** The last blocking receive that succeeded, for the next one to use. */
  private final RecentArray sent = new RecentArray("data", false);

  private final RecentArray received = new RecentArray("buffer", true);
  private @Nullable Receiving spare;

  public MessageCalls(Engine engine, Channel channel) {
    this.engine = engine;
    messenger = channel.messenger;
    this.channel = channel;
    team = channel.team;
    timeLimit = channel.timeLimit;
    queues = channel.queues;
    sources = new Sources(channel);
  }

  public void send(int destination, int tag, Object data, boolean synchronous) {
    if (startSend(destination, tag, data, synchronous) instanceof Sending sending) {
      engine.lock();
      try {
        sending.complete();
      } finally {
        engine.unlock();
      }
    }
  }

  public Work startSend(int destination, int tag, Object data, boolean synchronous) {
    checkEnvelope(destination, tag, false);
    if (destination == PROC_NULL) {
      return SENT;
    }
    MemorySegment bytes = sent.of(data);
    engine.lock();
    try {
      timeLimit.awaitGrants(null);
      Fault.throwIfAny(channel.absence(destination));
      Work work =
          !synchronous
                  && messenger.trySend(
                      team.worldRank(destination), team.context(destination), tag, bytes)
              ? SENT
              : offer(destination, tag, bytes, synchronous);
      channel.links.flush();
      return work;
    } finally {
      engine.unlock();
    }
  }

  private Sending offer(int destination, int tag, MemorySegment data, boolean synchronous) {
    if (!Checks.isConfined(data)) {
      return new Sending(channel, destination, tag, data, ScratchBuffer.NONE, synchronous);
    }
    ScratchBuffer standIn;
    MemorySegment copy;
    // The copy may be long, and must not hold up the agent.
    engine.unlock();
    try {
      standIn = ScratchBuffer.of(data.byteSize());
      copy = standIn.memory().asSlice(0, data.byteSize()).copyFrom(data);
    } finally {
      engine.lock();
    }
    return new Sending(channel, destination, tag, copy, standIn, synchronous);
  }

  /** Receives a message that matches, or the one that a matched probe has found. */
  public Status receive(int source, int tag, Object buffer, @Nullable Probed probed) {
    checkEnvelope(source, tag, true);
    if (source == PROC_NULL) {
      return FROM_NOBODY;
    }
    MemorySegment into = received.of(buffer);
    ScratchBuffer standIn = standIn(into);
    engine.lock();
    try {
      Receiving receiving = begin(source, tag, into, standIn, probed);
      Status status = requireNonNull(receiving.complete());
      spare = receiving;
      return status;
    } finally {
      engine.unlock();
    }
  }

  public Work startReceive(int source, int tag, Object buffer, @Nullable Probed probed) {
    checkEnvelope(source, tag, true);
    if (source == PROC_NULL) {
      return NOTHING_RECEIVED;
    }
    MemorySegment into = received.of(buffer);
    ScratchBuffer standIn = standIn(into);
    engine.lock();
    try {
      Receiving receiving = begin(source, tag, into, standIn, probed);
      channel.links.flush();
      return receiving;
    } finally {
      engine.unlock();
    }
  }

  private static ScratchBuffer standIn(MemorySegment buffer) {
    return Checks.isConfined(buffer) ? ScratchBuffer.of(buffer.byteSize()) : ScratchBuffer.NONE;
  }

  private Receiving begin(
      int source, int tag, MemorySegment into, ScratchBuffer standIn, @Nullable Probed probed) {
    Envelope taken;
    try {
      timeLimit.awaitGrants(null);
      Fault.throwIfAny(channel.failure());
      taken = probed == null ? null : take(probed);
    } catch (RmaException e) {
      standIn.close();
      throw e;
    }
    Receiving receiving = spare != null ? spare : new Receiving(engine, channel, sources);
    spare = null;
    receiving.begin(source, tag, into, standIn, taken);
    return receiving;
  }

  private static Envelope take(Probed probed) {
    Envelope taken = probed.taken;
    if (taken == null) {
      throw new RmaException(ErrorClass.REQUEST, "the message has been received already");
    }
    probed.taken = null;
    return taken;
  }

  /**
   * Returns null if nothing has come and it does not wait. If it {@code takes}, no other call can
   * match.
   */
  public @Nullable Probed probe(int source, int tag, boolean waits, boolean takes) {
    checkEnvelope(source, tag, true);
    if (source == PROC_NULL) {
      return new Probed(FROM_NOBODY, null);
    }
    int from = sources.worldRank(source);
    engine.lock();
    int misses = queues.peek(from, tag) == null ? 1 : 0;
    try {
      messenger.countAwaited(from, tag, misses);
      sources.watch(source);
      if (waits) {
        timeLimit.awaitGrants(null);
        timeLimit.await(
            from,
            () -> queues.peek(from, tag) != null || sources.hopeless(source) != null,
            () -> Sources.messageFrom(source));
      } else {
        timeLimit.poll();
      }
      Fault.throwIfAny(channel.failure());
      Envelope envelope = queues.peek(from, tag);
      if (envelope == null) {
        Fault.throwIfAny(waits || channel.crash(0) != null ? sources.reportHopeless(source) : null);
        return null;
      }
      envelope.promise();
      if (takes) {
        queues.remove(envelope);
      }
      return new Probed(
          sources.status(source, envelope.source, envelope.tag, envelope.length),
          takes ? envelope : null);
    } finally {
      messenger.countAwaited(from, tag, -misses);
      engine.unlock();
    }
  }

  private void checkEnvelope(int rank, int tag, boolean wildcards) {
    if ((rank < 0 || rank >= team.size())
        && rank != PROC_NULL
        && !(wildcards && rank == ANY_SOURCE)) {
      throw Checks.badRank(ErrorClass.RANK, rank, team.size());
    } else if (tag < 0 && !(wildcards && tag == ANY_TAG)) {
      throw new RmaException(ErrorClass.TAG, "the tag " + tag + " is negative");
    }
  }

  private record Settled(@Nullable Status finish) implements Work {
    @Override
    public boolean isMet(long ticket) {
      return true;
    }

    @Override
    public boolean cancel() {
      return false;
    }
  }
}
