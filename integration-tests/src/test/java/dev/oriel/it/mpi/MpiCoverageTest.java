package dev.oriel.it.mpi;

import static org.assertj.core.api.Assertions.assertThat;

import dev.oriel.ErrorClass;
import dev.oriel.it.process.Command;
import java.io.IOException;
import java.lang.classfile.ClassFile;
import java.lang.classfile.constantpool.MemberRefEntry;
import java.lang.invoke.MethodType;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.StreamSupport;
import mpi.MPI;
import org.junit.jupiter.api.Test;

/** Compares the public members of package {@code mpi} with those that {@link MpiIT} runs. */
class MpiCoverageTest {
  /** Programs leave it to the library to call these. */
  private static final Set<String> NOT_CALLED = Set.of("newData", "toString");

  @Test
  void theProgramsUseEveryPublicMember() throws IOException, ClassNotFoundException {
    Set<String> unused = new TreeSet<>();
    for (Path source : files(Command.ROOT.resolve("mpi/src/main/java/mpi"), "[A-Z]*.java")) {
      addMembers(load("mpi." + source.getFileName().toString().replace(".java", "")), unused);
    }
    assertThat(unused).hasSizeGreaterThan(400);
    Path programs = Command.ROOT.resolve("integration-tests/target/test-classes/dev/oriel/it/mpi");
    for (Path program : files(programs, "*.class")) {
      unused.removeAll(references(program));
    }
    assertThat(unused).isEmpty();
  }

  @Test
  void everyErrorClassHasAConstantOfItsOwn() throws ReflectiveOperationException {
    var codes = new ArrayList<Integer>(List.of(MPI.SUCCESS));
    var names = new ArrayList<String>();
    for (Field field : MPI.class.getFields()) {
      if (field.getName().startsWith("ERR_")) {
        codes.add(field.getInt(null));
        names.add(field.getName());
      }
    }
    assertThat(codes).doesNotHaveDuplicates().allMatch(code -> code <= MPI.ERR_LASTCODE);
    assertThat(ErrorClass.values()).allMatch(errorClass -> names.contains("ERR_" + errorClass));
  }

  @Test
  void levelsAndComparisonsAreInOrder() {
    assertThat(
            List.of(
                MPI.THREAD_SINGLE, MPI.THREAD_FUNNELED, MPI.THREAD_SERIALIZED, MPI.THREAD_MULTIPLE))
        .isSorted()
        .doesNotHaveDuplicates();
    assertThat(List.of(MPI.IDENT, MPI.CONGRUENT, MPI.SIMILAR, MPI.UNEQUAL))
        .isSorted()
        .doesNotHaveDuplicates();
  }

  private static void addMembers(Class<?> type, Set<String> members) {
    if (!Modifier.isPublic(type.getModifiers())) {
      return;
    }
    // What a type inherits from a hidden superclass counts as its own.
    Class<?> owner = type;
    do {
      for (Method method : owner.getDeclaredMethods()) {
        if (isVisible(method) && !NOT_CALLED.contains(method.getName())) {
          var signature = MethodType.methodType(method.getReturnType(), method.getParameterTypes());
          members.add(member(type, method.getName(), signature.descriptorString()));
        }
      }
      owner = owner.getSuperclass();
    } while (owner != null && !Modifier.isPublic(owner.getModifiers()));
    for (var constructor : type.getConstructors()) {
      var signature = MethodType.methodType(void.class, constructor.getParameterTypes());
      members.add(member(type, "<init>", signature.descriptorString()));
    }
    for (Field field : type.getFields()) {
      // The compiler leaves no trace of an int constant.
      if (field.getType() != int.class) {
        members.add(member(type, field.getName(), field.getType().descriptorString()));
      }
    }
    Arrays.stream(type.getDeclaredClasses()).forEach(nested -> addMembers(nested, members));
  }

  private static boolean isVisible(Method method) {
    return (method.getModifiers() & (Modifier.PUBLIC | Modifier.PROTECTED)) != 0
        && !method.isSynthetic();
  }

  private static Set<String> references(Path program) throws IOException, ClassNotFoundException {
    Set<String> members = new HashSet<>();
    for (var entry : ClassFile.of().parse(program).constantPool()) {
      if (entry instanceof MemberRefEntry reference) {
        Class<?> owner = load(reference.owner().asInternalName().replace('/', '.'));
        for (; owner != null; owner = owner.getSuperclass()) {
          members.add(
              member(owner, reference.name().stringValue(), reference.type().stringValue()));
        }
      }
    }
    return members;
  }

  private static List<Path> files(Path folder, String glob) throws IOException {
    try (var found = Files.newDirectoryStream(folder, glob)) {
      return StreamSupport.stream(found.spliterator(), false).toList();
    }
  }

  private static Class<?> load(String name) throws ClassNotFoundException {
    return Class.forName(name, false, MpiCoverageTest.class.getClassLoader());
  }

  private static String member(Class<?> owner, String name, String descriptor) {
    return owner.getName() + "." + name + " " + descriptor;
  }
}
