import java.io.IOException;
import java.lang.classfile.AttributedElement;
import java.lang.classfile.Attributes;
import java.lang.classfile.ClassFile;
import java.lang.classfile.ClassHierarchyResolver;
import java.lang.classfile.ClassModel;
import java.lang.classfile.ClassTransform;
import java.lang.classfile.CodeBuilder;
import java.lang.classfile.CodeTransform;
import java.lang.classfile.MethodModel;
import java.lang.classfile.attribute.CodeAttribute;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Lengthens the methods that are marked {@code Outlined}, until HotSpot will not inline them. The
 * build of core runs it on its folder of classes, with its own class path.
 */
public final class Outline {
  private static final String MARK = "Ldev/oriel/jit/Outlined;";

  /** Up to here, the mark of a class or a package leaves a method alone. */
  private static final int SHORT_BYTES = 100;

  /** HotSpot's FreqInlineSize. */
  private static final int MAX_INLINED_BYTES = 325;

  private static final ClassFile CLASSES =
      ClassFile.of(
          ClassFile.ClassHierarchyResolverOption.of(
              ClassHierarchyResolver.ofResourceParsing(Outline.class.getClassLoader())));

  private Outline() {}

  public static void main(String[] args) throws IOException {
    try (Stream<Path> files = Files.walk(Path.of(args[0]))) {
      for (Path file : files.filter(each -> each.toString().endsWith(".class")).toList()) {
        outline(file);
      }
    }
  }

  private static void outline(Path file) throws IOException {
    ClassModel type = CLASSES.parse(file);
    Path itsPackage = file.resolveSibling("package-info.class");
    boolean all =
        isMarked(type) || (Files.exists(itsPackage) && isMarked(CLASSES.parse(itsPackage)));
    Predicate<MethodModel> due =
        method ->
            bytes(method) <= MAX_INLINED_BYTES
                && (isMarked(method) || (all && bytes(method) > SHORT_BYTES));
    if (type.methods().stream().anyMatch(due)) {
      var lengthen =
          ClassTransform.transformingMethodBodies(due, CodeTransform.endHandler(Outline::pad));
      Files.write(file, CLASSES.transformClass(type, lengthen));
    }
  }

  private static boolean isMarked(AttributedElement element) {
    return element.findAttribute(Attributes.runtimeInvisibleAnnotations()).stream()
        .flatMap(all -> all.annotations().stream())
        .anyMatch(annotation -> annotation.className().equalsString(MARK));
  }

  private static int bytes(MethodModel method) {
    return method.findAttribute(Attributes.code()).map(CodeAttribute::codeLength).orElse(0);
  }

  /** No instruction leads here, so this costs nothing at run time. */
  private static void pad(CodeBuilder code) {
    for (int i = 0; i < MAX_INLINED_BYTES; i++) {
      code.nop();
    }
    code.athrow();
  }
}
