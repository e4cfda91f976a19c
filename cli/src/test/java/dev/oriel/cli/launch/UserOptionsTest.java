package dev.oriel.cli.launch;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class UserOptionsTest {
  @ParameterizedTest
  @CsvSource({
    "-Xshare:on, true",
    "-XX:AOTCache=app.aot, true",
    "-XX:+AutoCreateSharedArchive, true",
    "-XX:SharedArchiveFile=app.jsa, true",
    "-XX:DumpLoadedClassList=classes.txt, true",
    "-Xlog:cds, true",
    "-Dfolder=Archive, false",
    "-XX:ErrorFile=Archive/crash, false",
    "-Xmx1g, false"
  })
  void classDataIsNoticedWhereverItIsSet(String option, boolean concerned, @TempDir Path temp)
      throws IOException {
    Path file = Files.writeString(temp.resolve("options"), "# not -Xshare:off\n" + option);
    assertThat(
            List.of(
                new UserOptions(Map.of(), List.of(option)),
                new UserOptions(Map.of(), List.of("@" + file)),
                new UserOptions(Map.of("JDK_JAVA_OPTIONS", "@" + file), List.of()),
                new UserOptions(Map.of("_JAVA_OPTIONS", "-XX:VMOptionsFile=" + file), List.of()),
                new UserOptions(Map.of("_ORIEL_JAVA_TOOL_OPTIONS", "-ea " + option), List.of())))
        .extracting(UserOptions::concernClassData)
        .containsOnly(concerned);
  }

  @Test
  void valuesMayBeQuotedAndTheLastOneWins() {
    var variables = Map.of("JDK_JAVA_OPTIONS", "-cp 'a b' -Djava.io.tmpdir=\"/it's here\"");
    assertThat(new UserOptions(variables, List.of()).classPath()).contains("a b");
    assertThat(new UserOptions(variables, List.of()).temporaryFolder()).contains("/it's here");
    assertThat(new UserOptions(variables, List.of("--class-path=c")).classPath()).contains("c");
  }

  @Test
  void compilerGetsOnlyWhatConcernsIt() {
    var variables = Map.of("JDK_JAVA_OPTIONS", "-Xmx1g --add-modules a");
    assertThat(new UserOptions(variables, List.of("--add-exports=b/c=d", "-ea")).forCompiler())
        .containsExactly("--add-modules", "a", "--add-exports", "b/c=d");
  }
}
