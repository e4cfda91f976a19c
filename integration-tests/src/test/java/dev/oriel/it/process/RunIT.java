package dev.oriel.it.process;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Map;
import java.util.jar.Attributes;
import java.util.jar.JarOutputStream;
import java.util.jar.Manifest;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What {@code oriel run} starts, and what it gives to the ranks. */
@Tag("slow")
class RunIT {
  @TempDir Path temp;

  @Test
  void ranksGetArgumentsOptionsInputAndAPrivateSecret() {
    Result result =
        Command.ranks(2, Reporter.class, "-n", "two words", "--help", "@file", "", "--", "é")
            .option("--transport", "TcP")
            .jvm("-Dgreeting=a b")
            .env("ORIEL_SECRET", "stale")
            .input("typed")
            .run()
            .assertSuccess();
    String common =
        "of 2|tcp|a b|[-n, two words, --help, @file, , --, é]|null|rw-------|rwx------|";
    assertThat(result.outLines()).containsExactlyInAnyOrder("0 " + common + "typed", "1 " + common);
    assertThat(result.err()).isEmpty();
  }

  @Test
  void environmentChoosesTheTransportWhenNoOptionDoes() {
    Result result = Command.ranks(1, Reporter.class).env("ORIEL_TRANSPORT", "tcp").run();
    assertThat(result.assertSuccess().out()).startsWith("0 of 1|tcp|");
  }

  @Test
  void linesWrittenInPiecesArriveWholeAndInOrder() {
    List<String> lines = Command.ranks(3, Printer.class).run().assertSuccess().outLines();
    assertThat(lines).hasSize(3 * Printer.LINES);
    for (String rank : List.of("0", "1", "2")) {
      assertThat(lines.stream().filter(line -> line.startsWith(rank)).toList())
          .isEqualTo(
              IntStream.range(0, Printer.LINES).mapToObj(i -> Printer.line(rank, i)).toList());
    }
  }

  @Test
  void compactSourceFileRunsWithItsNeighbour() throws IOException {
    Files.writeString(temp.resolve("Words.java"), "class Words { static String sum = \"sum \"; }");
    Files.writeString(
        temp.resolve("Sum.java"),
        """
        import dev.oriel.*;

        void main() {
          try (Cluster cluster = Cluster.join()) {
            IO.println(Words.sum + cluster.world().allReduce(cluster.world().rank() + 1L, Op.SUM));
          }
        }
        """);
    Result result = Command.oriel("run", "-n", "2", "Sum.java").in(temp).run();
    assertThat(result).isEqualTo(new Result(0, "sum 3\nsum 3\n", ""));
    assertThat(temp.toFile().list()).containsExactlyInAnyOrder("Sum.java", "Words.java");
  }

  @Test
  void sourceFileMayHaveAPackageAByteOrderMarkAndAnotherName() throws IOException {
    Path folder = Files.createDirectories(temp.resolve("a/b"));
    Files.writeString(
        temp.resolve("a/Base.java"), "package a; public class Base { public int n = 5; }");
    Path file = folder.resolve("my-test.java");
    Files.writeString(
        file,
        "\uFEFFpackage a.b;\r\nrecord First() {}\r\n"
            + "public class Other extends a.Base { void main(String[] x) { IO.println(n + x[0]); } }");
    assertThat(Command.oriel("run", "-n", "1", file.toString(), "!").run())
        .isEqualTo(new Result(0, "5!\n", ""));
  }

  @Test
  void jarRunsAsItsManifestSaysAndEachLineGetsItsRank() throws IOException {
    var manifest = new Manifest();
    Attributes main = manifest.getMainAttributes();
    main.put(Attributes.Name.MANIFEST_VERSION, "1.0");
    main.put(Attributes.Name.MAIN_CLASS, InJar.class.getName());
    main.put(
        Attributes.Name.CLASS_PATH,
        InJar.class.getProtectionDomain().getCodeSource().getLocation().toString());
    main.putValue("Add-Opens", "java.base/java.io java.base/java.lang");
    new JarOutputStream(Files.newOutputStream(temp.resolve("my app.jar")), manifest).close();
    Result result =
        Command.oriel("run", "-n", "2", "--tag-output", "-jar", "my app.jar", "-n").in(temp).run();
    assertThat(result.assertSuccess().outLines())
        .containsExactlyInAnyOrder("[0] 0 [-n]", "[1] 1 [-n]");
    assertThat(result.errLines()).containsExactlyInAnyOrder("[0] open: true", "[1] open: true");
  }

