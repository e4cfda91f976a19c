package dev.oriel.collective;

import dev.oriel.ErrorClass;
import dev.oriel.Messages;
import dev.oriel.message.Envelope;
import dev.oriel.message.MatchQueues;
import dev.oriel.wire.Control;
import dev.oriel.wire.Fault;
import dev.oriel.wire.Peers;
import dev.oriel.wire.Team;
import org.jspecify.annotations.Nullable;

/**
 * One rank's collective calls on one team, and whether the other ranks' agree with them. The caller
 * holds the engine lock.
 *
 * <p>A step matches only a receive with its call's whole tag, so calls that differ exchange no
 * data. They show in one of two ways, and neither adds a message to calls that agree and are
 * prompt. Either a step arrives that its call has no use for, or a rank that has waited a while
 * asks the awaited one.
 */
public final class CallHistory {
  private static final int REMEMBERED = 16;

  private final Peers peers;
  private final Team team;
  private final MatchQueues queues;
  private final long[] recent = new long[REMEMBERED];
  private long sequence;
  private long tag;

  /** The earliest call that some rank is known to have given up. */
  private Control.@Nullable Abandon abandoned;

  private boolean toldOthers;
  private Control.@Nullable Differs answer;
  private int answerer;

  public CallHistory(Peers peers, Team team, MatchQueues queues) {
    this.peers = peers;
    this.team = team;
    this.queues = queues;
    queues.reader = this::onNotice;
  }

  /** Returns the tag of the current call's messages. */
  public long tag() {
    return tag;
  }

  public boolean isCurrent(long signature) {
    return (tag & ~(long) Collective.SEQUENCE_MASK) == signature;
  }

  public void begin(long signature) {
    tag = signature | (++sequence & Collective.SEQUENCE_MASK);
    recent[(int) (sequence % REMEMBERED)] = tag;
    if (!queues.notices.isEmpty()) {
      queues.notices.entrySet().removeIf(notice -> onNotice(notice.getKey(), notice.getValue()));
    }
  }

  /** Asks a member to say so if its call differs from the current one. */
  public void ask(int member) {
    team.send(peers, member, new Control.Awaiting(tag, team.ownContext()));
  }

  /** Returns why the current call cannot succeed, if a rank has given up this or an earlier one. */
  public @Nullable Fault abandonment() {
    return abandoned != null && abandoned.sequence() <= sequence ? abandoned.fault() : null;
  }

  /** Returns why a step to or from a member, which is not done, never will be. */
  public @Nullable Fault obstacle(int member) {
    if (answer != null && answer.awaited() == tag && answerer == team.worldRank(member)) {
      return mismatch(answerer, answer.made(), tag);
    }
    Fault fault = abandonment();
    return fault != null ? fault : strayStep();
  }

  /** Returns a mismatch, if the oldest step that waits here is one that no call will receive. */
  public @Nullable Fault strayStep() {
    Envelope step = queues.peek(Messages.ANY_SOURCE, MatchQueues.ANY_STEP);
    return step == null || step.tag == tag || age(step.tag) < 0
        ? null
        : mismatch(step.source, step.tag, ownCall(step.tag));
  }

  /** Fails this call and all later ones, and tells those who could wait: a power of two away. */
  public void abandon(Fault cause) {
    if (!toldOthers) {
      toldOthers = true;
      Fault earlier = abandonment();
      abandoned = new Control.Abandon(sequence, earlier != null ? earlier : cause);
      for (int distance = 1; distance < team.size(); distance *= 2) {
        team.send(peers, (team.rank() + distance) % team.size(), abandoned);
        team.send(peers, Math.floorMod(team.rank() - distance, team.size()), abandoned);
      }
    }
  }

  /** Returns false for a question about a call that this rank has yet to make. */
  private boolean onNotice(int source, Control notice) {
    switch (notice) {
      case Control.Abandon news when abandoned == null || news.sequence() < abandoned.sequence() ->
          abandoned = news;
      case Control.Awaiting(long call, int replyTo) -> {
        if (age(call) < 0) {
          return false;
        } else if (ownCall(call) != call) {
          peers.outbox(source).send(replyTo, new Control.Differs(call, ownCall(call)));
        }
      }
      case Control.Differs differs -> {
        answer = differs;
        answerer = source;
      }
      default -> {}
    }
    return true;
  }

  /** Returns how many calls this rank has begun since the one with a tag's sequence number. */
  private int age(long call) {
    return (int) (sequence - call) << 1 >> 1;
  }

  /** Returns the tag of this rank's call with a tag's sequence number, or 0 if it is forgotten. */
  private long ownCall(long call) {
    return age(call) < REMEMBERED ? recent[(int) call & (REMEMBERED - 1)] : 0;
  }

  private Fault mismatch(int worldRank, long theirs, long own) {
    return new Fault(
        ErrorClass.NOT_SAME,
        "the ranks' collective calls differ: rank %d %s, but rank %d %s"
            .formatted(
                team.group().rankOf(worldRank).orElse(-1), deed(theirs), team.rank(), deed(own)));
  }

  private static String deed(long call) {
    return call == 0
        ? "has gone on from another call or closed the communicator"
        : "was in " + Collective.describe(call);
  }
}
