package dev.oriel.config;

import static dev.oriel.config.Settings.invalid;
import static dev.oriel.config.Settings.number;
import static dev.oriel.config.Settings.value;

import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalInt;
import org.jspecify.annotations.Nullable;

/** Fills in, from what a {@link Launcher} says, the settings that the user has left out. */
public final class Launch {
  /** Far enough from torchrun's own port to miss that of a second job, which tends to be next. */
  private static final int TORCHRUN_PORT_OFFSET = 1000;

  private Launch() {}

  /** Returns the size of the job in which the variables give this process a rank, if they do. */
  public static OptionalInt size(Map<String, String> variables) {
    Launcher launcher = launcher(variables, Ancestor.ALL);
    if (launcher != null) {
      return OptionalInt.of(size(variables, launcher));
    }
    return value(variables, "ORIEL_RANK") == null && value(variables, "ORIEL_SIZE") == null
        ? OptionalInt.empty()
        : OptionalInt.of(Settings.of(variables, Rendezvous.inMemory()).size());
  }

  /** Returns the folder in which observers find the jobs that were given no rendezvous. */
  public static Path runningJobs(Map<String, String> variables) {
    return UserFiles.home(variables).resolve(JobFile.RUNNING);
  }

  /** Returns this process's settings. */
  public static Settings settings(Map<String, String> environment) {
    return settings(environment, Ancestor.ALL);
  }

  static Settings settings(Map<String, String> environment, Iterable<Ancestor> ancestors) {
    Launcher launcher = launcher(environment, ancestors);
    if (launcher == null) {
      return Settings.of(environment, null);
    }
    int size = size(environment, launcher);
    String source = launcher.rankVariable();
    int rank = number(source, Objects.requireNonNull(value(environment, source)), 0, size - 1);
    var variables = new HashMap<>(environment);
    variables.put("ORIEL_RANK", Integer.toString(rank));
    variables.put("ORIEL_SIZE", Integer.toString(size));
    return Settings.of(
        variables,
        size == 1 ? Rendezvous.inMemory() : rendezvous(variables, launcher, size, ancestors));
  }

  /** Oriel's own variables win, or a job started from within a launcher's would join that. */
  private static @Nullable Launcher launcher(
      Map<String, String> variables, Iterable<Ancestor> ancestors) {
    return value(variables, "ORIEL_RANK") != null || "1".equals(value(variables, "ORIEL_SIZE"))
        ? null
        : Launcher.detect(variables, ancestors);
  }

  private static int size(Map<String, String> variables, Launcher launcher) {
    String name =
        value(variables, "ORIEL_SIZE") != null ? "ORIEL_SIZE" : launcher.sizeVariable(variables);
    String text = value(variables, name);
    if (text == null) {
      throw invalid(
          "%s has set %s, but does not say how many ranks there are: set ORIEL_SIZE"
              .formatted(launcher.name(), launcher.rankVariable()));
    }
    return number(name, text, 1, Settings.MAX_SIZE);
  }

  private static Rendezvous rendezvous(
      Map<String, String> variables, Launcher launcher, int size, Iterable<Ancestor> ancestors) {
    boolean spansHosts = !launcher.isOnOneHost(variables, size);
    String given = value(variables, "ORIEL_RENDEZVOUS");
    if (given != null) {
      return Rendezvous.parse(given, spansHosts);
    }
    String master = value(variables, "MASTER_ADDR");
    String masterPort = value(variables, "MASTER_PORT");
    boolean hasSecret =
        value(variables, "ORIEL_SECRET") != null || value(variables, "ORIEL_SECRET_FILE") != null;
    // A script under another launcher may have set torchrun's variables from that one's.
    boolean likeTorchrun =
        launcher.equals(Launcher.TORCHRUN)
            || (value(variables, "RANK") != null
                && Integer.toString(size).equals(value(variables, "WORLD_SIZE")));
    if (likeTorchrun && spansHosts && hasSecret && master != null && masterPort != null) {
      int port = number("MASTER_PORT", masterPort, 1, 65535) + TORCHRUN_PORT_OFFSET;
      return new Rendezvous.AtHost(master, port <= 65535 ? port : port - 2 * TORCHRUN_PORT_OFFSET);
    }
    String job = launcher.job(variables, ancestors);
    job = job != null ? job : value(variables, "ORIEL_JOB");
    if (job == null) {
      throw invalid(
          launcher.name()
              + " does not name the job: set ORIEL_RENDEZVOUS to rank 0's HOST:PORT, and ORIEL_SECRET");
    }
    return JobFile.inFolder(UserFiles.home(variables).resolve("jobs"), job, spansHosts);
  }
}