  static final class InJar {
    public static void main(String[] args) {
      System.out.println(System.getenv("ORIEL_RANK") + " " + List.of(args));
      Module base = String.class.getModule();
      System.err.println("open: " + base.isOpen("java.lang", InJar.class.getModule()));
    }
  }

  @Test
  void jarThatCannotRunIsExplained() throws IOException {
    new JarOutputStream(Files.newOutputStream(temp.resolve("lib.jar")), new Manifest()).close();
    Files.writeString(temp.resolve("text.jar"), "text");
    Map.of(
            "-jar lib.jar", "lib.jar names no Main-Class",
            "-jar text.jar", "cannot read text.jar as a jar",
            "-jar none.jar", "none.jar: no such file",
            "lib.jar", "put -jar before it")
        .forEach(
            (words, message) -> {
              Result result =
                  Command.oriel("run", "-n", "2").option(words.split(" ")).in(temp).run();
              assertThat(result.assertStatus(1).errLines())
                  .singleElement()
                  .asString()
                  .contains(message);
            });
  }

  @Test
  void compileErrorIsShownOnce() throws IOException {
    Files.writeString(temp.resolve("Bad.java"), "void main() { int x = ; }");
    Result result = Command.oriel("run", "-n", "3", "Bad.java").in(temp).run().assertStatus(1);
    assertThat(result.err())
        .containsOnlyOnce("Bad.java:1: error")
        .endsWith("oriel: Bad.java does not compile\n");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      value = {
        "run -n 0 Main                 | 2 | '0' is not a number from 1 to",
        "run -n 2 --transport ib Main  | 2 | 'ib' is not one of auto, ",
        "run -n 2 --restart x Main     | 2 | 'x' is not a number from 0 to",
        "run -n 2 Missing.java         | 1 | Missing.java: no such file",
        "run -n 2 Missing              | 1 | no class Missing on the class path",
        "run -n 2 java.lang.String     | 1 | java.lang.String has no void main",
        "bench put_rat                 | 2 | no scenario 'put_rat'",
      })
  void mistakeGetsOneLineThatNamesIt(String arguments, int status, String message) {
    Result result = Command.oriel(arguments.split(" ")).in(temp).run().assertStatus(status);
    assertThat(result.out()).isEmpty();
    assertThat(result.errLines().stream().filter(line -> !line.startsWith("Try ")))
        .singleElement()
        .asString()
        .contains(message);
  }

  @Test
  void jobsFolderThatOthersCanWriteIsRefused() throws IOException {
    Path jobs = Files.createDirectory(temp.resolve("oriel-" + System.getProperty("user.name")));
    Files.setPosixFilePermissions(jobs, PosixFilePermissions.fromString("rwxrwxrwx"));
    Result result = Command.ranks(1, Reporter.class).env("TMPDIR", temp.toString()).run();
    assertThat(result.assertStatus(1).err()).contains(jobs.toString(), "0700");
    assertThat(jobs).isEmptyDirectory();
  }

  static final class Reporter {
    public static void main(String[] args) throws IOException {
      Path secret = Path.of(System.getenv("ORIEL_SECRET_FILE"));
      System.out.println(
          String.join(
              "|",
              System.getenv("ORIEL_RANK") + " of " + System.getenv("ORIEL_SIZE"),
              System.getenv("ORIEL_TRANSPORT"),
              System.getProperty("greeting"),
              List.of(args).toString(),
              System.getenv("ORIEL_SECRET"),
              PosixFilePermissions.toString(Files.getPosixFilePermissions(secret)),
              PosixFilePermissions.toString(Files.getPosixFilePermissions(secret.getParent())),
              new String(System.in.readAllBytes(), UTF_8)));
    }
  }

  static final class Printer {
    static final int LINES = 300;

    static String line(String rank, int number) {
      return rank + ":" + number + rank.repeat(number % 50 == 0 ? 200_000 : number);
    }

    public static void main(String[] args) {
      for (int i = 0; i < LINES; i++) {
        String line = line(System.getenv("ORIEL_RANK"), i);
        System.out.print(line.substring(0, 2));
        System.out.print(line.substring(2));
        System.out.print(i < LINES - 1 ? "\n" : "");
      }
    }
  }
}
