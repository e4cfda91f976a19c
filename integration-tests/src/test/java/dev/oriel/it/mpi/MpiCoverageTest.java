package dev.oriel.it.mpi;

import static org.assertj.core.api.Assertions.assertThat;

import dev.oriel.ErrorClass;
import java.io.IOException;
import java.io.InputStream;
import java.lang.classfile.ClassFile;
import java.lang.classfile.constantpool.MemberRefEntry;
import java.lang.invoke.MethodType;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import mpi.Comm;
import mpi.Datatype;
import mpi.Group;
import mpi.Info;
import mpi.Intracomm;
import mpi.MPI;
import mpi.MPIException;
import mpi.Request;
import mpi.Status;
import mpi.Win;
import org.junit.jupiter.api.Test;

/** Compares the public members of package {@code mpi} with those that {@link MpiIT} runs. */
class MpiCoverageTest {
  private static final List<Class<?>> API =
      List.of(
          MPI.class,
          Comm.class,
          Intracomm.class,
          Win.class,
          Group.class,
          Info.class,
          Datatype.class,
          Request.class,
          Status.class,
          MPIException.class);

  private static final List<Class<?>> PROGRAMS =
      List.of(
          Tour.class,
          ClassicProgram.class,
          ValueTour.class,
          MessageTour.class,
          OperationTour.class,
          WindowTour.class,
          WindowMisuse.class,
          Ring.class,
          Expect.class,
          Ending.class,
          Profiled.class);

  @Test
  void theProgramsUseEveryPublicMember() throws IOException {
    Set<String> unused = new TreeSet<>();
    for (Class<?> type : API) {
      for (Method method : type.getMethods()) {
        if (method.getDeclaringClass().getPackageName().equals("mpi")) {
          var signature = MethodType.methodType(method.getReturnType(), method.getParameterTypes());
          unused.add(member(type.getName(), method.getName(), signature.descriptorString()));
        }
      }
      for (var constructor : type.getConstructors()) {
        var signature = MethodType.methodType(void.class, constructor.getParameterTypes());
        unused.add(member(type.getName(), "<init>", signature.descriptorString()));
      }
      // The compiler leaves no trace of an int constant.
      Arrays.stream(type.getFields())
          .filter(field -> field.getType() != int.class)
          .forEach(
              field ->
                  unused.add(
                      member(type.getName(), field.getName(), field.getType().descriptorString())));
    }
    assertThat(unused).hasSizeGreaterThan(200);
    for (Class<?> program : PROGRAMS) {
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

  private static Set<String> references(Class<?> program) throws IOException {
    Set<String> members = new HashSet<>();
    try (InputStream in = program.getResourceAsStream(program.getSimpleName() + ".class")) {
      for (var entry : ClassFile.of().parse(in.readAllBytes()).constantPool()) {
        if (entry instanceof MemberRefEntry reference) {
          String owner = reference.owner().asInternalName().replace('/', '.');
          members.add(
              member(owner, reference.name().stringValue(), reference.type().stringValue()));
        }
      }
    }
    return members;
  }

  private static String member(String owner, String name, String descriptor) {
    return owner.replace("Intracomm", "Comm") + "." + name + " " + descriptor;
  }
}
