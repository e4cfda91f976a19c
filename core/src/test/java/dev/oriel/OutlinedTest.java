package dev.oriel;

import static org.assertj.core.api.Assertions.assertThat;

import dev.oriel.layout.Copies;
import dev.oriel.wire.Inbox;
import java.io.IOException;
import java.io.InputStream;
import java.lang.classfile.Attributes;
import java.lang.classfile.ClassFile;
import org.junit.jupiter.api.Test;

/** Nothing but the speed of a rank's first seconds would show that the build has left this out. */
class OutlinedTest {
  private static final int MAX_INLINED_BYTES = 325;

  @Test
  void aMarkedMethodIsTooLongToInline() throws IOException {
    assertThat(bytesOf(Copies.class, "copy")).isGreaterThan(MAX_INLINED_BYTES);
  }

  @Test
  void aMarkedPackageKeepsOnlyItsShortMethodsAsTheyAre() throws IOException {
    assertThat(bytesOf(Inbox.class, "drain")).isGreaterThan(MAX_INLINED_BYTES);
    assertThat(bytesOf(Inbox.class, "isStalled")).isLessThan(10);
  }

  private static int bytesOf(Class<?> type, String name) throws IOException {
    try (InputStream file = type.getResourceAsStream(type.getSimpleName() + ".class")) {
      return ClassFile.of().parse(file.readAllBytes()).methods().stream()
          .filter(method -> method.methodName().equalsString(name))
          .flatMap(method -> method.findAttribute(Attributes.code()).stream())
          .findFirst()
          .orElseThrow()
          .codeLength();
    }
  }
}
