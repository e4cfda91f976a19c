package dev.oriel.cli;

import dev.oriel.cli.bench.BenchCommand;
import dev.oriel.cli.demo.DemoCommand;
import dev.oriel.cli.doctor.DoctorCommand;
import dev.oriel.cli.launch.Arguments;
import dev.oriel.cli.launch.JoinedJob;
import dev.oriel.cli.launch.LaunchException;
import dev.oriel.cli.serve.ServeCommand;
import dev.oriel.cli.status.StatusCommand;
import java.io.PrintWriter;
import java.nio.file.InvalidPathException;
import java.util.Objects;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.IVersionProvider;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ParseResult;
import picocli.CommandLine.ScopeType;
import picocli.CommandLine.UnmatchedArgumentException;

/** The {@code oriel} command. */
@Command(
    name = "oriel",
    description = "One-sided access to the memory of other JVMs.",
    mixinStandardHelpOptions = true,
    versionProvider = Main.Version.class,
    scope = ScopeType.INHERIT,
    subcommands = {
      DemoCommand.class,
      RunCommand.class,
      ServeCommand.class,
      BenchCommand.class,
      DoctorCommand.class,
      StatusCommand.class,
      ClasspathCommand.class,
    })
public final class Main {
  private Main() {}

  /** Runs a subcommand and exits with its status. */
  public static void main(String[] args) {
    CommandLine command = commandLine();
    if (args.length == 0) {
      command.usage(command.getErr());
      System.exit(CommandLine.ExitCode.USAGE);
    }
    int status = command.execute(Arguments.recover(args));
    if (status != JoinedJob.STILL_SERVING) {
      System.exit(status);
    }
  }

  static CommandLine commandLine() {
    CommandLine command =
        new CommandLine(new Main())
            .setCaseInsensitiveEnumValuesAllowed(true)
            // An argument such as @name belongs to the user's program.
            .setExpandAtFiles(false)
            .setParameterExceptionHandler((e, _) -> explainMisuse(e))
            .setExecutionExceptionHandler(Main::explainFailure);
    Objects.requireNonNull(command.getSubcommands().get("run")).setStopAtPositional(true);
    return command;
  }

  private static int explainMisuse(ParameterException e) {
    PrintWriter err = e.getCommandLine().getErr();
    err.println("oriel: " + e.getMessage());
    UnmatchedArgumentException.printSuggestions(e, err);
    err.println("Try '" + e.getCommandLine().getCommandSpec().qualifiedName() + " --help'.");
    return CommandLine.ExitCode.USAGE;
  }

  private static int explainFailure(Exception e, CommandLine command, ParseResult parsed)
      throws Exception {
    String problem =
        switch (e) {
          case LaunchException _ -> e.getMessage();
          case InvalidPathException name ->
              name.getInput() + ": this locale cannot express the name; try LC_ALL=C.UTF-8";
          default -> throw e;
        };
    command.getErr().println("oriel: " + problem);
    return CommandLine.ExitCode.SOFTWARE;
  }

  static final class Version implements IVersionProvider {
    @Override
    public String[] getVersion() {
      String version = Main.class.getPackage().getImplementationVersion();
      return new String[] {"oriel " + Objects.requireNonNullElse(version, "(unpackaged)")};
    }
  }
}
