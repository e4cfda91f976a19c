package dev.oriel.cli.status;

import dev.oriel.RmaException;
import dev.oriel.bootstrap.Observer;
import dev.oriel.cli.launch.LaunchException;
import java.io.Console;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** Shows a running job. Each view compares two surveys, for rates and to confirm a deadlock. */
@Command(
    name = "status",
    description = "Shows a running job: ranks, windows, lock holders, waiters and deadlocks.")
public final class StatusCommand implements Callable<Integer> {
  private static final Duration FIRST_GAP = Duration.ofMillis(500);
  private static final Duration WATCH_GAP = Duration.ofSeconds(1);
  private static final String CLEAR_SCREEN = "\033[H\033[2J";

  @Spec
  @SuppressWarnings("NullAway.Init") // Picocli sets it.
  private CommandSpec spec;

  @Option(names = "--watch", description = "Refreshes every second, until the job ends.")
  private boolean watch;

  @Option(names = "--json", description = "Prints each view as one line of JSON.")
  private boolean json;

  @Option(
      names = "--timeout",
      paramLabel = "SECONDS",
      defaultValue = "2",
      description = "How long a rank gets to answer. Default: ${DEFAULT-VALUE}.")
  private double timeoutSeconds;

  @Option(
      names = "--rendezvous",
      paramLabel = "R",
      description = "The job's HOST:PORT or file:PATH. Default: ORIEL_RENDEZVOUS.")
  private @Nullable String rendezvous;

  @Option(
      names = "--secret-file",
      paramLabel = "FILE",
      description = "Holds the job's secret. Default: ORIEL_SECRET, or ORIEL_SECRET_FILE.")
  private @Nullable Path secretFile;

  @Parameters(
      arity = "0..1",
      paramLabel = "PID",
      description = "The 'oriel run' that started the job, if several run on this host.")
  private @Nullable Long pid;

  @Override
  public Integer call() throws InterruptedException {
    if (!(timeoutSeconds > 0)) {
      throw new ParameterException(spec.commandLine(), "--timeout must be more than 0 seconds");
    } else if (pid != null && (rendezvous != null || secretFile != null)) {
      throw new ParameterException(
          spec.commandLine(), "a PID goes with neither --rendezvous nor --secret-file");
    }
    Duration limit = Duration.ofNanos((long) (timeoutSeconds * 1e9));
    var surveyor = new Surveyor(observer(limit), limit);
    Survey before = surveyor.first();
    for (Duration gap = FIRST_GAP; ; gap = WATCH_GAP) {
      Thread.sleep(gap);
      Survey now = surveyor.next();
      if (now.findsNobody()) {
        if (!watch) {
          throw new LaunchException("the job has just ended");
        }
        System.err.println("oriel: the job has ended");
        return ExitCode.OK;
      }
      print(View.of(before, now));
      if (!watch || System.out.checkError()) {
        return ExitCode.OK;
      }
      before = now;
    }
  }

  private Observer observer(Duration limit) {
    try {
      return pid != null
          ? JobFinder.launchedBy(pid)
          : JobFinder.find(rendezvous, secretFile, limit);
    } catch (RmaException e) {
      throw new LaunchException(String.valueOf(e.getMessage()));
    }
  }

  @SuppressWarnings("SystemConsoleNull") // JDK 25 again returns null without a terminal.
  private void print(View view) {
    if (json) {
      System.out.println(JsonView.of(view));
    } else if (watch) {
      Console console = System.console();
      boolean redraws = console != null && console.isTerminal();
      System.out.println((redraws ? CLEAR_SCREEN : "") + TextView.of(view));
    } else {
      System.out.print(TextView.of(view));
    }
  }
}
