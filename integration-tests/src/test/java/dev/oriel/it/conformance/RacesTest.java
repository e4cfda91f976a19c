package dev.oriel.it.conformance;

import static dev.oriel.it.conformance.Fixtures.refused;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.oriel.Epoch;
import dev.oriel.ErrorClass;
import dev.oriel.LockType;
import dev.oriel.RmaException;
import dev.oriel.Window;
import dev.oriel.it.process.Command;
import java.io.IOException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.nio.file.Files;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.platform.commons.support.ReflectionSupport;

/** What {@code Cluster.Builder.check} reports, and what it leaves alone. */
@RanksOnly("the checker")
class RacesTest {
  private static final String SOURCE =
      "integration-tests/src/test/java/dev/oriel/it/conformance/RacyPrograms.java";
  private static final Pattern LINE = Pattern.compile(" at RacyPrograms.java:(\\d+)");

  private static final List<Method> PROGRAMS =
      Arrays.stream(RacyPrograms.class.getDeclaredMethods())
          .filter(each -> Modifier.isPublic(each.getModifiers()))
          .filter(each -> each.getReturnType() == void.class)
          .sorted(Comparator.comparing(Method::getName))
          .toList();

  /** Rank 1 maps the part that the programs use, and rank 2 reaches it by TCP. */
  @Test
  @Tag("V17")
  void everyRacyProgramIsReportedAndNoTwinIs() throws IOException {
    runAll(Fabrics.named("mixed"));
  }

  static void runAll(Fabric fabric) throws IOException {
    assertThat(PROGRAMS).hasSizeGreaterThanOrEqualTo(20);
    List<String> source = Files.readAllLines(Command.ROOT.resolve(SOURCE));
    for (Method program : PROGRAMS) {
      String name = program.getName();
      var report = assertThrows(RmaException.class, () -> run(fabric, program, false), name);
      assertThat(report.errorClass()).as("%s: %s", name, report).isEqualTo(ErrorClass.RMA_CONFLICT);
      assertThat(LINE.matcher(report.getMessage()).results())
          .as("%s: %s", name, report)
          .map(line -> source.get(Integer.parseInt(line.group(1)) - 1))
          .hasSize(2)
          .allMatch(line -> line.endsWith("// race"));
      assertDoesNotThrow(() -> run(fabric, program, true), name);
    }
  }

  @Test
  @Tag("V17")
  void aConflictIsFoundAfterThousandsOfOperationsAndChangesNothing() {
    checking(Fabrics.named("shm"))
        .run(
            1,
            world -> {
              try (Window window = world.allocateWindow(Long.BYTES);
                  Epoch _ = window.lock(LockType.SHARED, 0)) {
                for (int i = 0; i < 1500; i++) {
                  window.putLong(0, 0, i);
                  window.flush(0);
                }
                window.putLong(0, 0, -1);
                refused(ErrorClass.RMA_CONFLICT, () -> window.putLong(0, 0, -2));
                window.flush(0);
                assertThat(window.getLong(0, 0)).isEqualTo(-1);
              }
            });
  }

  private static void run(Fabric fabric, Method program, boolean fixed) {
    checking(fabric)
        .run(
            3,
            world -> {
              try (Window window = world.allocateWindow(128)) {
                ReflectionSupport.invokeMethod(program, new RacyPrograms(world, window, fixed));
              }
            });
  }

  private static Fabric checking(Fabric fabric) {
    return fabric.with(builder -> builder.check(true));
  }
}
