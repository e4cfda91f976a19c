package dev.oriel.it.mpi;

import static org.assertj.core.api.Assertions.assertThat;

import dev.oriel.Interceptor;
import dev.oriel.Transport;
import dev.oriel.it.process.Command;
import dev.oriel.it.process.Result;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Package {@code mpi} keeps its state in statics, so each rank is a real process. */
@Execution(ExecutionMode.CONCURRENT)
class MpiIT {
  private static final String JAVA =
      Path.of(System.getProperty("java.home"), "bin", "java").toString();
  private static final String CLASS_PATH = System.getProperty("java.class.path");

  @Test
  void everyMemberWorks() {
    tour(Transport.TCP, 2);
  }

  @Tag("slow")
  @ParameterizedTest
  @CsvSource({"TCP,1", "TCP,2", "TCP,3", "TCP,4", "SHM,1", "SHM,2", "SHM,3", "SHM,4"})
  void everyMemberWorksOn(Transport transport, int ranks) {
    tour(transport, ranks);
    Result aborted = Command.ranks(ranks, Ending.class, "ABORT").transport(transport).run();
    assertThat(aborted.assertStatus(7).out()).isEmpty();
  }

  private static void tour(Transport transport, int ranks) {
    Result result = Command.ranks(ranks, Tour.class).transport(transport).run().assertSuccess();
    assertThat(result.outLines()).isEqualTo(Collections.nCopies(ranks, "toured"));
    assertThat(result.err()).isEmpty();
  }

  @Tag("V16")
  @Test
  void requestOfAnOperationIsNeitherCancelledNorFreed() {
    Result result = Command.ranks(2, OperationRequests.class).run().assertSuccess();
    assertThat(result.outLines()).containsExactly("refused", "refused");
  }

  @Tag("slow")
  @Test
  void abortingHandlerOfACommunicatorEndsItsRanks() {
    Result result = Command.ranks(2, Ending.class, "ABORTING").run().assertStatus(1);
    assertThat(result.out()).isEmpty();
    assertThat(result.err()).contains("the program raised error 74");
  }

  @Tag("slow")
  @ParameterizedTest
  @CsvSource({"TCP", "SHM"})
  void deathFailsTheCallsUnderWayAndTheSurvivorsRegroup(Transport transport) {
    Command job = Command.ranks(4, Survivors.class).transport(transport).option("--keep-going");
    assertThat(job.run().assertStatus(9).outLines())
        .isEqualTo(Collections.nCopies(3, "the survivors' ranks add up to 3"));
  }

  @Test
  void sourceFileRunsUnchanged() {
    Path source =
        Command.ROOT.resolve(
            "integration-tests/src/test/java/dev/oriel/it/mpi/ClassicProgram.java");
    Result result = Command.oriel("run", "-n", "4", source.toString()).run().assertSuccess();
    assertThat(result.outLines()).hasSize(4).allMatch(line -> line.endsWith("of 4 is right"));
  }

  @Test
  void errorIsFatalByDefaultAndShowsItsMessageAndStack() {
    Result result = Command.ranks(2, Ending.class, "FATAL").run().assertStatus(1);
    assertThat(result.out()).isEmpty();
    assertThat(result.err()).contains("at " + Ending.class.getName() + ".main");
    assertThat(result.errLines().getLast())
        .startsWith("oriel: rank 1 failed: mpi.MPIException: ERR_RMA_SYNC: unlock on window");
  }

  @Tag("slow")
  @Test
  void fatalHandlerNeedsNoLauncher() {
    Result result = Command.of(JAVA, "-cp", CLASS_PATH, Ending.class.getName(), "RAISED").run();
    assertThat(result.assertStatus(1).out()).isEmpty();
    assertThat(result.err())
        .contains("the program raised error 26", Ending.class.getName() + ".main");
  }

  @Test
  void interceptorSeesEachCallOnceAndLocksLeftOpenEndCleanly() {
    Result result = Command.ranks(2, Profiled.class).run().assertSuccess();
    assertThat(result.outLines()).containsExactly("profiled", "profiled");
    assertThat(result.err()).isEmpty();
  }

  @Tag("slow")
  @Test
  void interceptorIsFoundOnTheClassPath(@TempDir Path folder) throws IOException {
    Path services = Files.createDirectories(folder.resolve("META-INF/services"));
    Files.writeString(services.resolve(Interceptor.class.getName()), Profiled.class.getName());
    String path = CLASS_PATH + File.pathSeparator + folder;
    Result result = Command.of(JAVA, "-cp", path, Profiled.class.getName(), "listed").run();
    assertThat(result.assertSuccess().outLines()).containsExactly("profiled");
  }

  @Tag("slow")
  @Test
  void programThatSkipsFinalizeStillEnds() {
    assertThat(Command.ranks(3, Ending.class, "NO_FINALIZE").run().assertSuccess().err()).isEmpty();
  }

  @Tag("slow")
  @Test
  void sizeOverFourGibibytesDoesNotWrap() {
    Result result = Command.ranks(1, Ending.class, "HUGE").jvm("-XX:MaxDirectMemorySize=5g").run();
    assertThat(result.assertSuccess().outLines()).containsExactly("survived");
  }
}
