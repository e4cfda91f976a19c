package dev.oriel.runtime;

import static dev.oriel.Communicator.PROC_NULL;
import static dev.oriel.Messages.ANY_SOURCE;
import static dev.oriel.Messages.ANY_TAG;

import dev.oriel.ErrorClass;
import dev.oriel.RmaException;
import dev.oriel.Status;
import dev.oriel.collective.Envelope;
import dev.oriel.collective.Mailbox;
import dev.oriel.collective.Receive;
import dev.oriel.collective.Send;
import dev.oriel.runtime.PendingRequest.Message;
import dev.oriel.runtime.PendingRequest.Work;
import dev.oriel.wire.Fault;
import dev.oriel.wire.Team;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** One communicator's sends, receives and probes. */
final class MessageCalls {
  private static final Status FROM_NOBODY = new Status(PROC_NULL, ANY_TAG, 0);
  private static final Fault BUFFER_CLOSED =
      new Fault(ErrorClass.BUFFER, "a buffer's arena was closed while its message was under way");

  private final Engine engine;
  private final Team team;
  private final Patience patience;
  private final Mailbox mailbox;

  /**
   * A receive from any source cannot know whether the rank that it hopes for has crashed. So each
   * crash fails one such receive, and later ones wait for the survivors.
   */
  private int crashesReported;

  MessageCalls(Engine engine, Team team, Mailbox mailbox, Patience patience) {
    this.patience = patience;
    this.engine = engine;
    this.team = team;
    this.mailbox = mailbox;
  }

  void send(int destination, int tag, MemorySegment data) {
    if (startSend(destination, tag, data) instanceof Sending sending) {
      engine.locked(
          () -> {
            try {
              patience.await(
                  _ -> sending.isOver(),
                  sending.awaited(),
                  () -> "rank " + destination + " to receive a message");
            } catch (RmaException e) {
              // The offer is out and cannot be taken back, but the buffer is the caller's again.
              sending.send.continueFrom(Arena.ofAuto().allocate(data.byteSize()).copyFrom(data));
              sending.data.close();
              throw e;
            }
            sending.finish();
          });
    }
  }

  Work startSend(int destination, int tag, MemorySegment data) {
    checkEnvelope(destination, tag, false);
    if (destination == PROC_NULL) {
      return PendingRequest.DONE;
    }
    int worldRank = team.worldRank(destination);
    Temporary shared = Temporary.standIn(Checks.buffer(data, "data", false), true);
    Send send = null;
    engine.lock();
    try {
      patience.awaitGrants(null);
      patience.await(
          _ -> engine.mail.maySend(worldRank) || engine.membership.absence(worldRank) != null,
          worldRank,
          () -> "rank " + destination + " to receive earlier messages");
      Fault.throwIfAny(engine.membership.absence(worldRank));
      send = engine.mail.send(worldRank, team.context(destination), tag, shared.memory());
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
    if (!(startReceive(source, tag, buffer) instanceof Receiving receiving)) {
      return FROM_NOBODY;
    }
    boolean interrupted = false;
    engine.lock();
    try {
      while (true) {
        try {
          patience.await(_ -> receiving.isOver(), receiving.awaited(), () -> messageFrom(source));
          return receiving.finish();
        } catch (RmaException e) {
          if (e.errorClass() != ErrorClass.INTERRUPTED || receiving.receive.envelope() == null) {
            receiving.abandon();
            throw e;
          }
          // A message that has matched would be lost, and only the sender's agent is needed now.
          interrupted |= Thread.interrupted();
        }
      }
    } finally {
      engine.unlock();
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
      patience.awaitGrants(null);
      watch(source);
      engine.mail.post(mailbox, receiving.receive);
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
    var wish = new Receive(worldRank(source), tag, MemorySegment.NULL);
    engine.lock();
    try {
      watch(source);
      if (waits) {
        patience.awaitGrants(null);
        patience.await(
            _ -> mailbox.peek(wish) != null || hopeless(source) != null,
            worldRank(source),
            () -> messageFrom(source));
      } else {
        engine.progress();
      }
      Envelope envelope = mailbox.peek(wish);
      if (envelope == null && (waits || engine.membership.crashIn(team, 0) != null)) {
        Fault.throwIfAny(reportHopeless(source));
      }
      return Optional.ofNullable(envelope).map(this::status);
    } finally {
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
        team.group().rankOf(envelope.source()).orElse(PROC_NULL),
        envelope.tag(),
        envelope.length());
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

  private final class Sending implements Message {
    final Send send;
    final int worldRank;
    final Temporary data;

    Sending(Send send, int worldRank, Temporary data) {
      this.send = send;
      this.worldRank = worldRank;
      this.data = data;
    }

    @Override
    public boolean isOver() {
      return send.isDone() || obstacle() != null;
    }

    @Override
    public @Nullable Status finish() {
      abandon();
      Fault.throwIfAny(!send.isDone() ? obstacle() : send.lostBuffer() ? BUFFER_CLOSED : null);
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
      send.breakOff();
      data.close();
    }

    private @Nullable Fault obstacle() {
      Fault fault =
          send.isAccepted()
              ? engine.membership.failure(worldRank)
              : engine.membership.absence(worldRank);
      // The receiver may have left only because this rank did.
      return fault != null && engine.mail.isShut() ? Node.CLOSED : fault;
    }
  }

  private final class Receiving implements Message {
    final int source;
    final MemorySegment buffer;
    final Temporary shared;
    final Receive receive;

    /** Remembered, because another receive may report the same crash before this one finishes. */
    private @Nullable Fault obstacle;

    private boolean ended;

    Receiving(int source, int tag, MemorySegment buffer) {
      this.source = source;
      this.buffer = buffer;
      this.shared = Temporary.standIn(buffer, false);
      this.receive = new Receive(worldRank(source), tag, shared.memory());
    }

    @Override
    public boolean isOver() {
      Envelope envelope = receive.envelope();
      if (engine.mail.isShut()) {
        obstacle = Node.CLOSED;
      } else if (envelope != null) {
        obstacle = engine.membership.failure(envelope.source());
      } else if (obstacle == null) {
        obstacle = hopeless(source);
      }
      return receive.isDone() || obstacle != null;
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
            Checks.buffer(buffer, "buffer", true), Math.min(envelope.length(), buffer.byteSize()));
        Checks.fits(envelope.length(), buffer.byteSize());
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
        // A receive that is done has left the mailbox, where a search would pass all the others.
        if (!receive.isDone()) {
          engine.mail.cancel(mailbox, receive);
        }
        shared.close();
      }
    }
  }
}
