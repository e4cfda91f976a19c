package dev.oriel.wire;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import com.google.protobuf.ByteString;
import com.google.protobuf.InvalidProtocolBufferException;
import com.google.protobuf.UnknownFieldSet;
import dev.oriel.ErrorClass;
import dev.oriel.proto.Control.BodyCase;
import dev.oriel.proto.Lock;
import dev.oriel.wire.Control.Simple;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.BitSet;

/**
 * Control messages to and from protobuf.
 *
 * <p>A simple message's encoding is constant and fits a {@code long}. So protobuf encodes each
 * once, and after that one is sent by a store and recognised by a comparison.
 */
@SuppressWarnings("EnumOrdinal")
public final class ControlCodec {
  private static final int MAX_REASON_CHARS = 2000;
  private static final Simple[] SIMPLE = Simple.values();
  private static final long[] BITS = new long[SIMPLE.length];
  private static final int[] LENGTHS = new int[SIMPLE.length];

  static {
    for (Simple message : SIMPLE) {
      byte[] bytes = encode(message);
      LENGTHS[message.ordinal()] = bytes.length;
      BITS[message.ordinal()] =
          MemorySegment.ofArray(Arrays.copyOf(bytes, Long.BYTES)).get(Frame.WORD, 0);
    }
  }

  private ControlCodec() {}

  static long bits(Simple message) {
    return BITS[message.ordinal()];
  }

  static int length(Simple message) {
    return LENGTHS[message.ordinal()];
  }

  public static byte[] encode(Control control) {
    var out = dev.oriel.proto.Control.newBuilder();
    switch (control) {
      case Simple message -> encode(message, out);
      case Control.Refused(Fault fault, boolean answers) ->
          out.getErrorBuilder()
              .setErrorClass(fault.errorClass().name())
              .setReason(clipped(fault.reason()))
              .setAnswers(answers);
      case Control.Precheck(long offset, int slot, long length, long blockBytes) ->
          out.getPrecheckBuilder()
              .setOffset(offset)
              .setLayoutSlot(slot)
              .setLength(length)
              .setBlockBytes(blockBytes);

      case Control.Withdraw(int id) -> out.getWithdrawBuilder().setId(id);
      case Control.Withdrawn(int id, boolean refused) ->
          out.getWithdrawnBuilder().setId(id).setRefused(refused);

      case Control.Awaiting(long call, long size, int replyTo) ->
          out.getAwaitingBuilder().setCall(call).setSize(size).setReplyTo(replyTo);
      case Control.Differs(long awaited, long made, long size) ->
          out.getDiffersBuilder().setAwaited(awaited).setMade(made).setSize(size);
      case Control.Abandon(long sequence, Fault fault) ->
          out.getAbandonBuilder()
              .setSequence(sequence)
              .setErrorClass(fault.errorClass().name())
              .setReason(clipped(fault.reason()));
      case Control.Departed(Control.Scope scope, int round, int replyTo) ->
          out.getDepartedBuilder()
              .setScopeValue(scope.ordinal())
              .setRound(round)
              .setReplyTo(replyTo);
      case Control.Failed(int rank, String reason, boolean hadLeft) ->
          out.getFailedBuilder().setRank(rank).setReason(clipped(reason)).setHadLeft(hadLeft);
      case Control.Left left ->
          out.getLeftBuilder()
              .setRanks(ByteString.copyFrom(left.worldRanks().toByteArray()))
              .setGeneration(left.generation());
      case Control.Joined joined ->
          out.getJoinedBuilder()
              .setSeat(HandshakeCodec.encode(joined.seat()))
              .setSettled(joined.settled());
      case Control.Roll roll -> out.setRoll(ViewCodec.encode(roll));
      case Control.Dispute(int loser, int winner, String reason) ->
          out.getDisputeBuilder().setLoser(loser).setWinner(winner).setReason(clipped(reason));
      case Control.Ballot ballot -> out.setBallot(ViewCodec.encode(ballot));
      case Control.Revoke(int context, int replyTo) ->
          out.getRevokeBuilder().setContext(context).setReplyTo(replyTo);
      case Control.Report(String text) -> out.getReportBuilder().setText(clipped(text));
      case Control.KeyRequest(long offset) -> out.getKeyRequestBuilder().setOffset(offset);
      case Control.Key m ->
          out.getKeyBuilder()
              .setStart(m.start())
              .setLength(m.length())
              .setAddress(m.address())
              .setKey(m.key())
              .setMarkAddress(m.markAddress())
              .setMarkKey(m.markKey())
              .setAnswers(m.answers());
      case Control.Recall(long start) -> out.getRecallBuilder().setStart(start);
      case Control.Surrender(long start) -> out.getSurrenderBuilder().setStart(start);
      case Control.AboutGuests message -> GuestCodec.encode(message, out);
      case Control.Abort(int status) -> out.getAbortBuilder().setStatus(status);
    }
    return out.build().toByteArray();
  }

