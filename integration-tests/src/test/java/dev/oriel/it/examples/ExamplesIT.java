package dev.oriel.it.examples;

import static org.assertj.core.api.Assertions.assertThat;

import dev.oriel.Transport;
import dev.oriel.it.process.Command;
import dev.oriel.it.process.Result;
import java.awt.image.BufferedImage;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import javax.imageio.ImageIO;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Every program in {@code examples}. Each checks its own result. */
@Tag("slow")
@Execution(ExecutionMode.CONCURRENT)
class ExamplesIT {
  private static final Path FOLDER = Command.ROOT.resolve("examples");

  @TempDir static Path classes;
  @TempDir Path temp;

  static List<String> examples() throws IOException {
    try (Stream<Path> files = Files.list(FOLDER)) {
      return files
          .map(file -> file.getFileName().toString())
          .filter(name -> name.endsWith(".java"))
          .map(name -> name.replace(".java", ""))
          .sorted()
          .toList();
    }
  }

  /** Only the first test runs from source, since compiling takes as long as running. */
  @BeforeAll
  static void compile() throws IOException {
    Javac.compile(
        classes, examples().stream().map(name -> FOLDER.resolve(name + ".java")).toList());
  }

  @ParameterizedTest
  @MethodSource("examples")
  void runsFromSourceOnFourRanks(String name) {
    assertPassed(run(4).option("examples/" + name + ".java").in(Command.ROOT).run());
  }

  @ParameterizedTest
  @MethodSource("examples")
  void isListedAndUsesThePublicApiAlone(String name) throws IOException {
    assertThat(FOLDER.resolve("README.md")).content().contains("(" + name + ".java)");
    assertThat(Files.readString(FOLDER.resolve(name + ".java")))
        .doesNotContainPattern("dev\\.oriel\\.(?!global\\.)[a-z]");
  }

  @ParameterizedTest
  @MethodSource("examples")
  void runsOnOtherNumbersOfRanks(String name) {
    assertPassed(compiled(1, Transport.SHM).option(name).run());
    assertPassed(compiled(2, Transport.TCP).option(name).run());
    assertPassed(compiled(3, Transport.SHM).option(name).run());
    assertPassed(compiled(7, Transport.TCP).option(name).run());
  }

  @ParameterizedTest
  @MethodSource("examples")
  void hasNoRace(String name) {
    assertPassed(compiled(3, Transport.SHM).option("--check", name).run());
    assertPassed(compiled(3, Transport.TCP).option("--check", name).run());
  }

  @Test
  void checkNamesBothLinesOfARaceBetweenProcesses() throws IOException {
    Path source =
        Files.writeString(
            temp.resolve("Racy.java"),
            """
            import dev.oriel.*;
            void main() {
              try (Cluster cluster = Cluster.join();
                  Window window = cluster.world().allocateWindow(8);
                  Epoch _ = window.lock(LockType.SHARED, 0)) {
                if (cluster.world().rank() == 0) window.putLong(0, 0, 1);
                else window.getLong(0, 0);
              }
            }
            """);
    Result result = run(2).option("--check", source.toString()).run();
    result.assertStatus(1);
    assertThat(result.err())
        .contains("RMA_CONFLICT", "0's putLong at Racy.java:6", "1's getLong at Racy.java:7");
  }

  @ParameterizedTest
  @EnumSource(names = {"SHM", "TCP"})
  void theBankFinishesTheTransferOfADeadRank(Transport transport) {
    Result result = compiled(4, transport).option("--keep-going", "Bank", "kill").run();
    result.assertStatus(9);
    assertThat(result.err()).contains("oriel: rank 3 ").doesNotContain("Exception");
    assertThat(result.errLines()).filteredOn(line -> line.contains("rank 3 has failed")).hasSize(3);
    assertThat(result.outLines())
        .satisfiesExactlyInAnyOrder(
            line -> assertThat(line).isEqualTo("finished a transfer of 75 from 0 to 1"),
            line -> assertThat(line).startsWith("ok: 3 of 4 accounts are left"));
  }

  @Test
  void resilientHeatGetsTheSameNumbersWithANewRankZero() {
    assertReplaces(0, Transport.SHM);
  }

  @Test
  void resilientHeatGetsTheSameNumbersWithAnotherNewRank() {
    assertReplaces(2, Transport.TCP);
  }

  private void assertReplaces(int rank, Transport transport) {
    Result result =
        compiled(3, transport).option("--restart", "1", "ResilientHeat", "kill", "" + rank).run();
    assertThat(result.assertSuccess().outLines())
        .containsExactlyInAnyOrder(
            "rank " + rank + " resumes from step 200", "ok: 400 steps match a run on one thread");
  }

  @Test
  void heatDrawsAPictureInTheTemporaryFolder() throws IOException {
    String out = compiled(1, Transport.SHM).option("Heat").run().assertSuccess().out();
    Path file = Path.of(out.substring(out.indexOf("see ") + "see ".length()).strip());
    assertThat(file).hasParent(temp);
    BufferedImage image = ImageIO.read(file.toFile());
    assertThat(image.getRGB(0, 0) & 0xffffff).as("the cold rim").isZero();
    assertThat(image.getRGB(295, 100) & 0xffff00).as("the hot disc").isEqualTo(0xffff00);
  }

  private Command run(int ranks) {
    return Command.oriel("run", "-n", Integer.toString(ranks))
        .jvm("-Djava.io.tmpdir=" + temp)
        .jvm(Command.QUICK);
  }

  private Command compiled(int ranks, Transport transport) {
    return run(ranks).transport(transport).option("-cp", classes.toString());
  }

  private static void assertPassed(Result result) {
    assertThat(result.assertSuccess().err()).isEmpty();
    assertThat(result.outLines()).filteredOn(line -> line.startsWith("ok: ")).hasSize(1);
  }
}
