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
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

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
      names = "--trace",
      paramLabel = "FILE",
      description = "Write a timeline of all ranks' epochs and calls, as JSON that Perfetto opens.")
  @Nullable Path trace;

  @Option(
      names = {"-cp", "-classpath", "--class-path"},
      paramLabel = "PATH",
      description = "Where the program's classes are. Default: CLASSPATH, or else this folder.")
  @Nullable String classPath;

  @Option(
      names = "-J",
      paramLabel = "OPTION",
      description = "An option for each rank's JVM, as in -J-Xmx1g.")
  List<String> jvmOptions = new ArrayList<>();

  @Parameters(
      index = "0",
      paramLabel = "MAIN|File.java",
      description = "A main class, or a source file to compile first.")
  String program = "";

  @Parameters(index = "1..*", paramLabel = "ARG", description = "The program's arguments.")
  List<String> arguments = new ArrayList<>();

  @Override
  public Integer call() throws InterruptedException {
    return new Launcher(ranks, program, arguments)
        .transport(transport.value())
        .classPath(classPath)
        .jvmOptions(jvmOptions)
        .keepGoing(keepGoing)
        .trace(trace)
        .run();
  }
}
