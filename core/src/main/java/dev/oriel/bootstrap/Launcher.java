package dev.oriel.bootstrap;

import static dev.oriel.bootstrap.Settings.value;

import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The program that started this process as one of several, and the variables in which it says so.
 *
 * @param localSizeVariable counts the ranks on this host
 * @param job is the same for all ranks, and differs from that of any other running job
 */
record Launcher(
    String name,
    String rankVariable,
    String sizeVariable,
    String localSizeVariable,
    @Nullable String job) {

  private static final String TORCHRUN = "torchrun";
  private static final String SLURM = "Slurm";

  /** Slurm numbers its pseudo-steps, such as the shell of salloc, from here. */
  private static final long FIRST_SPECIAL_STEP = 0xFFFF_FFF0L;

  /** Launchers nest, as mpirun does in a Slurm job, so those that run innermost come first. */
  static @Nullable Launcher detect(Map<String, String> variables) {
    if (has(variables, "RANK") && has(variables, "WORLD_SIZE")) {
      String job =
          job(
              variables,
              TORCHRUN,
              "MASTER_ADDR",
              "MASTER_PORT",
              "TORCHELASTIC_RUN_ID",
              "TORCHELASTIC_RESTART_COUNT");
      return new Launcher(TORCHRUN, "RANK", "WORLD_SIZE", "LOCAL_WORLD_SIZE", job);
    }
    if (has(variables, "OMPI_COMM_WORLD_RANK")) {
      // Before Open MPI 5 the namespace has only 16 bits that vary. The other value is random.
      return new Launcher(
          "mpirun",
          "OMPI_COMM_WORLD_RANK",
          "OMPI_COMM_WORLD_SIZE",
          "OMPI_COMM_WORLD_LOCAL_SIZE",
          job(variables, "mpirun", "PMIX_NAMESPACE", "OMPI_MCA_orte_precondition_transports"));
    }
    if (has(variables, "PMI_RANK")) {
      String job = hydraJob();
      // srun sets the PMI variables too, when asked to.
      if (job != null || has(variables, "MPI_LOCALNRANKS") || !isSlurmStep(variables)) {
        return new Launcher("mpiexec", "PMI_RANK", "PMI_SIZE", "MPI_LOCALNRANKS", job);
      }
    }
    if (isSlurmStep(variables)) {
      String size =
          has(variables, "SLURM_STEP_NUM_TASKS") ? "SLURM_STEP_NUM_TASKS" : "SLURM_NTASKS";
      String job =
          job(
              variables,
              "slurm",
              "SLURM_JOB_ID",
              "SLURM_STEP_ID",
              "SLURM_RESTART_COUNT",
              "SLURM_CLUSTER_NAME");
      return new Launcher(SLURM, "SLURM_PROCID", size, "", job);
    }
    if (has(variables, "JOB_COMPLETION_INDEX")) {
      return new Launcher("Kubernetes", "JOB_COMPLETION_INDEX", "ORIEL_SIZE", "", null);
    }
    return null;
  }

  boolean isTorchrun() {
    return name.equals(TORCHRUN);
  }

  /** Returns true only if the launcher says so. */
  boolean isOnOneHost(Map<String, String> variables, int size) {
    return name.equals(SLURM)
        ? "1".equals(value(variables, "SLURM_STEP_NUM_NODES"))
        : Integer.toString(size).equals(value(variables, localSizeVariable));
  }

  /** A batch script's shell has a rank and a size too, but runs once and belongs to no step. */
  private static boolean isSlurmStep(Map<String, String> variables) {
    String step = value(variables, "SLURM_STEP_ID");
    return has(variables, "SLURM_PROCID")
        && step != null
        && step.matches("\\d{1,10}")
        && Long.parseLong(step) < FIRST_SPECIAL_STEP;
  }

  /** No variable names an MPICH job, but the proxy above each rank is given mpiexec's address. */
  private static @Nullable String hydraJob() {
    Optional<ProcessHandle> ancestor = ProcessHandle.current().parent();
    for (; ancestor.isPresent(); ancestor = ancestor.get().parent()) {
      ProcessHandle.Info info = ancestor.get().info();
      if (info.command().orElse("").endsWith("hydra_pmi_proxy")) {
        List<String> arguments = info.arguments().map(List::of).orElse(List.of());
        int option = arguments.indexOf("--control-port");
        return option < 0 || option + 1 == arguments.size()
            ? null
            : "mpiexec " + arguments.get(option + 1);
      }
    }
    return null;
  }

  /** Joins the values of some variables, of which the first is required. */
  private static @Nullable String job(Map<String, String> variables, String kind, String... names) {
    return has(variables, names[0])
        ? Arrays.stream(names)
            .map(name -> Objects.requireNonNullElse(value(variables, name), ""))
            .collect(Collectors.joining(" ", kind + " ", ""))
        : null;
  }

  private static boolean has(Map<String, String> variables, String name) {
    return value(variables, name) != null;
  }
}
