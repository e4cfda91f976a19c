package dev.oriel.cli.launch;

import com.sun.source.tree.ClassTree;
import com.sun.source.tree.CompilationUnitTree;
import com.sun.source.tree.MethodTree;
import com.sun.source.tree.Tree;
import com.sun.source.util.JavacTask;
import java.io.File;
import java.io.IOException;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.StandardCharsets;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import javax.tools.JavaCompiler;
import javax.tools.JavaFileObject;
import javax.tools.SimpleJavaFileObject;
import javax.tools.StandardJavaFileManager;
import javax.tools.StandardLocation;
import javax.tools.ToolProvider;

/** Compiles a source file, with the files beside it that it uses, once for all ranks. */
final class SourceProgram extends SimpleJavaFileObject {
  private final Path file;
  private final String text;

  private SourceProgram(Path file) throws IOException {
    super(file.toUri(), Kind.SOURCE);
    this.file = file;
    if (!Files.isRegularFile(file)) {
      throw new LaunchException(file + ": no such file");
    }
    try {
      String content = Files.readString(file);
      text = content.startsWith("\uFEFF") ? content.substring(1) : content;
    } catch (CharacterCodingException _) {
      throw new LaunchException(file + " is not UTF-8 text");
    }
  }

  /** Returns the name of the main class. The compiler's messages go to standard error. */
  static String compile(Path file, String classPath, List<String> extra, Path output)
      throws IOException {
    List<SourceProgram> source = List.of(new SourceProgram(file));
    List<String> options = new ArrayList<>(List.of("-proc:none", "-g", "-Xprefer:source"));
    options.addAll(extra);
    JavaCompiler compiler = ToolProvider.getSystemJavaCompiler();
    try (StandardJavaFileManager files =
        compiler.getStandardFileManager(null, null, StandardCharsets.UTF_8)) {
      // The package decides where the other files are, so read it first. Errors come up below.
      JavacTask parser = (JavacTask) compiler.getTask(null, files, _ -> {}, options, null, source);
      CompilationUnitTree unit = parser.parse().iterator().next();
      String prefix = unit.getPackageName() == null ? "" : unit.getPackageName() + ".";
      files.setLocationFromPaths(StandardLocation.SOURCE_PATH, sourceRoot(file, prefix));
      files.setLocationFromPaths(StandardLocation.CLASS_PATH, expand(classPath));
      files.setLocationFromPaths(StandardLocation.CLASS_OUTPUT, List.of(output));
      if (!compiler.getTask(null, files, null, options, null, source).call()) {
        throw new LaunchException(file + " does not compile");
      }
      return prefix + mainClass(file, unit);
    } catch (InvalidPathException e) {
      throw e;
    } catch (IllegalArgumentException e) {
      throw new LaunchException(
          "cannot compile " + file + " with " + extra + ": " + e.getMessage());
    }
  }

  /** Returns the first class to declare a main; else one that may inherit it. */
  private static String mainClass(Path file, CompilationUnitTree unit) {
    List<String> all = new ArrayList<>();
    for (Tree declaration : unit.getTypeDecls()) {
      if (declaration instanceof ClassTree type) {
        String name = type.getSimpleName().toString();
        if (declaresMain(type)) {
          return name;
        }
        all.add(file.endsWith(name + ".java") ? 0 : all.size(), name);
      }
    }
    if (all.isEmpty()) {
      throw new LaunchException(file + " declares no class and no main method");
    }
    return all.getFirst();
  }

  private static boolean declaresMain(ClassTree type) {
    return type.getMembers().stream()
        .anyMatch(member -> member instanceof MethodTree m && m.getName().contentEquals("main"));
  }

  private static List<Path> sourceRoot(Path file, String packagePrefix) {
    Path folder = Objects.requireNonNull(file.toAbsolutePath().normalize().getParent());
    if (packagePrefix.isEmpty()) {
      return List.of(folder);
    }
    Path packagePath = Path.of(packagePrefix.replace('.', '/'));
    return folder.endsWith(packagePath)
        ? List.of(folder.resolve("../".repeat(packagePath.getNameCount())).normalize())
        : List.of();
  }

  /** Expands {@code folder/*}, which the {@code java} command does and the compiler's API not. */
  private static List<Path> expand(String classPath) throws IOException {
    List<Path> entries = new ArrayList<>();
    for (String entry : classPath.split(File.pathSeparator, -1)) {
      Path path = Path.of(entry).toAbsolutePath();
      Path folder = path.getParent();
      if (path.endsWith("*") && folder != null && Files.isDirectory(folder)) {
        try (DirectoryStream<Path> jars = Files.newDirectoryStream(folder, "*.{jar,JAR}")) {
          jars.forEach(entries::add);
        }
      } else {
        entries.add(path);
      }
    }
    return entries;
  }

  @Override
  public String getName() {
    return file.toString();
  }

  @Override
  public CharSequence getCharContent(boolean ignoreEncodingErrors) {
    return text;
  }

  /** As under {@code java File.java}, a public class need not be named after its file. */
  @Override
  public boolean isNameCompatible(String simpleName, JavaFileObject.Kind kind) {
    return kind == Kind.SOURCE && !simpleName.endsWith("-info");
  }
}
