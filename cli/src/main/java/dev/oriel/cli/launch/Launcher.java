package dev.oriel.cli.launch;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.oriel.Transport;
import dev.oriel.cli.trace.Trace;
import java.io.Console;
import java.io.File;
import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Runs a program as the ranks of a job, each in a JVM of its own on this host.
 *
 * <p>The ranks' output is passed through in whole lines, and rank 0 reads this process's standard
 * input. Neither a rank nor what it starts outlives this process, however it ends.
 */
public final class Launcher {
  private final int ranks;
  private final String program;
  private final List<String> arguments;
  private final List<String> jvmOptions = new ArrayList<>();
  private @Nullable Transport transport;
  private @Nullable String classPath;
  private @Nullable Path traceFile;
  private boolean usersProgram;
  private boolean jar;
  private boolean keepGoing;
  private int restarts;
  private boolean tagOutput;
  private boolean check;
  private boolean inheritOutput;
  private boolean reportsOwnErrors;

  /**
   * Describes a job.
   *
   * @param program the name of a main class, or the path of a source file that ends in ".java"
   */
  public Launcher(int ranks, String program, List<String> arguments) {
    this.ranks = ranks;
    this.program = program;
    // Now, before the job opens descriptors of its own.
    this.arguments = arguments.stream().map(Arguments::shareDescriptor).toList();
  }

  /** Returns the class path that holds every Oriel module, with absolute names. */
  public static String orielClassPath() {
    StringJoiner path = new StringJoiner(File.pathSeparator);
    for (String entry : System.getProperty("java.class.path", "").split(File.pathSeparator, -1)) {
      Path jar = Path.of(entry).toAbsolutePath();
      path.add(jar.toString());
      // Only on demand: it would hide a program's own SLF4J, and makes Netty print warnings.
      if (String.valueOf(jar.getFileName()).startsWith("disni-")
          && "libdisni"
              .equalsIgnoreCase(System.getenv().getOrDefault("ORIEL_RDMA_PROVIDER", "").strip())) {
        path.add(jar.resolveSibling("libdisni/slf4j-api.jar").toString());
      }
    }
    return path.toString();
  }

  /** Sets the transport. Null, the default, leaves the choice to the environment. */
  public Launcher transport(@Nullable Transport transport) {
    this.transport = transport;
    return this;
  }

  /** Adds a user's class path after Oriel's own. Null takes the one that {@code java} would. */
  public Launcher classPath(@Nullable String path) {
    classPath = path;
    usersProgram = true;
    return this;
  }

  /** Adds options for each rank's JVM. */
  public Launcher jvmOptions(List<String> options) {
    jvmOptions.addAll(options);
    return this;
  }

  /** Sets whether the other ranks may finish after one has failed. By default they are ended. */
  public Launcher keepGoing(boolean keepGoing) {
    this.keepGoing = keepGoing;
    return this;
  }

  /** Sets whether the program is the path of a jar, as for {@code java -jar}. */
  public Launcher jar(boolean jar) {
    this.jar = jar;
    return this;
  }

  /** Sets how often, in all, a rank that has failed is started again. By default it never is. */
  public Launcher restarts(int restarts) {
    this.restarts = restarts;
    return this;
  }

  /** Sets whether each line of output starts with its rank. */
  public Launcher tagOutput(boolean tagOutput) {
    this.tagOutput = tagOutput;
    return this;
  }

  /** Sets whether the ranks look for races. Otherwise that is up to the environment. */
  public Launcher check(boolean check) {
    this.check = check;
    return this;
  }

  /** Sets where to write a timeline of the job, however it ends. By default there is none. */
  public Launcher trace(@Nullable Path file) {
    traceFile = file;
    return this;
  }

  /**
   * Hands the ranks this process's own output streams, so that they can see a terminal and draw on
   * it. Lines are then not kept whole: this suits a program in which one rank prints.
   */
  public Launcher inheritOutput() {
    inheritOutput = true;
    return this;
  }

  /**
   * Says that a rank which calls {@code System.exit} has explained why, so that nothing need be
   * added. Uncaught exceptions and signals are still reported.
   */
  public Launcher reportsOwnErrors() {
    reportsOwnErrors = true;
    return this;
  }

  /**
   * Runs the job to its end.
   *
   * @return 0 if every rank succeeded, or else the exit status of the rank that caused the failure
   * @throws LaunchException if the job could not be started
   */
  public int run() throws InterruptedException {
    var policy = new Job.Policy(keepGoing, restarts, tagOutput, reportsOwnErrors);
    try (Job job = new Job(JobFolder.create(), policy)) {
      List<String> command = command(job.folder());
      // After the compiler, whose errors should leave an earlier trace as it is.
      Trace trace = traceFile == null ? null : startTrace(traceFile, job.folder());
      if (trace != null) {
        command.add(1, trace.jvmOption());
      }
      List<String> exact = exactly(command, job.folder());
      job.start(IntStream.range(0, ranks).mapToObj(r -> process(exact, r, job.folder())).toList());
      int status = job.await();
      boolean saved = trace == null || trace.save(System.err);
      return status == 0 && !saved ? 1 : status;
    } catch (IOException e) {
      throw new LaunchException("cannot start the job", e);
    }
  }

