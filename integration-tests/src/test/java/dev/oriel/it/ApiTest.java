package dev.oriel.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.oriel.it.process.Command;
import java.lang.reflect.Executable;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.lang.reflect.Type;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Keeps {@code api.txt} an exact record of the API, so that no change to it goes unnoticed. */
class ApiTest {
  private static final Path RECORD = Command.ROOT.resolve("integration-tests/src/test/api.txt");

  private final Set<String> signatures = new TreeSet<>();

  @Test
  void theApiIsTheOneOnRecord() throws Exception {
    addPackage("core", "dev.oriel");
    addPackage("global", "dev.oriel.global");
    addPackage("mpi", "mpi");
    if (Boolean.getBoolean("oriel.api.rewrite")) {
      Files.write(RECORD, signatures);
    }

    List<String> recorded = Files.readAllLines(RECORD);
    Stream<String> gone = recorded.stream().filter(line -> !signatures.contains(line));
    Stream<String> added = signatures.stream().filter(line -> !recorded.contains(line));
    assertThat(Stream.concat(gone.map("\n- "::concat), added.map("\n+ "::concat)))
        .as("changes to the API; if they are meant, run this test with -Doriel.api.rewrite")
        .isEmpty();
    assertThat(recorded).isEqualTo(List.copyOf(signatures));
  }

  private void addPackage(String module, String name) throws Exception {
    Path folder = Command.ROOT.resolve(module + "/src/main/java/" + name.replace('.', '/'));
    try (var sources = Files.newDirectoryStream(folder, "[A-Z]*.java")) {
      for (Path source : sources) {
        String simpleName = source.getFileName().toString().replace(".java", "");
        addType(Class.forName(name + "." + simpleName, false, getClass().getClassLoader()));
      }
    }
  }

  private void addType(Class<?> type) throws IllegalAccessException {
    if (!isVisible(type.getModifiers())) {
      return;
    }
    add(type, type.toGenericString());
    for (Type implemented : type.getGenericInterfaces()) {
      add(type, "is a " + implemented.getTypeName());
    }
    for (Executable constructor : type.getDeclaredConstructors()) {
      addCall(type, type, constructor);
    }
    // What a type inherits from a hidden superclass counts as its own.
    Class<?> owner = type;
    do {
      addMembers(type, owner);
      owner = owner.getSuperclass();
    } while (owner != null && !isVisible(owner.getModifiers()));
    if (owner != null && owner != Object.class) {
      add(type, "is a " + owner.getName());
    }
  }

  private void addMembers(Class<?> type, Class<?> owner) throws IllegalAccessException {
    for (Executable method : owner.getDeclaredMethods()) {
      addCall(type, owner, method);
    }
    for (Field field : owner.getDeclaredFields()) {
      if (isVisible(field.getModifiers())) {
        // Programs are compiled with a constant's value, and not with its name.
        String value = field.getType().isPrimitive() ? " = " + field.get(null) : "";
        add(type, unqualified(field.toGenericString(), owner) + value);
      }
    }
    for (Class<?> nested : owner.getDeclaredClasses()) {
      addType(nested);
    }
  }

  private void addCall(Class<?> type, Class<?> owner, Executable call) {
    if (isVisible(call.getModifiers()) && !call.isSynthetic()) {
      add(type, unqualified(call.toGenericString().replace("synchronized ", ""), owner));
    }
  }

  private static String unqualified(String member, Class<?> owner) {
    return member.replace(" " + owner.getName() + ".", " ");
  }

  private void add(Class<?> type, String text) {
    String brief = text.replaceAll("^public |java\\.(lang|util)\\.([a-z]+\\.)*|dev\\.oriel\\.", "");
    signatures.add(type.getName() + ": " + brief);
  }

  private static boolean isVisible(int modifiers) {
    return Modifier.isPublic(modifiers) || Modifier.isProtected(modifiers);
  }
}
