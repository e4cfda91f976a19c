package dev.oriel.cli.launch;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.lang.reflect.Method;
import java.net.URI;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** The JVM ignores a compile command that matches nothing, so a stale name would go unnoticed. */
class JvmOptionsTest {
  private static final List<String> CLASSES = new ArrayList<>();

  @BeforeAll
  static void listClasses() throws IOException {
    for (String entry : System.getProperty("java.class.path").split(File.pathSeparator, -1)) {
      if (entry.endsWith(".jar")) {
        try (FileSystem jar = FileSystems.newFileSystem(Path.of(entry))) {
          addClasses(jar.getPath("/"));
        }
      } else if (Path.of(entry).endsWith("classes")) {
        addClasses(Path.of(entry));
      }
    }
    addClasses(Path.of(URI.create("jrt:/java.base")));
  }

  @Test
  void everyPackageClassAndMethodThatItNamesExists() throws IOException {
    List<String> patterns =
        RankOptions.read().stream()
            .filter(option -> option.startsWith("-XX:CompileCommand=") && option.contains(","))
            .map(option -> option.split(",", -1)[1])
            .toList();
    assertThat(patterns.stream().filter(pattern -> !matchesAMethod(pattern)))
        .as("stale names in jvm.options")
        .isEmpty();
  }

  @Test
  void aStaleNameOfEachKindIsNoticed() {
    assertThat(List.of("dev.oriel.*::*", "dev.oriel.Cluster::join", "sun.nio.ch.*::*"))
        .allMatch(JvmOptionsTest::matchesAMethod);
    assertThat(List.of("dev.oriel.gone.*::*", "dev.oriel.Gone::*", "dev.oriel.Cluster::gone"))
        .noneMatch(JvmOptionsTest::matchesAMethod);
  }

  private static boolean matchesAMethod(String pattern) {
    String[] parts = pattern.split("::", -1);
    assertThat(parts).as("%s as Class::method", pattern).hasSize(2);
    return CLASSES.stream()
        .filter(glob(parts[0]).asMatchPredicate())
        .flatMap(JvmOptionsTest::methodsOf)
        .anyMatch(glob(parts[1]).asMatchPredicate());
  }

  private static Pattern glob(String text) {
    return Pattern.compile(Pattern.quote(text).replace("*", "\\E.*\\Q"));
  }

  /** An inherited method does not count, since a command names the class that declares it. */
  private static Stream<String> methodsOf(String name) {
    try {
      Class<?> type = Class.forName(name, false, JvmOptionsTest.class.getClassLoader());
      return Arrays.stream(type.getDeclaredMethods()).map(Method::getName);
    } catch (ClassNotFoundException e) {
      throw new AssertionError(e);
    }
  }

  private static void addClasses(Path root) throws IOException {
    try (Stream<Path> files = Files.walk(root)) {
      files
          .map(file -> root.relativize(file).toString())
          .filter(name -> name.endsWith(".class"))
          .forEach(name -> CLASSES.add(name.replace(".class", "").replace('/', '.')));
    }
  }
}
