package dev.oriel.runtime;

import static dev.oriel.Communicator.PROC_NULL;
import static dev.oriel.Messages.ANY_SOURCE;
import static dev.oriel.Messages.ANY_TAG;

import dev.oriel.ErrorClass;
import dev.oriel.RmaException;
import dev.oriel.Status;
import dev.oriel.collective.Envelope;
import dev.oriel.collective.MatchQueues;
import dev.oriel.collective.Receive;
import dev.oriel.collective.Send;
import dev.oriel.collective.Send.State;
import dev.oriel.runtime.PendingRequest.Message;
import dev.oriel.runtime.PendingRequest.Work;
import dev.oriel.wire.Fault;
import dev.oriel.wire.Team;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Objects;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One communicator's sends, receives and probes. */
final class MessageCalls {
  private static final Status FROM_NOBODY = new Status(PROC_NULL, ANY_TAG, 0);
  private static final Fault BUFFER_CLOSED =
      new Fault(ErrorClass.BUFFER, "a buffer's arena was closed while its message was under way");

  private final Engine engine;
  private final Team team;
  private final TimeLimit timeLimit;
  private final MatchQueues queues;

  /**
   * A receive from any source cannot know whether the rank that it hopes for has crashed. So each
   * crash fails one such receive, and later ones wait for the survivors.
   */
  private int crashesReported;

  MessageCalls(Engine engine, Team team, MatchQueues queues, TimeLimit timeLimit) {
    this.timeLimit = timeLimit;
    this.engine = engine;
    this.team = team;
    this.queues = queues;
  }

  void send(int destination, int tag, MemorySegment data) {
    if (startSend(destination, tag, data) instanceof Sending sending) {
      complete(sending, () -> "rank " + destination + " to receive a message");
    }
  }

  Work startSend(int destination, int tag, MemorySegment data) {
    checkEnvelope(destination, tag, false);
    if (destination == PROC_NULL) {
      return PendingRequest.DONE;
    }
    int worldRank = team.worldRank(destination);
    ScratchBuffer shared = ScratchBuffer.standIn(Checks.buffer(data, "data", false), true);
    Send send = null;
    engine.lock();
    try {
      timeLimit.awaitGrants(null);
      Fault.throwIfAny(engine.membership.absence(worldRank));
      send = engine.messenger.send(worldRank, team.context(destination), tag, shared.memory());
      engine.links.flush();
      return send == null ? PendingRequest.DONE : new Sending(send, worldRank, shared);
    } finally {
      engine.unlock();
      if (send == null) {
        shared.close();
      }
    }
  }

  Status receive(int source, int tag, MemorySegment buffer) {
    return startReceive(source, tag, buffer) instanceof Receiving receiving
        ? Objects.requireNonNull(complete(receiving, () -> messageFrom(source)))
        : FROM_NOBODY;
  }

