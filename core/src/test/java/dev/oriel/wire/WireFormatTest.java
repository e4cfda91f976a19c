package dev.oriel.wire;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.oriel.ErrorClass;
import dev.oriel.Info;
import dev.oriel.Op;
import dev.oriel.collective.Collective;
import dev.oriel.layout.Element;
import dev.oriel.proto.Lock;
import dev.oriel.wire.Control.Simple;
import java.lang.foreign.MemorySegment;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Pins the wire format. Whatever changes here needs a new protocol version. */
class WireFormatTest {
  @Test
  void codesFollowTheDocumentedOrder() {
    assertThat(Arrays.toString(Op.values()))
        .isEqualTo(
            "[MAX, MIN, SUM, PROD, LAND, LOR, LXOR, BAND, BOR, BXOR, MAXLOC, MINLOC, REPLACE, NO_OP]");
    assertThat(Arrays.toString(Element.values()))
        .isEqualTo(
            "[BYTE, BOOLEAN, INT8, SHORT, INT, LONG, UINT8, UINT16, UINT32, UINT64, FLOAT, DOUBLE,"
                + " FLOAT_COMPLEX, DOUBLE_COMPLEX, SHORT_INT, INT_INT, LONG_INT, FLOAT_INT, DOUBLE_INT]");
  }

  @Test
  void aCollectivesTagPacksItsFields() {
    assertThat(Arrays.toString(Collective.values()))
        .isEqualTo(
            "[BARRIER, BROADCAST, GATHER, SCATTER, ALL_GATHER, REDUCE, ALL_REDUCE, DUP, SPLIT,"
                + " SPLIT_BY_HOST, CREATE, MAKE_WINDOW, FENCE, SET_INFO, GATHER_SHARES, SCATTER_SHARES,"
                + " ALL_GATHER_SHARES, ALL_TO_ALL, ALL_TO_ALL_SHARES, REDUCE_SCATTER,"
                + " REDUCE_SCATTER_SHARES, SCAN, EXCLUSIVE_SCAN, CREATE_AMONG, PUBLISH]");
    long tag = Collective.REDUCE.signature(65_535, Element.LONG, Op.SUM);
    assertThat(tag).isEqualTo(0x8522_FFFF_8000_0000L);
    assertThat(Collective.describe(tag + 9)).isEqualTo("reduce(root 65535, LONG, SUM)");
  }

  @Test
  void aHandshakesHeadIsThatOfEveryVersion() {
    assertThat(Frame.head(Frame.CONTROL, 100, 0)).isEqualTo(100 << 13);
  }

  @Test
  void aHeadPacksItsFields() {
    long head = Frame.head(Frame.ACCUMULATE, Op.SUM, Element.LONG, Frame.MAX_LENGTH, 7);
    assertThat(head).isEqualTo(0x8000_0007_8000_052AL);
    assertThat(
            List.of(
                Frame.kind(head),
                Frame.op(head),
                Frame.element(head),
                Frame.length(head),
                Frame.context(head)))
        .isEqualTo(List.of(Frame.ACCUMULATE, Op.SUM, Element.LONG, Frame.MAX_LENGTH, 7));
  }

  @ParameterizedTest
  @EnumSource
  void aSimpleMessagesBitsAreItsProtobufEncoding(Simple message) throws Exception {
    MemorySegment word = MemorySegment.ofArray(new byte[Long.BYTES]);
    word.set(Frame.WORD, 0, ControlCodec.bits(message));
    byte[] sent = word.asSlice(0, ControlCodec.length(message)).toArray(JAVA_BYTE);

    var parsed = dev.oriel.proto.Control.parseFrom(sent);
    assertThat(message.name()).startsWith(parsed.getBodyCase().name());
    assertThat(ControlCodec.decode(sent)).isEqualTo(message);
    assertThat(ControlCodec.decode(word, 0, sent.length)).isEqualTo(message);
  }

  @Test
  void anotherValidEncodingOfASimpleMessageIsUnderstood() {
    var lock =
        dev.oriel.proto.Control.newBuilder()
            .setLock(Lock.newBuilder().setMode(Lock.Mode.EXCLUSIVE));
    byte[] bytes = lock.build().toByteString().concat(lock.build().toByteString()).toByteArray();
    assertThat(ControlCodec.decode(MemorySegment.ofArray(bytes), 0, bytes.length))
        .isEqualTo(Simple.LOCK_EXCLUSIVE);
  }

  @Test
  void aSnapshotSurvivesARoundTrip() {
    var part =
        new Snapshot.Part(
            1,
            2,
            "table",
            3,
            4,
            List.of(new Snapshot.Lock(5, true, 0, false, 0)),
            List.of(new Snapshot.Lock(6, false, -7, true, 18)));
    var snapshot =
        new Snapshot(
            "job",
            8,
            9,
            10,
            Snapshot.Phase.LEFT,
            -11,
            12,
            13,
            List.of(new Snapshot.Link(14, "SHM")),
            List.of(new Control.Failed(15, "gone", true)),
            List.of(part),
            List.of(new InetSocketAddress(InetAddress.getLoopbackAddress(), 16)),
            List.of(new Control.Failed(17, "silent", false)),
            new Snapshot.Service("host:19", List.of(new Snapshot.Client(20, "host:21", true, 22))));
    assertThat(SnapshotCodec.decode(SnapshotCodec.encode(snapshot))).isEqualTo(snapshot);
  }

  @Test
  void everyOtherMessageSurvivesARoundTrip() {
    var fault = new Fault(ErrorClass.RMA_RANGE, "too far");
    for (Control message :
        List.of(
            new Control.Refused(fault, true),
            new Control.Precheck(-5, 3, 1L << 40, 7),
            new Control.KeyRequest(1L << 40),
            new Control.Attach(3, true),
            new Control.Evicted(fault),
            new Control.Lookup("täble", 128),
            new Control.Listing(
                2,
                3,
                -4,
                true,
                true,
                Info.of("a", "b"),
                List.of(
                    new Control.Place(
                        new InetSocketAddress(InetAddress.getLoopbackAddress(), 5),
                        -6,
                        7,
                        1L << 40,
                        8,
                        "gone"))),
            new Control.Key(1L << 40, 9, -2, -3, -4, -5, true),
            new Control.Recall(0),
            new Control.Surrender(1L << 40),
            new Control.Withdraw(9),
            new Control.Withdrawn(9, true),
            new Control.Awaiting(Long.MIN_VALUE + 3, 7, 5),
            new Control.Differs(Long.MIN_VALUE + 3, 0, 7),
            new Control.Abandon(1L << 35, fault),
            new Control.Departed(Control.Scope.SENDER, 3, 17),
            new Control.Failed(2, "gone", true),
            new Control.Abort(-1))) {
      assertThat(ControlCodec.decode(ControlCodec.encode(message))).isEqualTo(message);
    }
  }
}
