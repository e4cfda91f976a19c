package dev.oriel.cli.launch;

import dev.oriel.Transport;
import dev.oriel.cli.trace.Trace;
import java.io.File;
import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/**
 * Runs a program as the ranks of a job, each in a JVM of its own on this host.
 *
 * <p>The ranks' output is passed through in whole lines, and rank 0 reads this process's standard
 * input. No rank outlives this process, however it ends.
 */
public final class Launcher {
  private final int ranks;
  private final String program;
  private final List<String> arguments;
  private final List<String> jvmOptions = new ArrayList<>();
  private @Nullable Transport transport;
  private String classPath = orielClassPath();
  private @Nullable Path traceFile;
  private boolean keepGoing;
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
    this.arguments = List.copyOf(arguments);
  }

  /** Returns the class path that holds every Oriel module, with absolute names. */
  public static String orielClassPath() {
    StringJoiner path = new StringJoiner(File.pathSeparator);
    for (String entry : System.getProperty("java.class.path", "").split(File.pathSeparator, -1)) {
      path.add(Path.of(entry).toAbsolutePath().toString());
    }
    return path.toString();
  }

  /** Sets the transport. Null, the default, leaves the choice to the environment. */
  public Launcher transport(@Nullable Transport transport) {
    this.transport = transport;
    return this;
  }

  /** Adds to the ranks' class path, after Oriel's own. */
  public Launcher classPath(String path) {
    classPath += File.pathSeparator + path;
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
    try (Job job = new Job(JobFolder.create(), keepGoing, reportsOwnErrors)) {
      List<String> command = command(job.folder());
      // After the compiler, whose errors should leave an earlier trace as it is.
      Trace trace = traceFile == null ? null : startTrace(traceFile, job.folder());
      if (trace != null) {
        command.add(1, trace.jvmOption());
      }
      for (int rank = 0; rank < ranks; rank++) {
        job.start(process(command, rank, job.folder()));
      }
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
    String path = classPath;
    if (program.endsWith(".java")) {
      if (ModuleLayer.boot().findModule("jdk.compiler").isEmpty()) {
        throw new LaunchException("cannot compile " + program + ": this Java is not a full JDK");
      }
      boolean preview = jvmOptions.contains("--enable-preview");
      mainClass = SourceProgram.compile(Path.of(program), classPath, preview, folder.classes());
      // Ahead of the user's class path, which may hold an older build of the same file.
      String oriel = orielClassPath();
      path = oriel + File.pathSeparator + folder.classes() + classPath.substring(oriel.length());
    }
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(RankOptions.read());
    command.addAll(archiveOptions());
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

  /** Hands on the class-data archive that {@code ./oriel} made, unless the user brings a cache. */
  private List<String> archiveOptions() {
    String archive = System.getProperty("oriel.archive");
    if (archive == null
        || jvmOptions.stream().anyMatch(o -> o.matches("-XX:.?AOT.*|.*Archive.*"))) {
      return List.of();
    }
    // A JVM whose options rule the archive out runs without it, but would say so on its output.
    return List.of("-XX:SharedArchiveFile=" + archive, "-Xlog:cds*=off,aot*=off");
  }

  private ProcessBuilder process(List<String> command, int rank, JobFolder folder) {
    ProcessBuilder process = new ProcessBuilder(command);
    process.redirectInput(rank == 0 ? Redirect.INHERIT : Redirect.from(new File("/dev/null")));
    if (inheritOutput) {
      process.redirectOutput(Redirect.INHERIT).redirectError(Redirect.INHERIT);
    }
    Map<String, String> environment = process.environment();
    environment.put("ORIEL_RANK", Integer.toString(rank));
    environment.put("ORIEL_SIZE", Integer.toString(ranks));
    environment.put("ORIEL_RENDEZVOUS", "file:" + folder.rendezvous());
    environment.put("ORIEL_SECRET_FILE", folder.secret().toString());
    environment.remove("ORIEL_SECRET");
    if (transport != null) {
      environment.put("ORIEL_TRANSPORT", TransportOption.nameOf(transport));
    }
    return process;
  }
}
