package dev.oriel.wire;

import dev.oriel.proto.Ballot;
import dev.oriel.proto.Roll;
import java.util.TreeMap;

/** The messages of roll calls and agreements, to and from protobuf. */
final class ViewCodec {
  private static final long NANOS_PER_MILLI = 1_000_000;

  private ViewCodec() {}

  static Roll encode(Control.Roll in) {
    var out =
        Roll.newBuilder()
            .setAsks(in.asks())
            .setStamp(in.stamp())
            .setStalled(in.stalled())
            .setOutnumberedMillis(millis(in.outnumberedNanos()))
            .setReason(ControlCodec.clipped(in.reason()));
    for (Control.Opinion opinion : in.opinions()) {
      out.addOpinionsBuilder()
          .setRank(opinion.peer())
          .setVerdict(Roll.Verdict.valueOf(opinion.verdict().name()))
          .setShunned(opinion.shunned())
          .setSilentMillis(millis(opinion.silentNanos()));
    }
    return out.build();
  }

  static Control.Roll decode(Roll in) {
    return new Control.Roll(
        in.getAsks(),
        in.getStamp(),
        in.getOpinionsList().stream().map(ViewCodec::decode).toList(),
        nanos(in.getOutnumberedMillis()),
        in.getReason(),
        in.getStalled());
  }

  private static Control.Opinion decode(Roll.Opinion in) {
    return new Control.Opinion(
        in.getRank(),
        Control.Verdict.valueOf(in.getVerdict().name()),
        in.getShunned(),
        nanos(in.getSilentMillis()));
  }

  static Ballot encode(Control.Ballot in) {
    var out =
        Ballot.newBuilder()
            .setContext(in.context())
            .setReplyTo(in.replyTo())
            .setSequence(in.sequence())
            .setStage(Ballot.Stage.valueOf(in.stage().name()));
    Vote vote = in.vote();
    out.getVoteBuilder()
        .setCall(vote.call())
        .setFlags(vote.flags())
        .putAllContexts(vote.contexts())
        .addAllNewcomers(vote.newcomers().stream().map(HandshakeCodec::encode).toList());
    Fault setback = vote.setback();
    if (setback != null) {
      out.getVoteBuilder()
          .getSetbackBuilder()
          .setErrorClass(setback.errorClass().name())
          .setReason(ControlCodec.clipped(setback.reason()));
    }
    return out.build();
  }

  static Control.Ballot decode(Ballot in) {
    Ballot.Vote vote = in.getVote();
    return new Control.Ballot(
        in.getContext(),
        in.getReplyTo(),
        in.getSequence(),
        Control.Stage.valueOf(in.getStage().name()),
        new Vote(
            vote.getCall(),
            vote.getFlags(),
            new TreeMap<>(vote.getContextsMap()),
            vote.getNewcomersList().stream().map(HandshakeCodec::decode).toList(),
            vote.hasSetback()
                ? ControlCodec.fault(
                    vote.getSetback().getErrorClass(), vote.getSetback().getReason())
                : null));
  }

  /** Rounds up, since a longer silence is the safer guess. */
  private static int millis(long nanos) {
    return Math.clamp(Math.ceilDiv(nanos, NANOS_PER_MILLI), 0, Integer.MAX_VALUE);
  }

  private static long nanos(int millis) {
    return Integer.toUnsignedLong(millis) * NANOS_PER_MILLI;
  }
}
