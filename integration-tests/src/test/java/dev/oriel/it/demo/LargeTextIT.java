package dev.oriel.it.demo;

import static org.assertj.core.api.Assertions.assertThat;

import dev.oriel.it.process.Command;
import dev.oriel.it.process.Result;
import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Isolated;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** 200 MB with a million distinct words, against the counts kept while the file was written. */
@Tag("slow")
@Timeout(200)
@Isolated("its ranks take every core")
class LargeTextIT {
  private static final int DISTINCT_WORDS = 1_000_000;
  private static final long CHARACTERS = 200_000_000;

  @TempDir static Path folder;
  private static Path file;
  private static List<String> expected;

  @BeforeAll
  static void writeText() throws IOException {
    long seed = Long.getLong("seed", System.nanoTime());
    System.out.println("seed " + seed);
    SplittableRandom random = new SplittableRandom(seed);
    String[] stems = {"w", "word", "é", "counterexample"};
    String[] words = new String[DISTINCT_WORDS];
    for (int i = 0; i < words.length; i++) {
      words[i] = stems[i % stems.length] + "0" + Integer.toString(i, Character.MAX_RADIX);
    }

    // Drawn evenly, which is the hard case: every rank meets nearly every word.
    int[] counts = new int[words.length];
    file = folder.resolve("large.txt");
    try (Writer out = Files.newBufferedWriter(file)) {
      long written = 0;
      for (int n = 0; written < CHARACTERS; n++) {
        int i = n < words.length ? n : random.nextInt(words.length);
        counts[i]++;
        out.write(n % 16 == 0 ? words[i].toUpperCase(Locale.ROOT) : words[i]);
        out.write(n % 10 == 0 ? '\n' : ' ');
        written += words[i].length() + 1;
      }
    }
    expected =
        IntStream.range(0, words.length)
            .boxed()
            .sorted(Comparator.<Integer>comparingInt(i -> -counts[i]).thenComparing(i -> words[i]))
            .map(i -> counts[i] + "\t" + words[i])
            .toList();
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 3, 8})
  void everyCountIsExact(int ranks) {
    assertExact(demo(ranks));
  }

  @Test
  void aSmallHeapOnlyMeansMoreMerges() {
    assertExact(demo(3).env("JDK_JAVA_OPTIONS", "-Xmx256m"));
  }

  private static Command demo(int ranks) {
    return Command.oriel("demo", "-n", Integer.toString(ranks), "--top", "0", file.toString());
  }

  private static void assertExact(Command demo) {
    Result result = demo.limit(Duration.ofMinutes(3)).run().assertSuccess();
    System.out.print(result.err());
    assertThat(result.out().lines().count()).isEqualTo(DISTINCT_WORDS);
    // Line by line, so that a failure shows one line and not a million.
    Iterator<String> lines = result.out().lines().iterator();
    expected.forEach(line -> assertThat(lines.next()).isEqualTo(line));
  }
}
