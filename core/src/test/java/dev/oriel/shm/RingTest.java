package dev.oriel.shm;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RingTest {
  private static final int CAPACITY = 2048;

  private final MemorySegment memory =
      Arena.ofAuto().allocate(Ring.CONTROL_BYTES + CAPACITY, Ring.LINE_BYTES);
  private final Ring writer = new Ring(memory);
  private final Ring reader = new Ring(memory);

  @ParameterizedTest
  @ValueSource(longs = {0, 1, 2})
  void bytesArriveInOrderHoweverTheyAreCut(long seed) throws IOException {
    var random = new Random(seed);
    byte[] bytes = new byte[200_000];
    random.nextBytes(bytes);
    ByteBuffer in = ByteBuffer.wrap(bytes);
    ByteBuffer out = ByteBuffer.allocate(bytes.length);
    while (out.position() < bytes.length) {
      boolean writes = random.nextBoolean();
      ByteBuffer end = writes ? in : out;
      end.limit(
          Math.min(bytes.length, end.position() + 1 + random.nextInt(1 << random.nextInt(13))));
      if (end.hasRemaining()) {
        assertThat(reader.hasData()).isEqualTo(out.position() < in.position());
        assertThat(reader.hasData() || writer.hasRoom()).isTrue();
        boolean ready = writes ? writer.hasRoom() : reader.hasData();
        assertThat((writes ? writer.write(in) : reader.read(out)) > 0).isEqualTo(ready);
      }
    }
    assertThat(out.array()).as("seed %d", seed).isEqualTo(bytes);
  }

  @Test
  void dataThatLooksLikeAHeaderOfTheNextLapIsNone() throws IOException {
    ByteBuffer forged = ByteBuffer.allocate(2 * Ring.LINE_BYTES - 8).order(ByteOrder.nativeOrder());
    forged.putLong(Ring.LINE_BYTES - 8, ((long) (CAPACITY + Ring.LINE_BYTES) << 18) + 8);
    writer.write(forged);
    assertThat(reader.read(ByteBuffer.allocate(CAPACITY))).isEqualTo(forged.capacity());
    for (int line = 0; line < CAPACITY / Ring.LINE_BYTES; line++) {
      writer.write(ByteBuffer.allocate(1));
      assertThat(reader.read(ByteBuffer.allocate(CAPACITY))).isOne();
    }
  }

  @Test
  void aRecordThatPassesTheEndIsRefused() {
    memory.set(ValueLayout.JAVA_LONG, Ring.CONTROL_BYTES, CAPACITY);
    assertThatIOException()
        .isThrownBy(() -> reader.read(ByteBuffer.allocate(8)))
        .withMessageContaining("corrupt");
  }
}
