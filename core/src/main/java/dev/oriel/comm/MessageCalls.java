package dev.oriel.comm;

import static dev.oriel.Communicator.PROC_NULL;
import static dev.oriel.Messages.ANY_SOURCE;
import static dev.oriel.Messages.ANY_TAG;

import dev.oriel.ErrorClass;
import dev.oriel.RmaException;
import dev.oriel.Status;
import dev.oriel.message.Envelope;
import dev.oriel.message.MatchQueues;
import dev.oriel.message.Messenger;
import dev.oriel.message.Receive;
import dev.oriel.message.Send;
import dev.oriel.message.Send.State;
import dev.oriel.progress.Engine;
import dev.oriel.progress.Links;
import dev.oriel.progress.TimeLimit;
import dev.oriel.request.Work;
import dev.oriel.support.Checks;
import dev.oriel.wire.Condition;
import dev.oriel.wire.Fault;
import dev.oriel.wire.Team;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One communicator's sends, receives and probes. */
public final class MessageCalls {
  private static final Status FROM_NOBODY = new Status(PROC_NULL, ANY_TAG, 0);
  private static final Fault BUFFER_CLOSED =
      new Fault(ErrorClass.BUFFER, "a buffer's arena was closed while its message was under way");

  private final Engine engine;
  private final Links links;
  private final Messenger messenger;
  private final Channel channel;
  private final Team team;
  private final TimeLimit timeLimit;
  private final MatchQueues queues;

  /**
   * A receive from any source cannot know whether the rank that it hopes for has crashed. So each
   * crash fails one such receive, and later ones wait for the survivors.
   */
  private int crashesReported;

  public MessageCalls(Engine engine, Channel channel) {
    this.engine = engine;
    links = channel.links;
    messenger = channel.messenger;
    this.channel = channel;
    team = channel.team;
    timeLimit = channel.timeLimit;
    queues = channel.queues;
  }

  public void send(int destination, int tag, MemorySegment data) {
    if (startSend(destination, tag, data) instanceof Sending sending) {
      complete(sending, () -> "rank " + destination + " to receive a message");
    }
  }

  public Work startSend(int destination, int tag, MemorySegment data) {
    checkEnvelope(destination, tag, false);
    if (destination == PROC_NULL) {
      return Work.DONE;
    }
    int worldRank = team.worldRank(destination);
    ScratchBuffer shared = ScratchBuffer.standIn(Checks.buffer(data, "data", false), true);
    Send send = null;
    engine.lock();
    try {
      timeLimit.awaitGrants(null);
      Fault.throwIfAny(channel.absence(destination));
      send = messenger.send(worldRank, team.context(destination), tag, shared.memory());
      links.flush();
      return send == null ? Work.DONE : new Sending(send, destination, shared);
    } finally {
      engine.unlock();
      if (send == null) {
        shared.close();
      }
    }
  }

  public Status receive(int source, int tag, MemorySegment buffer) {
    return startReceive(source, tag, buffer) instanceof Receiving receiving
        ? Objects.requireNonNull(complete(receiving, () -> messageFrom(source)))
        : FROM_NOBODY;
  }

  /** Waits for a message. If the wait is cut short, the message is taken back or else finished. */
  private @Nullable Status complete(Revocable message, Supplier<String> what) {
    engine.lock();
    try {
      try {
        timeLimit.await(message.awaitedPeer(0), () -> message.isMet(0), what);
      } catch (RuntimeException e) {
        if (message.revoke()) {
          throw e;
        }
      }
      return message.finish();
    } finally {
      message.abandon();
      engine.unlock();
    }
  }

  /** Waits for something that needs only another rank's agent. */
  private void awaitAgent(Condition condition) {
    TimeLimit.despiteInterrupts(() -> timeLimit.await(condition, 0));
  }

  public Work startReceive(int source, int tag, MemorySegment buffer) {
    checkEnvelope(source, tag, true);
    if (source == PROC_NULL) {
      return new Settled(FROM_NOBODY);
    }
    var receiving = new Receiving(source, tag, Checks.buffer(buffer, "buffer", true));
    engine.lock();
    try {
      timeLimit.awaitGrants(null);
      watch(source);
      messenger.post(queues, receiving.receive);
      links.flush();
      return receiving;
    } catch (RmaException e) {
      receiving.abandon();
      throw e;
    } finally {
      engine.unlock();
    }
  }

  public Optional<Status> probe(int source, int tag, boolean waits) {
    checkEnvelope(source, tag, true);
    if (source == PROC_NULL) {
      return Optional.of(FROM_NOBODY);
    }
    int from = worldRank(source);
    engine.lock();
    int misses = queues.peek(from, tag) == null ? 1 : 0;
    try {
      messenger.countAwaited(from, tag, misses);
      watch(source);
      if (waits) {
        timeLimit.awaitGrants(null);
        timeLimit.await(
            from,
            () -> queues.peek(from, tag) != null || hopeless(source) != null,
            () -> messageFrom(source));
      } else {
        timeLimit.poll();
      }
      Envelope envelope = queues.peek(from, tag);
      if (envelope != null) {
        envelope.promise();
      } else if (waits || channel.crash(0) != null) {
        Fault.throwIfAny(reportHopeless(source));
      }
      return Optional.ofNullable(envelope).map(this::status);
    } finally {
      messenger.countAwaited(from, tag, -misses);
      engine.unlock();
    }
  }

