package dev.oriel.it.demo;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.oriel.it.process.Command;
import dev.oriel.it.process.Result;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What only real processes show: streams, locales and exit statuses. */
@Tag("slow")
class DemoIT {
  @TempDir Path folder;

  @Test
  void withNoArgumentsItCountsTheSample() {
    Result result = Command.oriel("demo").run().assertSuccess();
    assertThat(result.outLines()).hasSize(10).allMatch(line -> line.matches("[0-9]+\t[a-z]+"));
    assertThat(result.outLines().getFirst()).endsWith("\tthe");
    assertThat(result.err()).matches("4 ranks, transport [a-z]+: .* words .* s, .* MB/s\n");
  }

  @Test
  void aPipeIsCountedAndTheOutputIsTheSameInAnyLocale() throws IOException {
    Result result =
        shell("cat | \"$0\" demo -n 2 /dev/stdin")
            .input("TITLE Été 語 title")
            .env("LC_ALL", "C")
            .env("JDK_JAVA_OPTIONS", "-Duser.language=tr")
            .env("TMPDIR", folder.toString())
            .run()
            .assertSuccess();
    assertThat(result.out()).isEqualTo("2\ttitle\n1\tété\n1\t語\n");
    try (var files = Files.walk(folder)) {
      assertThat(files.filter(Files::isRegularFile)).isEmpty();
    }
  }

  @Test
  void aClosedPipeIsQuiet() {
    // The input is a file here, which only rank 0 could reach by this name.
    Result result =
        shell("\"$0\" demo -n 2 --top 0 /dev/stdin | head -n 1")
            .input(IntStream.range(0, 100_000).mapToObj(Integer::toString).collect(joining(" ")))
            .run();
    assertThat(result).isEqualTo(new Result(0, "1\t0\n", ""));
  }

  @Test
  void aSlowReaderOfANonBlockingPipeGetsEveryWord() {
    Result result =
        Command.oriel("demo", "-n", "1", "--top", "0", "-")
            .input(IntStream.range(0, 30_000).mapToObj(Integer::toString).collect(joining(" ")))
            .behindFullNonBlockingPipe()
            .run();
    assertThat(result.assertSuccess().outLines()).hasSize(30_000);
  }

  @Test
  void badInputGetsOneLine() throws IOException {
    Files.writeString(folder.resolve("latin1.txt"), "one two three four café six", ISO_8859_1);
    assertRefused(
        "latin1.txt", "is not UTF-8: byte 0xE9 at offset 22 starts no complete character");
    assertRefused("missing.txt", "no such file");
    assertRefused(".", "is a directory");
  }

  private void assertRefused(String file, String cause) {
    assertThat(Command.oriel("demo", "-n", "2", file).in(folder).run())
        .isEqualTo(new Result(1, "", "oriel: " + file + ": " + cause + "\n"));
  }

  private static Command shell(String script) {
    return Command.of("sh", "-c", script, Command.ROOT.resolve("oriel").toString());
  }
}
