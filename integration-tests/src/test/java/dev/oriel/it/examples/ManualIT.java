package dev.oriel.it.examples;

import static org.assertj.core.api.Assertions.assertThat;

import dev.oriel.it.process.Command;
import dev.oriel.it.process.Result;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The Java code in the README and the guides, taken from the pages themselves. */
class ManualIT {
  private static final Pattern JAVA_BLOCK = Pattern.compile("(?s)```java\n(.*?)```");

  /** The instruction, the program, and the output in the block after it. */
  private static final Pattern PROGRAM =
      Pattern.compile(
          "(?s)Save this as `(\\S+)` and start it with `\\./oriel ([^`]+)`:\\s+"
              + "```java\n(.*?)```(?:(?!```).)*```text\n(.*?)```");

  @TempDir Path temp;

  @Test
  void theReadmesProgramsPrintWhatItShows() throws IOException {
    String readme = Files.readString(Command.ROOT.resolve("README.md"));
    List<MatchResult> programs = PROGRAM.matcher(readme).results().toList();
    assertThat(programs)
        .as("Java blocks with 'Save this as ...' before them and a text block of output after")
        .isNotEmpty()
        .hasSameSizeAs(JAVA_BLOCK.matcher(readme).results().toList());
    for (MatchResult program : programs) {
      Files.writeString(temp.resolve(program.group(1)), program.group(3));
      Result result = Command.oriel(program.group(2).split("\\s+", -1)).in(temp).run();
      assertThat(result.assertSuccess().err()).isEmpty();
      assertThat(wordsByColumn(result.out()))
          .containsExactlyInAnyOrderElementsOf(wordsByColumn(program.group(4)));
    }
  }

  /** Ranks race, so a word may move to another line, but not to another place in its line. */
  private static List<String> wordsByColumn(String output) {
    List<String> placed = new ArrayList<>();
    for (String line : output.lines().toList()) {
      String[] words = line.split(" ", -1);
      for (int column = 0; column < words.length; column++) {
        placed.add(column + ":" + words[column]);
      }
    }
    return placed;
  }

  /** Each becomes a method. The fields are what a snippet may take from those before it. */
  @ParameterizedTest
  @ValueSource(strings = {"guide.md", "global.md"})
  void thePagesSnippetsCompile(String page) throws IOException {
    String guide = Files.readString(Command.ROOT.resolve("docs").resolve(page));
    List<MatchResult> snippets = JAVA_BLOCK.matcher(guide).results().toList();
    assertThat(snippets).isNotEmpty();
    var source =
        new StringBuilder(
            """
            import dev.oriel.*;
            import dev.oriel.global.*;
            Cluster cluster;
            Communicator world;
            Window window;
            int left;
            int right;
            void main() {}
            """);
    for (MatchResult snippet : snippets) {
      source.append(
          "void at%d() throws Exception {\n%s}\n".formatted(snippet.start(), snippet.group(1)));
    }
    Javac.compile(temp, List.of(Files.writeString(temp.resolve("Guide.java"), source)));
  }
}