  private static String messageFrom(int source) {
    return "a message from " + (source == ANY_SOURCE ? "any rank" : "rank " + source);
  }

  /** Only a link shows that a rank has left. */
  private void watch(int source) {
    if (source != ANY_SOURCE) {
      links.peer(worldRank(source));
    }
  }

  /** Returns why no message can be expected from a source any more. */
  private @Nullable Fault hopeless(int source) {
    return source == ANY_SOURCE
        ? channel.absenceOfAny(crashesReported, "every other rank has left the cluster or failed")
        : channel.absence(source);
  }

  private @Nullable Fault reportHopeless(int source) {
    Fault fault = hopeless(source);
    if (source == ANY_SOURCE && channel.crash(crashesReported) != null) {
      crashesReported++;
    }
    return fault;
  }

  private int worldRank(int source) {
    return source == ANY_SOURCE ? ANY_SOURCE : team.worldRank(source);
  }

  private Status status(Envelope envelope) {
    return new Status(
        team.group().rankOf(envelope.source).orElse(PROC_NULL),
        (int) envelope.tag,
        envelope.length);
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

  private record Settled(Status finish) implements Work {
    @Override
    public boolean isMet(long ticket) {
      return true;
    }
  }

  private interface Revocable extends Work.Message {
    /** Returns true if the message has had no effect, and otherwise sees that it is over. */
    boolean revoke();
  }

  private final class Sending implements Revocable {
    final Send send;
    final int destination;
    final ScratchBuffer data;

    /** Whether the data is the caller's again, and whether the message goes on without it. */
    private boolean ended;

    private boolean copied;

    Sending(Send send, int destination, ScratchBuffer data) {
      this.send = send;
      this.destination = destination;
      this.data = data;
    }

    @Override
    public boolean isMet(long ticket) {
      return copied || send.isDone() || obstacle() != null;
    }

    @Override
    public boolean revoke() {
      messenger.withdraw(send);
      awaitAgent(_ -> send.state() != State.OFFERED || isMet(0));
      if (send.state() == State.WITHDRAWN) {
        return true;
      } else if (send.state() == State.PROMISED) {
        try {
          send.continueFrom(
              Arena.ofAuto().allocate(data.memory().byteSize()).copyFrom(data.memory()));
          copied = true;
        } catch (OutOfMemoryError | IllegalStateException _) {
          // Then only the receive can end this call.
        }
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
      return null;
    }

    @Override
    public int awaitedPeer(long ticket) {
      return worldRank(destination);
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
          messenger.cancel(send);
        }
        data.close();
      }
    }

    private @Nullable Fault obstacle() {
      Fault fault =
          send.state() == State.ACCEPTED
              ? channel.membership.failure(worldRank(destination))
              : channel.absence(destination);
      // The receiver may have left only because this rank did.
      return fault != null && messenger.isShut() ? Fault.CLOSED : fault;
    }
  }

  private final class Receiving implements Revocable {
    final int source;
    final MemorySegment buffer;
    final ScratchBuffer shared;
    final Receive receive;

    /** Remembered, because another receive may report the same crash before this one finishes. */
    private @Nullable Fault obstacle;

    private boolean ended;

    Receiving(int source, int tag, MemorySegment buffer) {
      this.source = source;
      this.buffer = buffer;
      this.shared = ScratchBuffer.standIn(buffer, false);
      this.receive = new Receive(worldRank(source), tag, shared.memory());
    }

    @Override
    public boolean isMet(long ticket) {
      Envelope envelope = receive.envelope();
      if (messenger.isShut()) {
        obstacle = Fault.CLOSED;
      } else if (envelope != null) {
        obstacle = channel.membership.failure(envelope.source);
      } else if (obstacle == null) {
        obstacle = hopeless(source);
      }
      return receive.isDone() || obstacle != null;
    }

    @Override
    public boolean revoke() {
      if (receive.envelope() == null) {
        return true;
      }
      awaitAgent(this);
      return false;
    }

    @Override
    public Status finish() {
      try {
        Envelope envelope = receive.envelope();
        if (envelope == null || !receive.isDone()) {
          reportHopeless(source);
          throw Checks.given(obstacle, ErrorClass.OTHER, "cause").exception();
        }
        Fault.throwIfAny(receive.lostBuffer() ? BUFFER_CLOSED : null);
        shared.copyBack(
            Checks.buffer(buffer, "buffer", true), Math.min(envelope.length, buffer.byteSize()));
        Checks.fits(envelope.length, buffer.byteSize());
        return status(envelope);
      } finally {
        abandon();
      }
    }

    @Override
    public int awaitedPeer(long ticket) {
      return worldRank(source);
    }

    @Override
    public void onProgress(Runnable listener) {
      receive.onProgress(listener);
    }

    @Override
    public boolean isConfined() {
      return Checks.isConfined(buffer);
    }

    @Override
    public void abandon() {
      if (!ended) {
        ended = true;
        messenger.cancel(queues, receive);
        shared.close();
      }
    }
  }
}
