package dev.oriel.runtime;

import static org.assertj.core.api.Assertions.assertThat;

import dev.oriel.fuzz.Allocation;
import dev.oriel.layout.Layout;
import dev.oriel.layout.LayoutCodec;
import dev.oriel.progress.Contexts;
import dev.oriel.window.WindowState;
import dev.oriel.wire.Control;
import dev.oriel.wire.Control.Simple;
import dev.oriel.wire.ControlCodec;
import dev.oriel.wire.Frame;
import dev.oriel.wire.Limits;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.HexFormat;
import org.junit.jupiter.api.Test;

/** A peer may go up to each limit. One that goes past it is cut off, and nobody else is. */
class ReceiverLimitsTest {
  private static final byte[] NOTHING = {};

  private final LoneRank rank = new LoneRank(0);
  private final ScriptedLink peer = rank.link(1);
  private final ScriptedLink bystander = rank.link(2);
  private final WindowState window = rank.window(MemorySegment.ofArray(new byte[1 << 20]));
  private final int context = window.team.ownContext();

  @Test
  void frameSize() {
    window.exposure.setFenced(true);
    put(Frame.MAX_LENGTH);
    assertTolerated();
    peer.feed(Frame.head(Frame.PUT, Frame.MAX_LENGTH + 1, context), 0, NOTHING);
    assertCutOff("a frame of 262145 bytes exceeds 262144");
  }

  @Test
  void parkedData() {
    queueBehindBystander();
    put(Limits.parkedBytes(LoneRank.SIZE) - Frame.HEADER_BYTES);
    peer.feed(context, Simple.UNLOCK);
    assertTolerated();
    put(1);
    assertCutOff("more than 65536 bytes ahead of a grant");
  }

  @Test
  void paddingInAnUnlockCountsAsParkedData() {
    queueBehindBystander();
    // Field 100, which no message has, with 128 KiB in it.
    var padded = ByteBuffer.wrap(new byte[ControlCodec.encode(Simple.UNLOCK).length + 5 + 131072]);
    padded.put(ControlCodec.encode(Simple.UNLOCK)).put(HexFormat.of().parseHex("a206808008"));
    peer.feedControl(context, padded.array());
    assertCutOff("ahead of a grant");
  }

  @Test
  void outstandingFetches() {
    window.exposure.setFenced(true);
    peer.full = true;
    get(Limits.FETCH_BYTES / Frame.MAX_LENGTH);
    assertTolerated();
    get(4096);
    Allocation.assertBelow(2L * Limits.UNREAD_BYTES, () -> rank.serve(peer));
    assertCutOff("answers that it does not read");
  }

  @Test
  void unreadReports() {
    assertFloodIsCutOff(context, Simple.INQUIRE);
  }

  @Test
  void unreadAcknowledgements() {
    assertFloodIsCutOff(context, Simple.FLUSH);
  }

  @Test
  void unreadAnswersToOffersThatNobodyWants() {
    assertFloodIsCutOff(
        () -> {
          for (int i = 0; i < 10_000; i++) {
            peer.feedOffer(99, 1, 0, 1);
          }
        });
  }

  @Test
  void unreadAnswersAboutAReleasedWindow() {
    assertFloodIsCutOff(99, new Control.Departed(Control.Scope.SENDER, 0, 1));
  }

  @Test
  void aGrantToAPeerThatDoesNotReadIsNotBlamedOnTheRankThatUnlocked() {
    queueBehindBystander();
    fillOutbox(Limits.UNREAD_BYTES + 1);
    bystander.feed(context, Simple.UNLOCK);
    rank.serve(bystander);
    assertCutOff("answers that it does not read");
  }

  @Test
  void unreceivedMessages() {
    rank.node.messenger.open(Contexts.WORLD);
    int length = 1024 - Limits.ITEM_BYTES;
    for (int i = 0; i < Limits.MESSAGE_CREDIT_BYTES / 1024; i++) {
      peer.feed(Frame.head(Frame.MESSAGE, length, Contexts.WORLD), 0, new byte[length]);
    }
    assertTolerated();
    peer.feed(Frame.head(Frame.MESSAGE, length, Contexts.WORLD), 0, new byte[length]);
    assertCutOff("without credit");
  }

  @Test
  void unreceivedShortMessages() {
    rank.node.messenger.open(Contexts.WORLD);
    for (int i = 0; i < Limits.OFFERS; i++) {
      peer.feed(Frame.head(Frame.MESSAGE, 0, Contexts.WORLD), 0, NOTHING);
    }
    assertTolerated();
    peer.feed(Frame.head(Frame.MESSAGE, 0, Contexts.WORLD), 0, NOTHING);
    assertCutOff("without credit");
  }

  @Test
  void unacceptedOffers() {
    rank.node.messenger.open(Contexts.WORLD);
    for (int id = 1; id <= Limits.OFFERS; id++) {
      peer.feedOffer(Contexts.WORLD, id, 0, Long.MAX_VALUE);
    }
    assertTolerated();
    peer.feedOffer(Contexts.WORLD, 0, 0, Long.MAX_VALUE);
    assertCutOff("offered more than 65536 messages");
  }

  @Test
  void anOfferOfANegativeLength() {
    peer.feedOffer(Contexts.WORLD, 1, 0, -1);
    assertCutOff("offered -1 bytes");
  }