  private static void encode(Simple message, dev.oriel.proto.Control.Builder out) {
    switch (message) {
      case LOCK_SHARED -> out.getLockBuilder().setMode(Lock.Mode.SHARED);
      case LOCK_EXCLUSIVE -> out.getLockBuilder().setMode(Lock.Mode.EXCLUSIVE);
      case LOCK_RECOVERY -> out.getLockBuilder().setMode(Lock.Mode.RECOVERY);
      case UNLOCK_REPAIRED -> out.getUnlockBuilder().setRepaired(true);
      default -> {
        // Each of the others is an empty message, in the field that has its name.
        int field = BodyCase.valueOf(message.name()).getNumber();
        var empty = UnknownFieldSet.Field.newBuilder().addLengthDelimited(ByteString.EMPTY).build();
        out.setUnknownFields(UnknownFieldSet.newBuilder().addField(field, empty).build());
      }
    }
  }

  static String clipped(String reason) {
    return reason.length() <= MAX_REASON_CHARS ? reason : reason.substring(0, MAX_REASON_CHARS);
  }

  public static Control decode(MemorySegment body, long at, int length) {
    if (length < Long.BYTES && at + Long.BYTES <= body.byteSize()) {
      long bits = Frame.word(body, at) & ((1L << (8 * length)) - 1);
      for (int i = 0; i < BITS.length; i++) {
        if (BITS[i] == bits && LENGTHS[i] == length) {
          return SIMPLE[i];
        }
      }
    }
    return decode(body.asSlice(at, length).toArray(JAVA_BYTE));
  }

  static Control decode(byte[] bytes) {
    try {
      return decode(dev.oriel.proto.Control.parseFrom(bytes));
    } catch (InvalidProtocolBufferException | IllegalArgumentException e) {
      throw new ProtocolViolation("a control message is malformed: " + e.getMessage(), e);
    }
  }

  private static Control decode(dev.oriel.proto.Control in) {
    return switch (in.getBodyCase()) {
      case LOCK -> Simple.valueOf("LOCK_" + in.getLock().getMode());
      case UNLOCK -> in.getUnlock().getRepaired() ? Simple.UNLOCK_REPAIRED : Simple.UNLOCK;
      case ERROR -> {
        var m = in.getError();
        yield new Control.Refused(fault(m.getErrorClass(), m.getReason()), m.getAnswers());
      }
      case PRECHECK -> {
        var m = in.getPrecheck();
        yield new Control.Precheck(
            m.getOffset(), m.getLayoutSlot(), size(m.getLength()), size(m.getBlockBytes()));
      }

      case WITHDRAW -> new Control.Withdraw(in.getWithdraw().getId());
      case WITHDRAWN ->
          new Control.Withdrawn(in.getWithdrawn().getId(), in.getWithdrawn().getRefused());

      case AWAITING ->
          new Control.Awaiting(
              in.getAwaiting().getCall(),
              in.getAwaiting().getSize(),
              (int) size(in.getAwaiting().getReplyTo()));
      case DIFFERS ->
          new Control.Differs(
              in.getDiffers().getAwaited(), in.getDiffers().getMade(), in.getDiffers().getSize());
      case ABANDON -> {
        var m = in.getAbandon();
        yield new Control.Abandon(m.getSequence(), fault(m.getErrorClass(), m.getReason()));
      }
      case DEPARTED -> {
        var m = in.getDeparted();
        yield new Control.Departed(
            Control.Scope.valueOf(m.getScope().name()), m.getRound(), (int) size(m.getReplyTo()));
      }
      case FAILED -> {
        var m = in.getFailed();
        yield new Control.Failed(m.getRank(), m.getReason(), m.getHadLeft());
      }
      case LEFT ->
          new Control.Left(
              BitSet.valueOf(in.getLeft().getRanks().toByteArray()), in.getLeft().getGeneration());
      case JOINED ->
          new Control.Joined(
              HandshakeCodec.decode(in.getJoined().getSeat()), in.getJoined().getSettled());
      case ROLL -> ViewCodec.decode(in.getRoll());
      case DISPUTE -> {
        var m = in.getDispute();
        yield new Control.Dispute(m.getLoser(), m.getWinner(), m.getReason());
      }
      case BALLOT -> ViewCodec.decode(in.getBallot());
      case REVOKE -> new Control.Revoke(in.getRevoke().getContext(), in.getRevoke().getReplyTo());
      case REPORT -> new Control.Report(in.getReport().getText());
      case KEY_REQUEST -> new Control.KeyRequest(in.getKeyRequest().getOffset());
      case KEY -> {
        var m = in.getKey();
        yield new Control.Key(
            m.getStart(),
            size(m.getLength()),
            m.getAddress(),
            m.getKey(),
            m.getMarkAddress(),
            m.getMarkKey(),
            m.getAnswers());
      }
      case RECALL -> new Control.Recall(in.getRecall().getStart());
      case SURRENDER -> new Control.Surrender(in.getSurrender().getStart());
      case ABORT -> new Control.Abort(in.getAbort().getStatus());
      case ATTACH, EVICTED, LOOKUP, LISTING -> GuestCodec.decode(in);
      case BODY_NOT_SET -> throw new IllegalArgumentException("its kind is unknown");
      default -> Simple.valueOf(in.getBodyCase().name());
    };
  }

  static Fault fault(String errorClass, String reason) {
    return new Fault(ErrorClass.valueOf(errorClass), reason);
  }

  private static long size(long size) {
    if (size < 0) {
      throw new IllegalArgumentException("a number is out of range");
    }
    return size;
  }
}
