package dev.oriel.it.cluster;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.oriel.config.Variables;
import dev.oriel.it.process.Command;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

/** A variable that is missing from the list would work, yet draw a warning that it does not. */
class KnownVariablesTest {
  private static final Pattern NAME = Pattern.compile("\\bORIEL_[A-Z_]*[A-Z]\\b");

  @Test
  void everyVariableThatTheProductNamesIsKnown() throws IOException {
    List<Path> places = new ArrayList<>();
    for (String place : List.of("oriel", "docker", "docs", "scripts", "cli/src/archive")) {
      places.add(Command.ROOT.resolve(place));
    }
    for (File module : Command.ROOT.toFile().listFiles()) {
      places.add(module.toPath().resolve("src/main/java"));
    }
    assertThat(namesIn(places)).contains("ORIEL_RANK").isSubsetOf(Variables.KNOWN);
  }

  @Test
  void theManualListsEveryVariable() throws IOException {
    assertThat(namesIn(List.of(Command.ROOT.resolve("docs/settings.md"))))
        .containsAll(Variables.KNOWN);
  }

  private static Set<String> namesIn(List<Path> places) throws IOException {
    Set<String> names = new TreeSet<>();
    for (Path place : places.stream().filter(Files::exists).toList()) {
      try (var files = Files.walk(place)) {
        for (Path file : files.filter(Files::isRegularFile).toList()) {
          String text = Files.readString(file, ISO_8859_1);
          NAME.matcher(text).results().map(MatchResult::group).forEach(names::add);
        }
      }
    }
    return names;
  }
}