  @Test
  void anOfferWhoseIdFitsNoFrame() {
    peer.feedOffer(Contexts.WORLD, 1L << 31, 0, 1);
    assertCutOff("under the id 2147483648");
  }

  @Test
  void anAcceptOfANegativeLength() {
    peer.feed(Frame.head(Frame.ACCEPT, 0, 1), -1, NOTHING);
    assertCutOff("asked for -1 bytes");
  }

  @Test
  void aSpareKindOfFrame() {
    peer.feed(Frame.head(Frame.CREDIT + 1, 0, context), 0, NOTHING);
    assertCutOff("frame kind 9 is unknown");
  }

  @Test
  void aWildcardAsATag() {
    peer.feed(Frame.head(Frame.MESSAGE, 0, Contexts.WORLD), -1, NOTHING);
    assertCutOff("with the tag -1");
  }

  @Test
  void layoutNesting() {
    define(context, 0, nested(Layout.MAX_DEPTH));
    assertTolerated();
    define(context, 0, nested(Layout.MAX_DEPTH + 1));
    assertCutOff("nested too deeply");
  }

  @Test
  void layoutSlots() {
    for (int slot = 0; slot < Limits.LAYOUT_SLOTS; slot++) {
      define(context, slot, nested(2));
    }
    assertTolerated();
    define(context, Limits.LAYOUT_SLOTS, nested(2));
    assertCutOff("too many layouts");
  }

  @Test
  void layoutLength() {
    peer.feed(
        Frame.head(Frame.LAYOUT, 1, context), (LayoutCodec.MAX_BYTES + 1L) << 32, new byte[1]);
    assertCutOff("a layout that is too long");
  }

  @Test
  void anAnnouncedLayoutAllocatesNothing() {
    Allocation.assertBelow(
        1 << 20,
        () -> {
          long offset = (long) LayoutCodec.MAX_BYTES << 32;
          peer.feed(Frame.head(Frame.LAYOUT, 1, context), offset, new byte[1]);
          rank.serve(peer);
        });
    assertTolerated();
  }

  @Test
  void aSequenceCannotAnnounceMorePartsThanItHolds() {
    define(context, 0, HexFormat.of().parseHex("0480808001"));
    assertCutOff("announces more parts than it holds");
  }

  @Test
  void aLayoutThatRepeatsItselfCannotKeepTheAgentWalking() {
    WindowState dynamic = rank.window(MemorySegment.NULL);
    MemorySegment memory = MemorySegment.ofArray(new byte[24]);
    long address = dynamic.exposure.attach(memory.asSlice(0, 8));
    dynamic.exposure.attach(memory.asSlice(16, 8));
    Layout endless = Layout.block(8).repeat(2, 16).repeat(1L << 50, 0);
    define(dynamic.team.ownContext(), 0, LayoutCodec.encode(endless));
    peer.feed(dynamic.team.ownContext(), new Control.Precheck(address, 0, endless.size(), 0));
    assertTolerated();
  }

  private void queueBehindBystander() {
    bystander.feed(context, Simple.LOCK_EXCLUSIVE);
    rank.serve(bystander);
    peer.feed(context, Simple.LOCK_EXCLUSIVE);
    rank.serve(peer);
  }

  private void put(int bytes) {
    peer.feed(Frame.head(Frame.PUT, bytes, context), 0, new byte[bytes]);
  }

  private void get(int frames) {
    for (int i = 0; i < frames; i++) {
      peer.feed(Frame.head(Frame.GET, Frame.MAX_LENGTH, context), 0, NOTHING);
    }
  }

  private void define(int window, int slot, byte[] description) {
    long offset = (long) description.length << 32 | slot;
    peer.feed(Frame.head(Frame.LAYOUT, description.length, window), offset, description);
  }

  /** Describes one byte inside single repeats, so many levels deep. */
  private static byte[] nested(int depth) {
    return HexFormat.of().parseHex("020200".repeat(depth - 1) + "000002");
  }

  private void repeat(int times, int to, Control control) {
    byte[] message = ControlCodec.encode(control);
    var frames = ByteBuffer.allocate(times * (Frame.HEADER_BYTES + message.length));
    frames.order(ByteOrder.LITTLE_ENDIAN);
    while (frames.hasRemaining()) {
      frames.putLong(Frame.head(Frame.CONTROL, message.length, to)).putLong(0).put(message);
    }
    peer.feed(frames.array());
  }

  private void fillOutbox(int bytes) {
    peer.full = true;
    var outbox = rank.node.links.outbox(1);
    byte[] filler = new byte[Frame.MAX_COPIED];
    while (outbox.pending() < bytes) {
      outbox.send(0, filler);
    }
  }

  /** Most of the outbox is filled beforehand, which saves half a million frames. */
  private void assertFloodIsCutOff(int to, Control question) {
    assertFloodIsCutOff(() -> repeat(10_000, to, question));
  }

  private void assertFloodIsCutOff(Runnable flood) {
    fillOutbox(Limits.UNREAD_BYTES - 2 * Frame.MAX_COPIED);
    assertTolerated();
    flood.run();
    assertCutOff("answers that it does not read");
  }

  private void assertTolerated() {
    rank.serve(peer);
    assertThat(rank.failure(1)).isNull();
  }

  private void assertCutOff(String reason) {
    rank.serve(peer);
    assertThat(rank.failure(1)).contains("it broke the protocol", reason);
    assertThat(peer.closed).isTrue();
    assertThat(rank.failure(2)).isNull();
  }
}
