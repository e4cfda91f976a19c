package dev.oriel.it.process;

import dev.oriel.Transport;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * A process for a test to run, with a time limit and captured output.
 *
 * {@snippet :
 * Command.ranks(8, Counter.class, "100").jvm("-Xmx128m").run().assertSuccess();
 * Command.oriel("bench", "put_rate").run().out();
 * try (Running job = Command.ranks(3, Victim.class).option("--keep-going").start()) {
 *   job.awaitOut("ready", 3);
 *   Running.signal(job.rank(1), "KILL");
 *   Result result = job.await();
 * }
 * }
 *
 * <p>The system property {@code oriel.it.timeScale} multiplies every limit, for slow machines.
 */
public final class Command {
  /** The root of the repository. */
  public static final Path ROOT =
      Path.of(System.getProperty("oriel.root", "..")).toAbsolutePath().normalize();

  /** For a JVM that does not run long enough to repay the second compiler. */
  public static final List<String> QUICK = List.of("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC");

  private static final String CLASS_PATH = System.getProperty("java.class.path");

  private final List<String> head;
  private final List<String> tail;
  private final Map<String, String> environment = new HashMap<>();
  private Duration limit = Duration.ofMinutes(2);
  private Path directory = Path.of("").toAbsolutePath();
  private byte[] input = {};

  private Command(List<String> head, List<String> tail) {
    this.head = new ArrayList<>(head);
    this.tail = tail;
    environment.put("JAVA_HOME", System.getProperty("java.home"));
    environment.put("LC_ALL", "C.UTF-8");
    // A source that is edited while the tests run must not start a build inside this one.
    environment.put("ORIEL_BUILD", "never");
  }

  /** Any program. */
  public static Command of(String... command) {
    return new Command(List.of(command), List.of());
  }

  /** The {@code ./oriel} script, on the build that Maven has just packaged. */
  public static Command oriel(String... arguments) {
    return of(ROOT.resolve("oriel").toString()).option(arguments);
  }

  /** A main class of the tests, under plain {@code java} with {@link #QUICK}. */
  public static Command java(Class<?> main, String... arguments) {
    Command java = of(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    java.head.addAll(QUICK);
    String path = CLASS_PATH;
    // From scripts/suite. A cache serves only a class path that begins with its jars.
    String cache = System.getProperty("oriel.it.cache");
    if (cache != null) {
      java.option("-XX:AOTCache=" + cache, "-Xlog:cds*=off,aot*=off");
      path = System.getProperty("oriel.it.cachedJars") + File.pathSeparator + path;
    }
    return java.option("-XX:-UsePerfData", "--enable-native-access=ALL-UNNAMED")
        .option("-cp", path, main.getName())
        .option(arguments);
  }

  /** As {@link #plainRanks}, with {@link #QUICK}. */
  public static Command ranks(int count, Class<?> main, String... arguments) {
    return plainRanks(count, main, arguments).jvm(QUICK);
  }

  /**
   * A main class of the tests, as the ranks of {@code oriel run}, with the JVM's own choice of
   * compilers and collector. They can use AssertJ.
   */
  public static Command plainRanks(int count, Class<?> main, String... arguments) {
    List<String> program = new ArrayList<>(List.of(main.getName()));
    program.addAll(List.of(arguments));
    return new Command(oriel("run", "-n", Integer.toString(count)).head, program)
        .option("-cp", CLASS_PATH);
  }

  /** Adds arguments. For {@link #ranks} they go before the main class, to {@code oriel run}. */
  public Command option(String... arguments) {
    head.addAll(List.of(arguments));
    return this;
  }

  /** Puts a wrapper, such as {@code unshare}, in front of the command. */
  public Command under(String... wrapper) {
    head.addAll(0, List.of(wrapper));
    return this;
  }

  /** Makes standard output a small non-blocking pipe, which is read only once it has filled. */
  public Command behindFullNonBlockingPipe() {
    return under(
        "perl",
        "-MFcntl=F_SETFL,F_SETPIPE_SZ,O_NONBLOCK",
        "-e",
        """
        pipe my $reader, my $writer;
        fcntl $writer, F_SETPIPE_SZ, 4096;
        fcntl $writer, F_SETFL, O_NONBLOCK;
        unless (fork) { open STDOUT, ">&", $writer; exec @ARGV }
        vec(my $set = "", fileno $writer, 1) = 1;
        select undef, undef, undef, 0.01 while select undef, my $room = $set, undef, 0;
        close $writer;
        print while <$reader>;
        wait;
        exit($? != 0);
        """);
  }

  /** Adds options for the JVMs of {@link #ranks}. */
  public Command jvm(String... options) {
    return jvm(List.of(options));
  }

  /** As the other form. */
  public Command jvm(List<String> options) {
    for (String option : options) {
      head.add("-J" + option);
    }
    return this;
  }

  /** Chooses the transport. */
  public Command transport(Transport transport) {
    return option("--transport", transport.name());
  }

  /** Sets an environment variable, or with null removes it. */
  public Command env(String name, String value) {
    environment.put(name, value);
    return this;
  }

  /** Sets the working directory. */
  public Command in(Path directory) {
    this.directory = directory;
    return this;
  }

  /** Sets the standard input, which is empty by default. */
  public Command input(String text) {
    input = text.getBytes(StandardCharsets.UTF_8);
    return this;
  }

  /** Sets the time from the start after which any wait fails the test: 2 min by default. */
  public Command limit(Duration limit) {
    this.limit = limit;
    return this;
  }

  /** Runs the process to its end. */
  public Result run() {
    try (Running running = start()) {
      return running.await();
    }
  }

  /** Starts the process. Closing the result kills what is left of it and of its children. */
  public Running start() {
    List<String> command = new ArrayList<>(head);
    command.addAll(tail);
    ProcessBuilder builder = new ProcessBuilder(command).directory(directory.toFile());
    Map<String, String> variables = builder.environment();
    environment.forEach((name, value) -> variables.compute(name, (_, _) -> value));
    try {
      return new Running(builder, input, limit);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