  private Trace startTrace(Path file, JobFolder folder) {
    try {
      Trace trace = Trace.start(file, folder.path(), ranks);
      Runtime.getRuntime().addShutdownHook(new Thread(() -> trace.save(System.err), "oriel-trace"));
      return trace;
    } catch (IOException e) {
      throw new LaunchException(Trace.problem(file, e));
    }
  }

  private List<String> command(JobFolder folder) throws IOException {
    String mainClass = program;
    UserOptions options = new UserOptions(System.getenv(), jvmOptions);
    String oriel = orielClassPath() + File.pathSeparator;
    String own =
        classPath != null
            ? classPath
            : options.classPath().orElse(System.getenv().getOrDefault("CLASSPATH", "."));
    String path = usersProgram ? oriel + own : orielClassPath();
    List<String> fromManifest = List.of();
    if (jar) {
      JarProgram manifest = JarProgram.read(Path.of(program));
      mainClass = manifest.mainClass();
      fromManifest = manifest.jvmOptions();
      path = oriel + program + (classPath == null ? "" : File.pathSeparator + classPath);
    } else if (program.endsWith(".jar") && Files.isRegularFile(Path.of(program))) {
      throw new LaunchException(program + " is a jar: put -jar before it");
    } else if (program.endsWith(".java")) {
      if (ModuleLayer.boot().findModule("jdk.compiler").isEmpty()) {
        throw new LaunchException("cannot compile " + program + ": this Java is not a full JDK");
      }
      mainClass =
          SourceProgram.compile(Path.of(program), path, options.forCompiler(), folder.classes());
      // Ahead of the user's class path, which may hold an older build of the same file.
      path = oriel + folder.classes() + File.pathSeparator + own;
    }
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(RankOptions.read());
    command.addAll(cacheOptions(options));
    command.addAll(fromManifest);
    for (String option : jvmOptions) {
      if (!option.startsWith("-") && !option.startsWith("@")) {
        throw new LaunchException(
            "'" + option + "' is not a JVM option: join a value to its option with '='");
      }
      command.add(option);
    }
    command.addAll(List.of("-cp", path, RankMain.class.getName()));
    command.addAll(List.of(folder.path().toString(), mainClass));
    command.addAll(arguments);
    return command;
  }

  /** Hands on the ahead-of-time cache that {@code ./oriel} made, unless the user brings another. */
  private static List<String> cacheOptions(UserOptions options) {
    String cache = System.getProperty("oriel.cache");
    if (cache == null || options.concernClassData()) {
      return List.of();
    }
    // A JVM whose options rule the cache out runs without it, but would say so on its output.
    return List.of("-XX:AOTCache=" + cache, "-Xlog:cds*=off,aot*=off");
  }

  /** Returns the command, or one that runs it if it has bytes that Java cannot pass on. */
  private static List<String> exactly(List<String> command, JobFolder folder) throws IOException {
    StringBuilder script = new StringBuilder();
    for (String name : UserOptions.VARIABLES) {
      String hidden = UserOptions.HIDDEN + name;
      if (hasLostBytes(hidden)) {
        script.append("export %s=\"$%s\"; unset %s\n".formatted(name, hidden, hidden));
      }
    }
    if (script.isEmpty() && command.stream().allMatch(Arguments::isExpressible)) {
      return command;
    }
    script.append("exec ").append(Arguments.quote(command)).append('\n');
    Path file = Files.writeString(folder.path().resolve("rank.sh"), script, ISO_8859_1);
    return List.of("/bin/sh", file.toString());
  }

  /** An inherited variable keeps its bytes, but one that Java renames does not. */
  private static boolean hasLostBytes(String variable) {
    return Arguments.isDamaged(System.getenv().getOrDefault(variable, ""));
  }

  @SuppressWarnings("SystemConsoleNull") // Since JDK 25 it is null again without a terminal.
  private static boolean onTerminal() {
    Console console = System.console();
    return console != null && console.isTerminal();
  }

  private ProcessBuilder process(List<String> command, int rank, JobFolder folder) {
    ProcessBuilder process = new ProcessBuilder(command);
    process.redirectInput(rank == 0 ? Redirect.INHERIT : Redirect.from(new File("/dev/null")));
    // A lone rank has nobody to share a terminal with, and may want System.console().
    if (inheritOutput || (ranks == 1 && !tagOutput && onTerminal())) {
      process.redirectOutput(Redirect.INHERIT).redirectError(Redirect.INHERIT);
    }
    Map<String, String> environment = process.environment();
    for (String name : UserOptions.VARIABLES) {
      String hidden = UserOptions.HIDDEN + name;
      if (environment.containsKey(hidden) && !hasLostBytes(hidden)) {
        environment.put(name, environment.remove(hidden));
      }
    }
    environment.put("ORIEL_RANK", Integer.toString(rank));
    environment.put("ORIEL_SIZE", Integer.toString(ranks));
    environment.put("ORIEL_RENDEZVOUS", "file:" + folder.rendezvous());
    environment.put("ORIEL_SECRET_FILE", folder.secret().toString());
    environment.remove("ORIEL_SECRET");
    if (check) {
      environment.put("ORIEL_CHECK", "true");
    }
    if (transport != null) {
      environment.put("ORIEL_TRANSPORT", TransportOption.nameOf(transport));
    }
    return process;
  }
}