  /** Waits for a message. If the wait is cut short, the message is taken back or else finished. */
  private @Nullable Status complete(Revocable message, Supplier<String> what) {
    engine.lock();
    try {
      try {
        timeLimit.await(_ -> message.isOver(), message.awaited(), what);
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

  /** Waits for something that needs only another rank's agent, and keeps the interrupt status. */
  private void awaitAgent(BooleanSupplier ready, int worldRank) {
    boolean interrupted = false;
    try {
      while (!ready.getAsBoolean()) {
        interrupted |= Thread.interrupted();
        try {
          engine.await(_ -> ready.getAsBoolean(), 0, worldRank);
        } catch (RmaException _) {
          engine.checkRunning();
        }
      }
    } finally {
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }

  Work startReceive(int source, int tag, MemorySegment buffer) {
    checkEnvelope(source, tag, true);
    if (source == PROC_NULL) {
      return new Settled(FROM_NOBODY);
    }
    var receiving = new Receiving(source, tag, Checks.buffer(buffer, "buffer", true));
    engine.lock();
    try {
      timeLimit.awaitGrants(null);
      watch(source);
      engine.messenger.post(queues, receiving.receive);
      engine.links.flush();
      return receiving;
    } catch (RmaException e) {
      receiving.abandon();
      throw e;
    } finally {
      engine.unlock();
    }
  }

  Optional<Status> probe(int source, int tag, boolean waits) {
    checkEnvelope(source, tag, true);
    if (source == PROC_NULL) {
      return Optional.of(FROM_NOBODY);
    }
    int from = worldRank(source);
    engine.lock();
    int misses = queues.peek(from, tag) == null ? 1 : 0;
    try {
      engine.messenger.countAwaited(from, tag, misses);
      watch(source);
      if (waits) {
        timeLimit.awaitGrants(null);
        timeLimit.await(
            _ -> queues.peek(from, tag) != null || hopeless(source) != null,
            worldRank(source),
            () -> messageFrom(source));
      } else {
        engine.progress();
      }
      Envelope envelope = queues.peek(from, tag);
      if (envelope != null) {
        envelope.promise();
      } else if (waits || engine.membership.crashIn(team, 0) != null) {
        Fault.throwIfAny(reportHopeless(source));
      }
      return Optional.ofNullable(envelope).map(this::status);
    } finally {
      engine.messenger.countAwaited(from, tag, -misses);
      engine.unlock();
    }
  }

  private static String messageFrom(int source) {
    return "a message from " + (source == ANY_SOURCE ? "any rank" : "rank " + source);
  }

  /** Only a link shows that a rank has left. */
  private void watch(int source) {
    if (source != ANY_SOURCE) {
      engine.links.peer(worldRank(source));
    }
  }

  /** Returns why no message can be expected from a source any more. */
  private @Nullable Fault hopeless(int source) {
    if (source != ANY_SOURCE) {
      return engine.membership.absence(team.worldRank(source));
    }
    Fault fault = engine.membership.crashIn(team, crashesReported);
    for (int step = 1; fault == null && step < team.size(); step++) {
      int other = team.worldRank((team.rank() + step) % team.size());
      if (engine.membership.absence(other) == null) {
        // Watching one rank that remains, and then the next, finds out when none does.
        engine.links.peer(other);
        return null;
      }
    }
    return fault != null || team.size() == 1
        ? fault
        : new Fault(ErrorClass.PROC_FAILED, "every other rank has left the cluster or failed");
  }

  private @Nullable Fault reportHopeless(int source) {
    Fault fault = hopeless(source);
    if (source == ANY_SOURCE && engine.membership.crashIn(team, crashesReported) != null) {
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
    public boolean isOver() {
      return true;
    }
  }

  private interface Revocable extends Message {
    /** Returns true if the message has had no effect, and otherwise sees that it is over. */
    boolean revoke();
  }

  private final class Sending implements Revocable {
    final Send send;
    final int worldRank;
    final ScratchBuffer data;

    /** Whether the data is the caller's again, and whether the message goes on without it. */
    private boolean ended;

    private boolean copied;

    Sending(Send send, int worldRank, ScratchBuffer data) {
      this.send = send;
      this.worldRank = worldRank;
      this.data = data;
    }

    @Override
    public boolean isOver() {
      return copied || send.isDone() || obstacle() != null;
    }

    @Override
    public boolean revoke() {
      engine.messenger.withdraw(send);
      awaitAgent(() -> send.state() != State.OFFERED || isOver(), worldRank);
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
      awaitAgent(this::isOver, worldRank);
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
    public int awaited() {
      return worldRank;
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
          engine.messenger.cancel(send);
        }
        data.close();
      }
    }

    private @Nullable Fault obstacle() {
      Fault fault =
          send.state() == State.ACCEPTED
              ? engine.membership.failure(worldRank)
              : engine.membership.absence(worldRank);
      // The receiver may have left only because this rank did.
      return fault != null && engine.messenger.isShut() ? Node.CLOSED : fault;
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
    public boolean isOver() {
      Envelope envelope = receive.envelope();
      if (engine.messenger.isShut()) {
        obstacle = Node.CLOSED;
      } else if (envelope != null) {
        obstacle = engine.membership.failure(envelope.source);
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
      awaitAgent(this::isOver, awaited());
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
    public int awaited() {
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
        engine.messenger.cancel(queues, receive);
        shared.close();
      }
    }
  }
}
