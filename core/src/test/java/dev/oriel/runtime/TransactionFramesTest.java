package dev.oriel.runtime;

import static dev.oriel.Transaction.HERE;
import static dev.oriel.Transaction.LINK;
import static dev.oriel.Transaction.MAX_LONGS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.oriel.Op;
import dev.oriel.layout.Element;
import dev.oriel.transaction.Script;
import dev.oriel.window.WindowState;
import dev.oriel.wire.Frame;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What a rank does with transactions that no origin of Oriel's would send. */
class TransactionFramesTest {
  private static final int GUARD = 8;
  private static final int LONGS = 16;

  private final long[] memory = new long[GUARD + LONGS + GUARD];
  private final LoneRank rank = new LoneRank(0);
  private final ScriptedLink peer = rank.link(1);
  private final WindowState window =
      rank.window(MemorySegment.ofArray(memory).asSlice(GUARD * Long.BYTES, LONGS * Long.BYTES));

  /** Returns whether the answer is results, and no refusal. */
  private boolean send(WindowState to, Op op, byte[] body, long answerBytes) {
    long[] answer = {0};
    peer.onWrite = bytes -> answer[0] = bytes.order(ByteOrder.LITTLE_ENDIAN).getLong(0);
    long head = Frame.head(Frame.TRANSACTION, op, Element.LONG, body.length, to.team.ownContext());
    peer.feed(head, answerBytes, body);
    do {
      rank.serve(peer);
    } while (answer[0] == 0 && rank.failure(1) == null);
    return Frame.kind(answer[0]) == Frame.REPLY;
  }

  private static byte[] bytesOf(long[] steps) {
    return MemorySegment.ofArray(steps).toArray(ValueLayout.JAVA_BYTE);
  }

  @ParameterizedTest
  @CsvSource({"7,8", "8,12", "64008,8", "8,64008"})
  void aWrongSizeCutsItsSenderOff(int bodyBytes, int answerBytes) {
    send(window, Op.REPLACE, new byte[bodyBytes], answerBytes);
    assertThat(rank.failure(1)).contains("a transaction whose size or window does not suit");
  }

  @Test
  void soDoesOneForADynamicWindow() {
    send(rank.window(MemorySegment.NULL), Op.NO_OP, new byte[0], 8);
    assertThat(rank.failure(1)).contains("a transaction whose size or window does not suit");
  }

  @Test
  void oneThatClaimsOnlyToReadCannotStore() {
    var script = (Script) new Script().put(0, 5);
    byte[] body = bytesOf(Arrays.copyOf(script.longs(), script.length()));
    assertThat(send(window, Op.NO_OP, body, 8)).isFalse();
    assertThat(memory).containsOnly(0);
    assertThat(send(window, Op.REPLACE, body, 8)).isTrue();
    assertThat(memory[GUARD]).isEqualTo(5);
  }

  @Test
  void aFloodOfLongSearchesIsServedInTurns() {
    memory[GUARD + 1] = 1;
    var script = (Script) new Script().search(1, 1, 7);
    var frames = ByteBuffer.allocate(50 * 40).order(ByteOrder.LITTLE_ENDIAN);
    while (frames.hasRemaining()) {
      frames.putLong(
          Frame.head(Frame.TRANSACTION, Op.NO_OP, Element.LONG, 24, window.team.ownContext()));
      frames.putLong(16).put(bytesOf(Arrays.copyOf(script.longs(), script.length())));
    }
    int[] answerBytes = {0};
    peer.onWrite = bytes -> answerBytes[0] += bytes.remaining();
    peer.feed(frames.array());
    rank.node.links.serve(peer);
    rank.node.links.flush();
    int inFirstTurns = answerBytes[0];
    for (int turn = 0; turn < 50; turn++) {
      rank.serve(peer);
    }
    assertThat(inFirstTurns).isBetween(1, answerBytes[0] / 2);
    assertThat(rank.failure(1)).isNull();
  }

  @Test
  void damagedStepsStayInThePartAndChangeNothingIfRefused() {
    var script = new Script();
    script.add(1, 1).expect(2, 0, 0).block().search(3, 1, 4).get(HERE, 2).move(LINK, 5, 1);
    script.otherwise().follow(6).put(HERE + 1, 7, 8).copy(HERE, 9).block().move(0, 2, 3).add(4, 1);
    for (long seed : Simulation.seeds(1).toArray()) {
      var random = new SplittableRandom(seed);
      int refusals = 0;
      int rounds = 3000;
      for (int round = 0; round < rounds; round++) {
        random
            .longs(LONGS, 0, LONGS - 2)
            .forEach(link -> memory[GUARD + random.nextInt(LONGS)] = link);
        long[] before = memory.clone();
        long[] steps = Arrays.copyOf(script.longs(), script.length() - random.nextInt(8) / 7);
        for (int flips = random.nextInt(3); flips > 0; flips--) {
          steps[random.nextInt(steps.length)] ^= 1L << random.nextInt(Long.SIZE);
        }
        long answerLongs = random.nextInt(8) == 0 ? random.nextInt(8) : MAX_LONGS;
        if (!send(window, Op.REPLACE, bytesOf(steps), answerLongs * Long.BYTES)) {
          refusals++;
          assertThat(memory).as("seed %d, round %d", seed, round).isEqualTo(before);
        }
        Arrays.fill(memory, GUARD, GUARD + LONGS, 0);
        assertThat(memory).as("seed %d, round %d", seed, round).containsOnly(0);
        assertThat(rank.failure(1)).as("seed %d, round %d", seed, round).isNull();
      }
      assertThat(refusals).isBetween(rounds / 10, rounds * 9 / 10);
    }
  }
}
