package dev.oriel.collective;

import dev.oriel.ErrorClass;
import dev.oriel.Messages;
import dev.oriel.message.Envelope;
import dev.oriel.message.MatchQueues;
import dev.oriel.message.Receive;
import dev.oriel.wire.Control;
import dev.oriel.wire.Fault;
import dev.oriel.wire.Peers;
import dev.oriel.wire.Team;
import java.util.BitSet;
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
  private final long[] recentSizes = new long[REMEMBERED];
  private long sequence;
  private long tag;
  private long size;

  /** The members that have ever asked about a call, and so may be waiting for this rank. */
  private final BitSet askers = new BitSet();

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

  public long size() {
    return size;
  }

  public void begin(long signature, long callSize) {
    tag = signature | (++sequence & Collective.SEQUENCE_MASK);
    size = callSize;
    recent[slot(tag)] = tag;
    recentSizes[slot(tag)] = size;
    if (!queues.notices.isEmpty()) {
      queues.notices.entrySet().removeIf(notice -> onNotice(notice.getKey(), notice.getValue()));
    }
  }

  /** Asks a member to say so if its call differs from the current one. */
  public void ask(int member) {
    team.send(peers, member, new Control.Awaiting(tag, size, team.ownContext()));
  }

  /** Returns why the current call cannot succeed, if a rank has given up this or an earlier one. */
  public @Nullable Fault abandonment() {
    return abandoned != null && abandoned.sequence() <= sequence ? abandoned.fault() : null;
  }

  /** Returns why a step to or from a member, which is not done, never will be. */
  public @Nullable Fault obstacle(int member) {
    if (answer != null && answer.awaited() == tag && answerer == team.worldRank(member)) {
      return mismatch(answerer, answer.made(), answer.size(), tag);
    }
    Fault fault = abandonment();
    return fault != null ? fault : strayStep();
  }

  /** Returns a mismatch, if the oldest step that waits here is one that no call will receive. */
  public @Nullable Fault strayStep() {
    Envelope step = queues.peek(Messages.ANY_SOURCE, MatchQueues.ANY_STEP);
    return step == null
            || step.tag == tag
            || !Collective.isInSequence(step.tag)
            || age(step.tag) < 0
        ? null
        : mismatch(step.source, step.tag, step.callSize, ownCall(step.tag));
  }

  /** Returns a mismatch, unless a step that has come is what the current call expects. */
  public @Nullable Fault check(Receive step, long length) {
    if (step.callSize() != size) {
      return mismatch(step.sender(), tag, step.callSize(), tag);
    }
    return step.length() == length
        ? null
        : buffersDiffer(
            tag,
            "rank %d sent %d bytes, but rank %d expected %d"
                .formatted(rankOf(step.sender()), step.length(), team.rank(), length));
  }

  /**
   * Fails this call and all later ones. It tells the ranks a power of two away, which are the
   * likeliest to wait, and any other once that asks.
   */
  public void abandon(Fault cause) {
    if (!toldOthers) {
      toldOthers = true;
      Fault earlier = abandonment();
      abandoned = new Control.Abandon(sequence, earlier != null ? earlier : cause);
      for (int distance = 1; distance < team.size(); distance *= 2) {
        team.send(peers, (team.rank() + distance) % team.size(), abandoned);
        team.send(peers, Math.floorMod(team.rank() - distance, team.size()), abandoned);
      }
      Control.Abandon news = abandoned;
      askers.stream().forEach(member -> team.send(peers, member, news));
    }
  }

  /** Returns false for a question about a call that this rank has yet to make. */
  private boolean onNotice(int source, Control notice) {
    switch (notice) {
      case Control.Abandon news when abandoned == null || news.sequence() < abandoned.sequence() ->
          abandoned = news;
      case Control.Awaiting(long call, long callSize, int replyTo) -> {
        team.group().rankOf(source).ifPresent(askers::set);
        if (toldOthers && abandoned != null) {
          peers.outbox(source).send(replyTo, abandoned);
        } else if (age(call) < 0) {
          return false;
        } else if (ownCall(call) != call || recentSizes[slot(call)] != callSize) {
          var differs = new Control.Differs(call, ownCall(call), recentSizes[slot(call)]);
          peers.outbox(source).send(replyTo, differs);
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
    return age(call) < REMEMBERED ? recent[slot(call)] : 0;
  }

  private static int slot(long call) {
    return (int) call & (REMEMBERED - 1);
  }

  private Fault mismatch(int worldRank, long theirs, long theirSize, long own) {
    if (theirs != own || own == 0) {
      return new Fault(
          ErrorClass.NOT_SAME,
          "the ranks' collective calls differ: rank %d %s, but rank %d %s"
              .formatted(rankOf(worldRank), deed(theirs), team.rank(), deed(own)));
    }
    long bytes = Collective.bytes(recentSizes[slot(own)]);
    String pattern =
        Collective.bytes(theirSize) == bytes
            ? "rank %d divides its %d bytes into other shares or items than rank %d does its %d"
            : "rank %d has %d bytes, but rank %d has %d";
    return buffersDiffer(
        own, pattern.formatted(rankOf(worldRank), Collective.bytes(theirSize), team.rank(), bytes));
  }

  private static Fault buffersDiffer(long call, String how) {
    return new Fault(
        ErrorClass.NOT_SAME,
        "the ranks' buffers differ in " + Collective.describe(call) + ": " + how);
  }

  private int rankOf(int worldRank) {
    return team.group().rankOf(worldRank).orElse(-1);
  }

  private static String deed(long call) {
    return call == 0
        ? "has gone on from another call or closed the communicator"
        : "was in " + Collective.describe(call);
  }
}
