package dev.oriel.cli.status;

import dev.oriel.bootstrap.Observer;
import dev.oriel.cli.launch.LaunchException;
import dev.oriel.cli.launch.LaunchedJob;
import dev.oriel.config.Launch;
import dev.oriel.config.Variables;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Gatherers;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Works out which job is meant, and with which secret to ask it. */
final class JobFinder {
  /** On a launcher's command line, the user's words follow this one. */
  private static final String MAIN_CLASS = "dev.oriel.cli.Main";

  private static final int MAX_PROBES = 32;

  /**
   * A job that has left files.
   *
   * @param line the command that shows it if it is alive, or else what is wrong
   */
  private record Candidate(boolean alive, String line, Supplier<Observer> observer) {}

  private JobFinder() {}

  /** Finds the job that the options or else the variables name, or else the user's only one. */
  static Observer find(@Nullable String rendezvous, @Nullable Path secretFile, Duration limit) {
    Map<String, String> variables = Variables.tidy(System.getenv());
    String where = rendezvous != null ? rendezvous : variables.getOrDefault("ORIEL_RENDEZVOUS", "");
    if (rendezvous != null || !where.isBlank()) {
      return new Observer(where.strip(), secretFile == null ? variables : secretIn(secretFile));
    } else if (secretFile != null) {
      throw new LaunchException("--secret-file needs --rendezvous or ORIEL_RENDEZVOUS");
    }
    Path folder = Launch.runningJobs(variables);
    List<Candidate> jobs = new ArrayList<>();
    LaunchedJob.all().forEach(job -> jobs.add(candidate(job)));
    File[] files = folder.toFile().listFiles((_, name) -> !name.startsWith("."));
    Stream.of(files == null ? new File[0] : files)
        .sorted()
        .gather(Gatherers.mapConcurrent(MAX_PROBES, file -> probe(file, variables, limit)))
        .forEachOrdered(jobs::add);
    return onlyLiveOf(jobs, "no job is running in " + LaunchedJob.home() + " or " + folder);
  }

  static Observer launchedBy(long pid) {
    return onlyLiveOf(
        LaunchedJob.all().stream()
            .filter(job -> job.pid() == pid)
            .map(JobFinder::candidate)
            .toList(),
        "no job started by process " + pid + " is running in " + LaunchedJob.home());
  }

  private static Observer onlyLiveOf(List<Candidate> jobs, String none) {
    List<Candidate> live = jobs.stream().filter(Candidate::alive).toList();
    if (live.size() == 1) {
      return live.getFirst().observer().get();
    }
    var message =
        new StringBuilder(
            live.isEmpty()
                ? none + "; for any other job, give --rendezvous"
                : live.size() + " jobs are running; choose one:");
    (live.isEmpty() ? jobs : live)
        .forEach(job -> message.append("\n  ").append(Plain.text(job.line())));
    throw new LaunchException(message.toString());
  }

  private static Candidate candidate(LaunchedJob job) {
    String line =
        job.alive()
            ? "oriel status " + job.pid() + commandOf(job)
            : job.folder() + " is left from a killed job, and can be removed";
    return new Candidate(job.alive(), line, () -> observe(job));
  }

  private static Observer observe(LaunchedJob job) {
    if (!Files.exists(job.rendezvous())) {
      throw new LaunchException(
          "rank 0 of the job started by process " + job.pid() + " has not yet called Cluster.join");
    }
    return new Observer("file:" + job.rendezvous(), secretIn(job.secret()));
  }

  /** Only an answer tells the file of a running job from one that a killed job has left. */
  private static Candidate probe(File file, Map<String, String> variables, Duration limit) {
    var observer = new Observer("file:" + file, variables);
    try {
      Survey survey = new Surveyor(observer, limit).first();
      if (survey.snapshots().isEmpty()) {
        return new Candidate(
            false, "no rank of " + observer.rendezvous() + " answers", () -> observer);
      }
      return new Candidate(
          true, "oriel status --rendezvous " + observer.rendezvous(), () -> observer);
    } catch (LaunchException e) {
      return new Candidate(false, String.valueOf(e.getMessage()), () -> observer);
    }
  }

  private static Map<String, String> secretIn(Path file) {
    Map<String, String> variables = Variables.tidy(System.getenv());
    variables.remove("ORIEL_SECRET");
    variables.put("ORIEL_SECRET_FILE", file.toString());
    return variables;
  }

  private static String commandOf(LaunchedJob job) {
    List<String> words =
        ProcessHandle.of(job.pid())
            .flatMap(process -> process.info().arguments())
            .map(List::of)
            .orElse(List.of());
    int main = words.indexOf(MAIN_CLASS);
    return main < 0 ? "" : "  # oriel " + String.join(" ", words.subList(main + 1, words.size()));
  }
}
