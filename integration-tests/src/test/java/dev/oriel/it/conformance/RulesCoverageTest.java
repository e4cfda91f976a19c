package dev.oriel.it.conformance;

import static org.assertj.core.api.Assertions.assertThat;

import dev.oriel.it.process.Command;
import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.platform.commons.support.ReflectionSupport;

/** Keeps the manual's rules and this suite in step. */
class RulesCoverageTest {
  private static final Pattern RULE = Pattern.compile("\\| ([A-Z]\\d+) \\|.*");
  private static final Pattern SUITE = Pattern.compile(".*\\.(conformance\\.\\w+Test|MpiIT)");

  @Test
  void everyRuleHasATestAndEveryTestedRuleIsInTheManual() throws IOException {
    var rules = new ArrayList<String>();

    for (String line : Files.readAllLines(Command.ROOT.resolve("docs/rules.md"))) {
      var row = RULE.matcher(line);
      if (row.matches()) {
        rules.add(row.group(1));
      }
    }
    Set<String> tested =
        ReflectionSupport.findAllClassesInPackage(
                "dev.oriel.it", _ -> true, SUITE.asMatchPredicate())
            .stream()
            .flatMap(type -> Arrays.stream(type.getDeclaredMethods()))
            .flatMap(method -> Arrays.stream(method.getAnnotationsByType(Tag.class)))
            .map(Tag::value)
            .filter(tag -> tag.matches("[A-Z]\\d+"))
            .collect(Collectors.toSet());
    assertThat(tested).as("the rules that have a test").containsAll(rules);
    assertThat(rules).as("the manual's rules").doesNotHaveDuplicates().containsAll(tested);
  }
}
