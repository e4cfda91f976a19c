package dev.oriel.cli.status;

import dev.oriel.bootstrap.Observer;
import dev.oriel.cli.launch.LaunchException;
import dev.oriel.cli.launch.LaunchedJob;
import dev.oriel.config.Variables;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Works out which job is meant, and with which secret to ask it. */
final class JobFinder {
  /** On a launcher's command line, the user's words follow this one. */
  private static final String MAIN_CLASS = "dev.oriel.cli.Main";

  private JobFinder() {}

  /** Finds the job that the options or else the variables name, or else the only local one. */
  static Observer find(@Nullable String rendezvous, @Nullable Path secretFile) {
    Map<String, String> variables = Variables.tidy(System.getenv());
    String where = rendezvous != null ? rendezvous : variables.getOrDefault("ORIEL_RENDEZVOUS", "");
    if (rendezvous != null || !where.isBlank()) {
      return new Observer(where.strip(), secretFile == null ? variables : secretIn(secretFile));
    } else if (secretFile != null) {
      throw new LaunchException("--secret-file needs --rendezvous or ORIEL_RENDEZVOUS");
    }
    return onlyLiveOf(LaunchedJob.all(), "no job");
  }

  static Observer launchedBy(long pid) {
    return onlyLiveOf(
        LaunchedJob.all().stream().filter(job -> job.pid() == pid).toList(),
        "no job started by process " + pid);
  }

  private static Observer onlyLiveOf(List<LaunchedJob> jobs, String none) {
    List<LaunchedJob> live = jobs.stream().filter(LaunchedJob::alive).toList();
    if (live.isEmpty()) {
      var message = new StringBuilder(none + " is running in " + LaunchedJob.home());
      message.append("; for a job on a cluster, give --rendezvous");
      for (LaunchedJob stale : jobs) {
        message.append(
            "\n  %s is left from a killed job, and can be removed".formatted(plain(stale)));
      }
      throw new LaunchException(message.toString());
    } else if (live.size() > 1) {
      var message = new StringBuilder(live.size() + " jobs are running; choose one:");
      live.forEach(job -> message.append("\n  oriel status " + job.pid() + commandOf(job)));
      throw new LaunchException(message.toString());
    }
    LaunchedJob job = live.getFirst();
    if (!Files.exists(job.rendezvous())) {
      throw new LaunchException(
          "rank 0 of the job started by process " + job.pid() + " has not yet called Cluster.join");
    }
    return new Observer("file:" + job.rendezvous(), secretIn(job.secret()));
  }

  private static String plain(LaunchedJob job) {
    return Plain.text(job.folder().toString());
  }

  private static Map<String, String> secretIn(Path file) {
    return Map.of("ORIEL_SECRET_FILE", file.toString());
  }

  private static String commandOf(LaunchedJob job) {
    List<String> words =
        ProcessHandle.of(job.pid())
            .flatMap(process -> process.info().arguments())
            .map(List::of)
            .orElse(List.of());
    int main = words.indexOf(MAIN_CLASS);
    return main < 0
        ? ""
        : "  # oriel " + Plain.text(String.join(" ", words.subList(main + 1, words.size())));
  }
}
