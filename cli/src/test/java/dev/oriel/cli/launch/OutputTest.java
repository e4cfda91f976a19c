package dev.oriel.cli.launch;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** How the ranks' bytes are merged, on a simulated clock. */
class OutputTest {
  private static final long MAX_DELAY_NANOS = 20 * Output.SHOW_NANOS;
  private static final int MAX_HELD_BYTES = 100;

  private final ByteArrayOutputStream sink = new ByteArrayOutputStream();
  private long now;
  private Output output = new Output(sink, MAX_DELAY_NANOS, MAX_HELD_BYTES, () -> now);

  @Test
  void arbitraryBytesPassUnchanged() {
    byte[] bytes = new byte[3_000_000];
    new Random(1).nextBytes(bytes);
    new Pump(
            new ByteArrayInputStream(bytes),
            output,
            e -> {
              throw new UncheckedIOException(e);
            })
        .run();
    assertThat(Arrays.mismatch(sink.toByteArray(), bytes)).isEqualTo(-1);
  }

  @Test
  void lineThatKeepsGrowingShowsAfterAMomentAndThenAtOnce() throws IOException {
    write(0, "one\n.");
    pass(Output.SHOW_NANOS - 1);
    write(0, ".");
    assertShown("one\n");
    pass(1);
    assertShown("one\n..");
    write(0, ".");
    assertShown("one\n...");
  }

  @Test
  void tagStartsEveryLineAlsoOneThatIsCutOrRedrawn() throws IOException {
    output.tag(0, "[0] ".getBytes(ISO_8859_1));
    output.tag(1, "[1] ".getBytes(ISO_8859_1));
    write(0, "one\r\n\nthr");
    write(0, "ee\n");
    show(0, "cut");
    write(1, "10%\r20%\n");
    pass(MAX_DELAY_NANOS);
    write(0, "rest\n");
    assertShown("[0] one\r\n[0] \n[0] three\n[0] cut\n[1] 10%\r[1] 20%\n[0] rest\n");
  }

  @Test
  void othersWaitForTheEndOfALineThatIsShown() throws IOException {
    show(0, "Name? ");
    write(1, "other\n");
    pass(MAX_DELAY_NANOS - 1);
    assertShown("Name? ");
    write(0, "thanks\nnext");
    assertShown("Name? thanks\nother\n");
  }

  @Test
  void othersDoNotWaitBeyondTheLimit() throws IOException {
    show(0, "Name? ");
    write(1, "other\n");
    pass(MAX_DELAY_NANOS);
    assertShown("Name? \nother\n");
  }

  @Test
  void nobodyWaitsForAProgressBar() throws IOException {
    show(0, "1%\r");
    write(0, "2%\r");
    write(1, "other\n");
    assertShown("1%\r2%\r\nother\n");
  }

  @Test
  void launchersMessageWaitsForNobody() throws IOException {
    show(0, "working");
    output.interject("oriel\n".getBytes(ISO_8859_1));
    assertShown("working\noriel\n");
  }

  @Test
  void whatIsHeldIsBounded() throws IOException {
    show(0, "a");
    write(1, "b".repeat(MAX_HELD_BYTES));
    assertShown("a");
    write(1, "b");
    assertShown("a\n" + "b".repeat(MAX_HELD_BYTES + 1));
  }

  @Test
  void lastLinesOfTwoRanksStayApart() throws IOException {
    show(0, "a");
    write(1, "b");
    output.end(1);
    output.end(0);
    assertShown("a\nb");
  }

  @Test
  void dataKeepsItsLinesHoweverRanksPause() throws IOException {
    long seed = Long.getLong("seed", System.nanoTime());
    System.out.println("seed " + seed);
    Random random = new Random(seed);
    output = new Output(sink, Long.MAX_VALUE, Long.MAX_VALUE, () -> now);
    List<String> texts =
        IntStream.range(0, 3).mapToObj(rank -> (rank + " has a line\r\n").repeat(300)).toList();
    int[] written = new int[3];
    while (Arrays.stream(written).min().orElseThrow() < texts.getFirst().length()) {
      int rank = random.nextInt(3);
      int end = Math.min(texts.get(rank).length(), written[rank] + random.nextInt(40));
      write(rank, texts.get(rank).substring(written[rank], end));
      written[rank] = end;
      pass(random.nextInt(3) * random.nextLong(MAX_DELAY_NANOS));
    }
    assertThat(sink.toString(ISO_8859_1).lines().sorted().toList())
        .isEqualTo(String.join("", texts).lines().toList());
  }

  private void write(Integer rank, String text) throws IOException {
    output.write(rank, text.getBytes(ISO_8859_1), text.length());
  }

  private void show(int rank, String text) throws IOException {
    write(rank, text);
    pass(Output.SHOW_NANOS);
  }

  private void pass(long nanos) throws IOException {
    now += nanos;
    output.advance();
  }

  private void assertShown(String text) {
    assertThat(sink.toString(ISO_8859_1)).isEqualTo(text);
  }
}
