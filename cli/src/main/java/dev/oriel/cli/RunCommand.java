package dev.oriel.cli;

import dev.oriel.cli.launch.JobOptions;
import dev.oriel.cli.launch.Launcher;
import dev.oriel.cli.launch.TransportOption;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.TypeConversionException;

@Command(
    name = "run",
    description = "Starts a program as N ranks on this host.",
    sortOptions = false,
    sortSynopsis = false)
final class RunCommand implements Callable<Integer> {
  @Option(
      names = "-n",
      required = true,
      paramLabel = "N",
      converter = JobOptions.RankCount.class,
      description = "The number of ranks.")
  int ranks;

  @Mixin TransportOption transport = new TransportOption();

  @Option(names = "--keep-going", description = "When a rank fails, let the others finish.")
  boolean keepGoing;

  @Option(
      names = "--restart",
      paramLabel = "N",
      converter = RestartCount.class,
      description = "Start a failed rank again, N times in all, and let the others go on.")
  int restarts;

  @Option(names = "--tag-output", description = "Put the rank before each line of output.")
  boolean tagOutput;

  @Option(names = "--check", description = "Fail on operations that race, and name their lines.")
  boolean check;

  @Option(
      names = "--trace",
      paramLabel = "FILE",
      description = "Write a timeline of all ranks' epochs and calls, as JSON that Perfetto opens.")
  @Nullable Path trace;

  @Option(
      names = {"-cp", "-classpath", "--class-path"},
      paramLabel = "PATH",
      description = "Where the program's classes are. Default: CLASSPATH, or else this folder.")
  @Nullable String classPath;

  @Option(names = "-jar", description = "The program is a jar whose manifest names its main class.")
  boolean jar;

  @Option(
      names = "-J",
      paramLabel = "OPTION",
      description = "An option for each rank's JVM, as in -J-Xmx1g.")
  List<String> jvmOptions = new ArrayList<>();

  @Parameters(
      index = "0",
      paramLabel = "MAIN|File.java|JAR",
      description = "A main class, a source file to compile first, or with -jar a jar.")
  String program = "";

  @Parameters(index = "1..*", paramLabel = "ARG", description = "The program's arguments.")
  List<String> arguments = new ArrayList<>();

  @Override
  public Integer call() throws InterruptedException {
    return new Launcher(ranks, program, arguments)
        .transport(transport.value())
        .classPath(classPath)
        .jvmOptions(jvmOptions)
        .jar(jar)
        .keepGoing(keepGoing)
        .restarts(restarts)
        .tagOutput(tagOutput)
        .check(check)
        .trace(trace)
        .run();
  }

  static final class RestartCount implements ITypeConverter<Integer> {
    @Override
    public Integer convert(String text) {
      if (!text.matches("[0-9]{1,9}")) {
        throw new TypeConversionException("'" + text + "' is not a number from 0 to 999999999");
      }
      return Integer.valueOf(text);
    }
  }
}
