package dev.oriel.runtime;

import static org.assertj.core.api.Assertions.assertThat;

import dev.oriel.message.Messenger;
import dev.oriel.message.Receive;
import dev.oriel.message.Send;
import dev.oriel.progress.Contexts;
import dev.oriel.wire.Frame;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.util.Random;
import org.junit.jupiter.api.Test;

/** A large message goes between the link and native buffers with no copy by Oriel. */
class LargeMessagesTest {
  private final LoneRank sender = new LoneRank(0);
  private final LoneRank receiver = new LoneRank(1);
  private final ScriptedLink out = sender.link(1);
  private final ScriptedLink in = receiver.link(0);
  private long sentElsewhere;
  private long readElsewhere;

  @Test
  void onlyHeadersAndWhatIsReadWithThemPassThroughABuffer() {
    try (Arena arena = Arena.ofShared()) {
      MemorySegment source = arena.allocate(64 << 20);
      MemorySegment buffer = arena.allocate(64 << 20);
      var random = new Random(0);
      for (long at = 0; at < source.byteSize(); at += 1000) {
        source.set(Frame.WORD, at, random.nextLong());
      }
      in.readBytes = 50_000;
      in.onRead = bytes -> readElsewhere += outside(buffer, bytes);
      Receive receive = post(buffer);
      Send send = start(source);
      while (!receive.isDone()) {
        assertThat(exchange()).isTrue();
      }
      assertThat(send.isDone()).isTrue();
      assertThat(receive.lostBuffer()).isFalse();
      assertThat(buffer.mismatch(source)).isNegative();
      assertThat(sentElsewhere).isLessThan(8 << 10);
      assertThat(readElsewhere).isLessThan(Frame.MAX_COPIED);
    }
  }

  @Test
  void aSourceThatIsClosedWhileLentFailsBothEnds() {
    Receive receive = post(Arena.ofAuto().allocate(Frame.MAX_LENGTH));
    Send send;
    try (Arena arena = Arena.ofShared()) {
      send = lend(arena.allocate(Frame.MAX_LENGTH));
    }
    finish();
    assertThat(send.isDone() && send.lostBuffer()).isTrue();
    assertThat(receive.isDone() && receive.lostBuffer()).isTrue();
  }

  @Test
  void aSendThatIsCancelledWhileLentReadsItsSourceNoMore() {
    MemorySegment buffer = Arena.ofAuto().allocate(Frame.MAX_LENGTH);
    MemorySegment source = Arena.ofAuto().allocate(Frame.MAX_LENGTH);
    Receive receive = post(buffer);
    sender.node.messenger.cancel(lend(source));
    source.fill((byte) 1);
    finish();
    assertThat(receive.isDone() && receive.lostBuffer()).isTrue();
    assertThat(buffer.get(Frame.WORD, Frame.MAX_LENGTH - Long.BYTES)).isZero();
  }

  @Test
  void aPieceBeyondWhatWasAcceptedLandsNowhere() {
    MemorySegment buffer = Arena.ofAuto().allocate(Frame.MAX_LENGTH);
    post(buffer);
    in.feedOffer(Contexts.WORLD, 1, 0, 100);
    in.onRead = bytes -> assertThat(outside(buffer, bytes)).isEqualTo(bytes.remaining());
    in.feed(Frame.head(Frame.BODY, Frame.MAX_LENGTH, 1), 0, new byte[Frame.MAX_LENGTH]);
    receiver.serve(in);
    assertThat(receiver.failure(0)).contains("not asked for");
  }

  private Receive post(MemorySegment buffer) {
    Messenger messenger = receiver.node.messenger;
    var receive = new Receive().expect(0, 0, buffer, 0, buffer.byteSize());
    messenger.post(messenger.open(Contexts.WORLD), receive);
    return receive;
  }

  private Send start(MemorySegment source) {
    out.onWrite =
        bytes -> {
          sentElsewhere += outside(source, bytes);
          carry(bytes, in);
        };
    in.onWrite = bytes -> carry(bytes, out);
    return sender.node.messenger.offer(1, Contexts.WORLD, 0, source, false);
  }

  /** Starts a send whose data the outbox borrows, and the link does not take. */
  private Send lend(MemorySegment source) {
    Send send = start(source);
    exchange();
    out.full = true;
    exchange();
    assertThat(send.state()).isEqualTo(Send.State.ACCEPTED);
    return send;
  }

  private void finish() {
    out.full = false;
    while (exchange()) {
      // Until nothing moves.
    }
  }

  private boolean exchange() {
    boolean moved = sender.node.links.serve(out);
    receiver.serve(in);
    return moved;
  }

  private static void carry(ByteBuffer bytes, ScriptedLink to) {
    byte[] copy = new byte[bytes.remaining()];
    bytes.get(copy);
    to.feed(copy);
  }

  private static int outside(MemorySegment memory, ByteBuffer bytes) {
    return MemorySegment.ofBuffer(bytes).asOverlappingSlice(memory).isEmpty()
        ? bytes.remaining()
        : 0;
  }
}
