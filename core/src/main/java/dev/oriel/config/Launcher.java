package dev.oriel.config;

import static dev.oriel.config.Settings.value;
import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A program that starts a process as one of several, and the variables in which it says so. The
 * name of a variable that it lacks is empty.
 *
 * @param localSizeVariable counts the ranks on this host
 * @param daemon matches the name of the process that starts the ranks
 * @param jobVariables are the same for all ranks, and tell the job from any other that is running
 */
record Launcher(
    String name,
    String rankVariable,
    String sizeVariable,
    String localSizeVariable,
    String hostCountVariable,
    String daemon,
    List<String> jobVariables) {

  static final Launcher TORCHRUN =
      new Launcher("torchrun", "RANK", "WORLD_SIZE", "LOCAL_WORLD_SIZE", "", "")
          .namedBy(
              "MASTER_ADDR", "MASTER_PORT", "TORCHELASTIC_RUN_ID", "TORCHELASTIC_RESTART_COUNT");

  private static final String HYDRA = "hydra_pmi_proxy";
  private static final String PRRTE = "prte(d|run)?";

  private static final Launcher SLURM =
      new Launcher(
              "slurm",
              "SLURM_PROCID",
              "SLURM_STEP_NUM_TASKS",
              "",
              "SLURM_STEP_NUM_NODES",
              "slurmstepd.*")
          .namedBy("SLURM_JOB_ID", "SLURM_STEP_ID", "SLURM_RESTART_COUNT", "SLURM_CLUSTER_NAME");

  /** Several set the PMI or PMIx variables besides their own, so those come last. */
  private static final List<Launcher> KNOWN =
      List.of(
          TORCHRUN,
          // Before Open MPI 5 the namespace has only 16 bits that vary. The other value is random.
          new Launcher(
                  "mpirun",
                  "OMPI_COMM_WORLD_RANK",
                  "OMPI_COMM_WORLD_SIZE",
                  "OMPI_COMM_WORLD_LOCAL_SIZE",
                  "",
                  "orte(d|run)|mpirun|" + PRRTE)
              .namedBy("PMIX_NAMESPACE", "OMPI_MCA_orte_precondition_transports"),
          new Launcher(
                  "flux", "FLUX_TASK_RANK", "FLUX_JOB_SIZE", "", "FLUX_JOB_NNODES", "flux-shell")
              .namedBy("FLUX_JOB_ID", "FLUX_JOB_ID_PATH"),
          SLURM,
          new Launcher("mpiexec", "PMI_RANK", "PMI_SIZE", "MPI_LOCALNRANKS", "", HYDRA)
              .namedBy("I_MPI_HYDRA_UUID"),
          new Launcher("mpiexec -pmi-port", "PMI_ID", "", "MPI_LOCALNRANKS", "", HYDRA),
          new Launcher("PMIx", "PMIX_RANK", "", "", "", PRRTE).namedBy("PMIX_NAMESPACE"),
          new Launcher("PALS", "PALS_RANKID", "", "PALS_LOCAL_SIZE", "", "").namedBy("PALS_APID"),
          new Launcher("aprun", "ALPS_APP_PE", "", "", "", "").namedBy("ALPS_APP_ID"),
          new Launcher("mpirun_rsh", "MV2_COMM_WORLD_RANK", "MV2_COMM_WORLD_SIZE", "", "", ""));

  /** No launcher starts a pod, so this one counts only if there is no other. */
  private static final Launcher KUBERNETES =
      new Launcher("Kubernetes", "JOB_COMPLETION_INDEX", "", "", "", "");

  /** Slurm numbers its pseudo-steps, such as the shell of salloc, from here. */
  private static final long FIRST_SPECIAL_STEP = 0xFFFF_FFF0L;

  private Launcher(
      String name, String rank, String size, String localSize, String hostCount, String daemon) {
    this(name, rank, size, localSize, hostCount, daemon, List.of());
  }

  private Launcher namedBy(String... job) {
    return new Launcher(
        name,
        rankVariable,
        sizeVariable,
        localSizeVariable,
        hostCountVariable,
        daemon,
        List.of(job));
  }

  /** Returns the launcher that started this process: the innermost, where they nest. */
  static @Nullable Launcher detect(Map<String, String> variables, Iterable<Ancestor> ancestors) {
    var found = new ArrayList<>(KNOWN);
    found.removeIf(launcher -> launcher.rank(variables) == null);
    if (TORCHRUN.size(variables) == null
        || (TORCHRUN.isAlone(variables)
            && value(variables, "TORCHELASTIC_RUN_ID") == null
            && (found.size() > 1 || KUBERNETES.rank(variables) != null))) {
      // Images and shell profiles set these two as defaults.
      found.remove(TORCHRUN);
    }
    if (found.contains(SLURM) && !isSlurmTask(variables, ancestors)) {
      found.remove(SLURM);
      found.removeIf(launcher -> launcher.isInheritedFromSlurmShell(variables, ancestors));
    }
    if (found.isEmpty()) {
      return KUBERNETES.rank(variables) == null ? null : KUBERNETES;
    }
    return found.size() == 1 ? found.getFirst() : innermost(found, variables, ancestors);
  }

  /** Goes up the process tree to where some launcher's variables were last set. */
  private static Launcher innermost(
      List<Launcher> found, Map<String, String> variables, Iterable<Ancestor> ancestors) {
    for (Ancestor ancestor : ancestors) {
      var fresh = found.stream().filter(each -> !each.cameFrom(ancestor, variables)).toList();
      for (Launcher launcher : fresh) {
        if (fresh.size() == 1 || (!launcher.daemon.isEmpty() && launcher.is(ancestor))) {
          return launcher;
        }
      }
      found.removeIf(each -> !fresh.isEmpty() && !fresh.contains(each));
    }
    // The tree is hidden, as in a container. To guess a job of one rank could split a larger one.
    if (found.stream().anyMatch(each -> each.size(variables) != null && !each.isAlone(variables))) {
      found.removeIf(each -> each.isAlone(variables));
    }
    Launcher first = found.getFirst();
    if (found.stream().allMatch(each -> each.agreesWith(first, variables))) {
      return first;
    }
    throw Settings.invalid(
        found.stream()
            .map(each -> each.describe(variables))
            .collect(
                joining(
                    " and ",
                    "cannot tell which launcher started this process, since it has ",
                    "; unset the outer launcher's rank variable, as with 'env -u NAME'")));
  }

  @Nullable String rank(Map<String, String> variables) {
    return value(variables, rankVariable);
  }

  String sizeVariable(Map<String, String> variables) {
    return equals(SLURM) && value(variables, sizeVariable) == null ? "SLURM_NTASKS" : sizeVariable;
  }

  /** Returns true only if the launcher says so. */
  boolean isOnOneHost(Map<String, String> variables, int size) {
    return "1".equals(value(variables, hostCountVariable))
        || Integer.toString(size).equals(value(variables, localSizeVariable));
  }

  @Nullable String job(Map<String, String> variables, Iterable<Ancestor> ancestors) {
    // No variable names an MPICH job, but the proxy above each rank is given mpiexec's address.
    for (Ancestor ancestor : daemon.equals(HYDRA) ? ancestors : List.<Ancestor>of()) {
      int option = ancestor.arguments().indexOf("--control-port");
      if (is(ancestor) && option >= 0 && option + 1 < ancestor.arguments().size()) {
        return "mpiexec " + ancestor.arguments().get(option + 1);
      }
    }
    return jobVariables.isEmpty() || value(variables, jobVariables.getFirst()) == null
        ? null
        : jobVariables.stream()
            .map(variable -> Objects.requireNonNullElse(value(variables, variable), ""))
            .collect(joining(" ", name + " ", ""));
  }

  private @Nullable String size(Map<String, String> variables) {
    return value(variables, sizeVariable(variables));
  }

  private boolean isAlone(Map<String, String> variables) {
    return "1".equals(size(variables));
  }

  private boolean is(Ancestor ancestor) {
    return ancestor.name().matches(daemon);
  }

  private boolean cameFrom(Ancestor ancestor, Map<String, String> variables) {
    return Objects.equals(rank(variables), rank(ancestor.variables()))
        && Objects.equals(size(variables), size(ancestor.variables()));
  }

  private boolean agreesWith(Launcher other, Map<String, String> variables) {
    return Objects.equals(rank(variables), other.rank(variables))
        && (size(variables) == null || Objects.equals(size(variables), other.size(variables)));
  }

  private String describe(Map<String, String> variables) {
    String size = size(variables) == null ? "" : " of " + size(variables);
    return "%s=%s%s from %s".formatted(rankVariable, rank(variables), size, name);
  }

  /** A batch script's shell has a rank and a size too, but runs once and belongs to no step. */
  private static boolean isSlurmTask(Map<String, String> variables, Iterable<Ancestor> ancestors) {
    String step = value(variables, "SLURM_STEP_ID");
    return step != null
        && step.matches("\\d{1,10}")
        && Long.parseLong(step) < FIRST_SPECIAL_STEP
        && terminalShell(variables, ancestors) == null;
  }

  /** Where srun sets the PMI or PMIx variables, it does so for a terminal's shell too. */
  private boolean isInheritedFromSlurmShell(
      Map<String, String> variables, Iterable<Ancestor> ancestors) {
    Ancestor shell = terminalShell(variables, ancestors);
    return shell != null
        && cameFrom(shell, variables)
        && (job(variables, ancestors) == null
            || Objects.equals(job(variables, ancestors), job(shell.variables(), List.of())));
  }

  /** Returns the shell of {@code srun --pty bash}, whose fellow tasks have no input and end. */
  private static @Nullable Ancestor terminalShell(
      Map<String, String> variables, Iterable<Ancestor> ancestors) {
    if (value(variables, "SLURM_PTY_PORT") != null) {
      for (Ancestor task : ancestors) {
        if (Long.toString(task.pid()).equals(value(variables, "SLURM_TASK_PID"))) {
          boolean runsScript = task.arguments().stream().anyMatch(word -> !word.startsWith("-"));
          return task.name().endsWith("sh") && !runsScript ? task : null;
        }
      }
    }
    return null;
  }
}
