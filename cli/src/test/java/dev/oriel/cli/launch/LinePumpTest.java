package dev.oriel.cli.launch;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

class LinePumpTest {
  private final List<Integer> writeSizes = new ArrayList<>();
  private final ByteArrayOutputStream sink =
      new ByteArrayOutputStream() {
        @Override
        public synchronized void write(byte[] bytes, int offset, int length) {
          writeSizes.add(length);
          super.write(bytes, offset, length);
        }
      };
  private final Output output = new Output(sink, new Object());

  @Test
  void arbitraryBytesPassUnchanged() {
    byte[] bytes = new byte[3_000_000];
    new Random(1).nextBytes(bytes);
    pump(bytes);
    assertThat(Arrays.mismatch(sink.toByteArray(), bytes)).isEqualTo(-1);
  }

  @Test
  void endlessLineLeavesInBoundedPieces() {
    pump(new byte[2 * LinePump.MAX_LINE_BYTES + 5]);
    assertThat(writeSizes).containsExactly(LinePump.MAX_LINE_BYTES, LinePump.MAX_LINE_BYTES, 5);
  }

  @Test
  void unfinishedLinesOfTwoRanksStayApart() {
    pump(new byte[] {'a'});
    pump(new byte[] {'b'});
    assertThat(sink.toByteArray()).containsExactly('a', '\n', 'b');
  }

  private void pump(byte[] bytes) {
    new LinePump(
            new ByteArrayInputStream(bytes),
            output,
            e -> {
              throw new UncheckedIOException(e);
            })
        .run();
  }
}
