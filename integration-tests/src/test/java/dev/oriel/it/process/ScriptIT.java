package dev.oriel.it.process;

import static org.assertj.core.api.Assertions.assertThat;

import dev.oriel.Cluster;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The {@code ./oriel} script, and {@code oriel classpath}. */
class ScriptIT {
  @TempDir Path temp;

  @Test
  void classpathThroughASymlinkServesPlainJava() throws IOException {
    Path link = Files.createSymbolicLink(temp.resolve("link"), Command.ROOT.resolve("oriel"));
    String path =
        Command.of(link.toString(), "classpath").in(temp).run().assertSuccess().out().strip();
    Files.delete(link);
    assertThat(path).contains("oriel-core", "oriel-transport-tcp");
    assertThat(path.split(":", -1))
        .allSatisfy(jar -> assertThat(Path.of(jar)).isAbsolute().exists());

    Files.writeString(
        temp.resolve("Alone.java"),
        "void main() { dev.oriel.Cluster.runLocal(2, world -> IO.println(world.size())); }");
    String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
    assertThat(Command.of(java, "-cp", path, "Alone.java").in(temp).run().assertSuccess().out())
        .isEqualTo("2\n2\n");
  }

  @Test
  void ranksStartFromTheCacheOrSilentlyWithoutIt() {
    Command logged = Command.plainRanks(1, Joiner.class).jvm("-Xlog:class+load");
    assertThat(logged.run().assertSuccess().out())
        .contains("dev.oriel.Cluster source: shared objects file");
    assertThat(Command.plainRanks(1, Joiner.class).jvm("-XX:+UseZGC").run())
        .isEqualTo(new Result(0, "", ""));
  }

  static final class Joiner {
    public static void main(String[] args) {
      Cluster.join().close();
    }
  }

  /** Maven is replaced by a script that copies the real build, and says that it ran. */
  @Test
  @Tag("slow")
  void buildsOnceForTwoCallersAndAgainOnlyAfterAChange() throws IOException {
    Path checkout = temp.resolve("a checkout");
    Path sources = Files.createDirectories(checkout.resolve("cli/src/main"));
    Files.createDirectories(checkout.resolve("scripts"));
    for (String file :
        List.of(
            "oriel",
            "jvm.options",
            "scripts/find-jdk",
            "scripts/Outline.java",
            "pom.xml",
            "cli/pom.xml")) {
      Files.copy(
          Command.ROOT.resolve(file), checkout.resolve(file), StandardCopyOption.COPY_ATTRIBUTES);
    }
    Path maven = Files.createDirectory(temp.resolve("bin")).resolve("mvn");
    Files.writeString(
        maven,
        """
        #!/bin/sh
        echo maven ran
        cp -R "$BUILT/lib" "$BUILT/oriel-cli.jar" "$BUILT/libraries.txt" cli/target
        """);
    assertThat(maven.toFile().setExecutable(true)).isTrue();
    Command version =
        Command.of(checkout.resolve("oriel").toString(), "--version")
            .env("ORIEL_BUILD", null)
            .env("BUILT", Command.ROOT.resolve("cli/target").toString())
            .env("PATH", maven.getParent() + ":" + System.getenv("PATH"));

    try (Running first = version.start();
        Running second = version.start()) {
      assertThat(first.await().assertSuccess().out()).matches("oriel \\d\\S+\n");
      assertThat(second.await().assertSuccess().out()).isEqualTo(first.out());
      assertThat(first.err() + second.err()).containsOnlyOnce("maven ran");
    }
    assertThat(version.run().assertSuccess().err()).isEmpty();
    Files.createFile(sources.resolve("New.java"));
    assertThat(version.run().assertSuccess().err()).contains("maven ran");
  }
}
