package dev.oriel.it.process;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.net.URLEncoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Arguments, variables, JVM options and streams that work with {@code java} work for a rank. */
@Tag("slow")
class TransparencyIT {
  @TempDir Path temp;

  @ParameterizedTest
  @ValueSource(strings = {"C", "C.UTF-8"})
  void bytesArriveAsTypedInAnyLocale(String locale) {
    String script =
        """
        JAVA_TOOL_OPTIONS=-Dtool=$'\\xe9' other=$'\\xe9' "$1" "$2" -J-Dj=$'\\xe9' "${@:3}" \\
          -- $'r\\xc3\\xa9' $'\\xe9\\'$(a)\\n' '' @b
        """;
    Result result = bash(script, Command.ranks(1, Bytes.class)).env("LC_ALL", locale).run();
    assertThat(result.assertSuccess().outLines())
        .containsSequence("--", "r%C3%A9", "%E9%27%24%28a%29%0A", "", "%40b", "")
        .contains("-Dj%3D%E9", "JAVA_TOOL_OPTIONS%3D-Dtool%3D%E9", "other%3D%E9");
  }

  @Test
  void nameThatTheLocaleCannotExpressIsRefused() {
    Command command = bash("\"$@\" $'\\xc3\\xa9.java'", Command.oriel("run", "-n", "1"));
    assertThat(command.env("LC_ALL", "C").run().assertStatus(1).errLines())
        .singleElement()
        .asString()
        .contains("locale");
  }

  @Test
  void variablesAndTheirJvmOptionsReachTheRanksAlone() {
    Result result =
        Command.plainRanks(1, Settings.class, "target", "root", "a.b", "_JAVA_OPTIONS")
            .env("target", "mine")
            .env("root", "also mine")
            .env("a.b", "dotted")
            .env("JAVA_TOOL_OPTIONS", "-XX:+UseParallelGC")
            .env("JDK_JAVA_OPTIONS", "-XX:AOTCache=" + temp.resolve("none") + " -Xlog:disable")
            .env("_JAVA_OPTIONS", "-Xmx64m")
            .run()
            .assertSuccess();
    assertThat(result.outLines())
        .containsSequence("mine", "also mine", "dotted", "-Xmx64m")
        .contains("PS Scavenge");
    assertThat(result.err()).containsOnlyOnce("Picked up JAVA_TOOL_OPTIONS");
  }

  @Test
  void sourceFileIsCompiledWithTheRanksModules() throws IOException {
    Files.writeString(
        temp.resolve("Lanes.java"),
        "void main() { IO.println(jdk.incubator.vector.IntVector.SPECIES_128.length()); }");
    Command command =
        Command.oriel("run", "-n", "1", "-J--add-modules=jdk.incubator.vector", "Lanes.java");
    assertThat(command.in(temp).run().assertSuccess().out()).isEqualTo("4\n");
  }

  @Test
  void processSubstitutionIsReadAndClosedInputIsEmpty() {
    Result result = bash("\"$@\" <(echo piped) <&-", Command.ranks(1, Reader.class)).run();
    assertThat(result).isEqualTo(new Result(0, "piped\n-1\n", ""));
  }

  @Test
  void closedOutputIsNoFailure() {
    assertThat(bash("\"$@\" >&- 2>&-", Command.ranks(2, Alternator.class)).run().status()).isZero();
  }

  @Test
  void mergedStreamsKeepTheirOrder() {
    Result result = bash("\"$@\" 2>&1", Command.ranks(1, Alternator.class)).run();
    assertThat(result).isEqualTo(new Result(0, "out\nerr\n".repeat(Alternator.TURNS), ""));
  }

  @Test
  void promptAndProgressShowWhileTheRankWaits() {
    try (Running job = Command.ranks(2, Prompter.class).start()) {
      job.awaitThat("both lines", () -> !job.out().isEmpty() && job.err().endsWith("2%"));
      assertThat(job.out()).isEqualTo("Name? ");
      assertThat(job.err()).isEqualTo("\r1%\r2%");
    }
  }

  @Test
  void slowReaderOfANonBlockingPipeGetsEverything() {
    Command flood = Command.ranks(2, Flooder.class);
    Result result = flood.behindFullNonBlockingPipe().run().assertSuccess();
    assertThat(result.outLines()).hasSize(2 * Flooder.LINES).containsOnly(Flooder.LINE);
  }

  private static Command bash(String script, Command command) {
    return command.under("bash", "-c", script, "bash");
  }

  static final class Bytes {
    public static void main(String[] args) throws IOException {
      for (String file : List.of("cmdline", "environ")) {
        for (String word :
            Files.readString(Path.of("/proc/self", file), ISO_8859_1).split("\0", -1)) {
          if (file.equals("cmdline") || word.matches("(other|JAVA_TOOL_OPTIONS)=.*")) {
            System.out.println(URLEncoder.encode(word, ISO_8859_1));
          }
        }
      }
    }
  }

  static final class Settings {
    public static void main(String[] args) {
      for (String name : args) {
        System.out.println(System.getenv(name));
      }
      ManagementFactory.getGarbageCollectorMXBeans()
          .forEach(collector -> System.out.println(collector.getName()));
    }
  }

  static final class Reader {
    public static void main(String[] args) throws IOException {
      System.out.println(Files.readString(Path.of(args[0])) + System.in.read());
    }
  }

  static final class Alternator {
    static final int TURNS = 500;

    public static void main(String[] args) {
      for (int i = 0; i < TURNS; i++) {
        System.out.println("out");
        System.err.println("err");
      }
    }
  }

  static final class Prompter {
    public static void main(String[] args) throws InterruptedException {
      if (System.getenv("ORIEL_RANK").equals("0")) {
        System.out.print("Name? ");
        System.err.print("\r1%");
        System.err.print("\r2%");
      }
      new CountDownLatch(1).await();
    }
  }

  static final class Flooder {
    static final int LINES = 200;
    static final String LINE = "x".repeat(5000);

    public static void main(String[] args) {
      System.out.print((LINE + "\n").repeat(LINES));
    }
  }
}
