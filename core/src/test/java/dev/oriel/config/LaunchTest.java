package dev.oriel.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.oriel.RmaException;
import dev.oriel.Transport;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** From a process's environment to its settings. */
class LaunchTest {
  private static final String SRUN =
      "SLURM_PROCID=5 SLURM_NTASKS=8 SLURM_JOB_ID=77 SLURM_STEP_ID=0 ";
  private static final String MPIRUN =
      "OMPI_COMM_WORLD_RANK=2 OMPI_COMM_WORLD_SIZE=3 PMIX_NAMESPACE=9 ";
  private static final String TORCHRUN = "RANK=1 WORLD_SIZE=2 MASTER_ADDR=n0 MASTER_PORT=29500 ";
  private static final String FLUX = "FLUX_TASK_RANK=1 FLUX_JOB_SIZE=4 FLUX_JOB_ID=f2a ";
  private static final String PRTERUN =
      "PMIX_RANK=1 PMIX_NAMESPACE=prterun-n0-7@1 PRTE_LAUNCHED=1 ";
  private static final String JOBS = "file:/home/u/.oriel/jobs/";

  @ParameterizedTest
  @CsvSource({
    "PATH=/bin, 0, 1, this JVM",
    SRUN + ", 5, 8, " + JOBS + "slurm-77-0.",
    SRUN + "SLURM_STEP_NUM_TASKS=6, 5, 6, " + JOBS + "slurm-77-0.",
    SRUN + "PMI_RANK=5 PMI_SIZE=8, 5, 8, " + JOBS + "slurm-77-0.",
    SRUN + "ORIEL_RENDEZVOUS=n0:7400, 5, 8, n0:7400",
    MPIRUN + ", 2, 3, " + JOBS + "mpirun-9.",
    TORCHRUN + ", 1, 2, " + JOBS + "torchrun-n0",
    TORCHRUN + "ORIEL_SECRET=s, 1, 2, n0:30500",
    "PMI_RANK=1 PMI_SIZE=2 ORIEL_JOB=mine, 1, 2, " + JOBS + "mine.",
    "JOB_COMPLETION_INDEX=3 ORIEL_SIZE=4 ORIEL_RENDEZVOUS=j-0.j:7400, 3, 4, j-0.j:7400",
    FLUX + "PMI_RANK=1 PMI_SIZE=4, 1, 4, " + JOBS + "flux-f2a.",
    PRTERUN + "ORIEL_SIZE=2, 1, 2, " + JOBS + "PMIx-prterun-n0",
    "PMI_RANK=1 PMI_SIZE=2 I_MPI_HYDRA_UUID=9d26, 1, 2, " + JOBS + "mpiexec-9d26.",
    "PMI_ID=1 ORIEL_SIZE=2 ORIEL_JOB=mine, 1, 2, " + JOBS + "mine.",
    MPIRUN + "PMIX_RANK=2, 2, 3, " + JOBS + "mpirun-9.",
    // A job of one rank does not split a larger one, and Oriel's own variables beat any.
    MPIRUN + "RANK=0 WORLD_SIZE=1, 2, 3, " + JOBS + "mpirun-9.",
    SRUN + "OMPI_COMM_WORLD_RANK=0 OMPI_COMM_WORLD_SIZE=1, 5, 8, " + JOBS + "slurm-77-0.",
    SRUN + "ORIEL_RANK=0 ORIEL_SIZE=2 ORIEL_RENDEZVOUS=file:/x, 0, 2, file:/x",
    MPIRUN + "ORIEL_SIZE=1, 0, 1, this JVM",
    // The shells of sbatch and salloc are no ranks.
    "SLURM_PROCID=0 SLURM_NTASKS=8 SLURM_JOB_ID=77, 0, 1, this JVM",
    SRUN + "SLURM_STEP_ID=4294967290, 0, 1, this JVM",
    "PMI_RANK=0 PMI_SIZE=1, 0, 1, this JVM",
    "RANK=3, 0, 1, this JVM",
  })
  void theLauncherIsRecognised(String environment, int rank, int size, String rendezvous) {
    Settings settings = settings(environment);
    assertThat(settings.rank()).isEqualTo(rank);
    assertThat(settings.size()).isEqualTo(size);
    assertThat(settings.rendezvous().toString()).startsWith(rendezvous);
    assertThat(Launch.size(variables(environment)).orElse(1)).isEqualTo(size);
  }

  @ParameterizedTest
  @CsvSource({
    "JOB_COMPLETION_INDEX=0, set ORIEL_SIZE",
    "JOB_COMPLETION_INDEX=0 ORIEL_SIZE=4, set ORIEL_RENDEZVOUS",
    "JOB_COMPLETION_INDEX=4 ORIEL_SIZE=4, JOB_COMPLETION_INDEX is '4'",
    "PMI_RANK=0 PMI_SIZE=2, set ORIEL_RENDEZVOUS",
    PRTERUN + ", PMIx has set PMIX_RANK",
    PRTERUN + "RANK=0 WORLD_SIZE=1, set ORIEL_SIZE",
    "PMI_ID=0 MPI_LOCALNRANKS=2, set ORIEL_SIZE",
    "PALS_RANKID=0, set ORIEL_SIZE",
    SRUN + MPIRUN + ", OMPI_COMM_WORLD_RANK=2 of 3 from mpirun and SLURM_PROCID=5 of 8",
    "PMI_RANK=0 PMI_SIZE=two, PMI_SIZE is 'two'",
    "ORIEL_INTERFACE=10.0.0.0/33, prefix length in ORIEL_INTERFACE",
    "ORIEL_INTERFACE=eth0/8, ORIEL_INTERFACE is 'eth0/8'",
  })
  void theErrorNamesTheVariable(String environment, String message) {
    assertThatThrownBy(() -> settings(environment))
        .isInstanceOf(RmaException.class)
        .hasMessageContaining(message);
  }

  @ParameterizedTest
  @CsvSource({
    // The parent has the outer launcher's variables only.
    SRUN + MPIRUN + ", anything, " + SRUN + ", mpirun-9",
    SRUN + MPIRUN + ", anything, " + MPIRUN + ", slurm-77",
    SRUN + TORCHRUN + ", python3, " + SRUN + ", torchrun",
    SRUN + "PMI_RANK=5 PMI_SIZE=8, hydra_pmi_proxy, " + SRUN + ", mpiexec-n0-99",
    // The parent is a daemon that was sent both sets, or that hides its own.
    SRUN + MPIRUN + ", slurmstepd, A=b, slurm-77",
    SRUN + MPIRUN + "PMIX_RANK=2, prted, A=b, mpirun-9",
    SRUN + FLUX + "PMI_RANK=1 PMI_SIZE=4, flux-shell, A=b, flux-f2a",
    SRUN + "PMI_ID=1 ORIEL_SIZE=2, hydra_pmi_proxy, A=b, mpiexec-n0-99",
  })
  void theInnermostLauncherCounts(String environment, String daemon, String itsOwn, String job) {
    var script = new Ancestor(3, "bash", List.of("run.sh"), variables(environment));
    var parent = new Ancestor(2, daemon, List.of("--control-port", "n0:99"), variables(itsOwn));
    assertThat(Launch.settings(variables(environment), List.of(script, parent)).rendezvous())
        .asString()
        .startsWith(JOBS + job);
  }

  @ParameterizedTest
  @CsvSource({"bash, -l, 1", "bash, run.sh, 8", "java, -ea, 8"})
  void onlyTheShellOfATerminalIsNoRank(String task, String argument, int size) {
    var variables = variables(SRUN + "SLURM_PTY_PORT=1 SLURM_TASK_PID=2 PMI_RANK=5 PMI_SIZE=8");
    var ancestors = List.of(new Ancestor(2, task, List.of(argument), variables));
    assertThat(Launch.settings(variables, ancestors).size()).isEqualTo(size);
  }

  @Test
  void aRestartedAttemptIsAnotherJobAtTheSameAddress() {
    Settings first = settings(TORCHRUN + "ORIEL_SECRET=s TORCHELASTIC_RESTART_COUNT=0");
    Settings second = settings(TORCHRUN + "ORIEL_SECRET=s TORCHELASTIC_RESTART_COUNT=1");
    assertThat(second.rendezvous()).isEqualTo(first.rendezvous());
    assertThat(second.job()).isNotEqualTo(first.job());
    assertThat(Claims.hasPredecessor(first)).isFalse();
    assertThat(Claims.hasPredecessor(second)).isTrue();
  }

  @Test
  void aJobFileBelongsToOneStepAndLeavesTheHostOnlyIfTheJobMay() {
    Rendezvous step = settings(SRUN).rendezvous();
    assertThat(settings(SRUN + "SLURM_PROCID=0").rendezvous()).hasToString(step.toString());
    assertThat(settings(SRUN + "SLURM_RESTART_COUNT=1").rendezvous())
        .doesNotHaveToString(step.toString());
    assertThat(step.mayLeaveHost()).isTrue();
    assertThat(settings(SRUN + "SLURM_STEP_NUM_NODES=1").rendezvous().mayLeaveHost()).isFalse();
    assertThat(settings(MPIRUN + "PMIX_NAMESPACE=../../x").rendezvous().toString())
        .startsWith(JOBS + "mpirun-x.");
  }

  @ParameterizedTest
  @CsvSource({"node1, true", "LocalHost, false", "127.0.0.1, false", "[::1], false"})
  void aHostNameMayMeanMoreToOthersThanLoopback(String host, boolean mayLeave) {
    assertThat(Rendezvous.parse(host + ":7400", false).mayLeaveHost()).isEqualTo(mayLeave);
  }

  @Test
  void caseAndSpacesAreForgiven() {
    var variables =
        Variables.tidy(
            Map.of(
                "oriel_rank", " 1 ",
                "ORIEL_SIZE ", "2\r",
                "ORIEL_RENDEZVOUS", " n0 : 7400",
                "ORIEL_TRANSPORT", " Tcp",
                "oriel_transport", "loses to the proper name"));
    Settings settings = Launch.settings(variables);
    assertThat(settings.rank()).isEqualTo(1);
    assertThat(settings.rendezvous()).hasToString("n0:7400");
    assertThat(settings.transport()).isEqualTo(Transport.TCP);
    assertThat(Variables.warnings(variables)).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({
    "ORIEL_RENDEVOUS, ORIEL_RENDEZVOUS",
    "ORIEL_SECERT, ORIEL_SECRET",
    "ORIEL_SECRETFILE, ORIEL_SECRET_FILE",
    "ORIEL_TIMEOUT, ORIEL_JOIN_TIMEOUT",
    "ORIEL_IFACE, ORIEL_INTERFACE",
    "ORIEL_WORLD_SIZE, ORIEL_SIZE",
  })
  void aMisspeltNameGetsTheNearestRightOneAndKeepsItsValueToItself(String wrong, String right) {
    assertThat(Variables.warnings(Map.of(wrong, "hunter2")))
        .singleElement()
        .asString()
        .startsWith(wrong)
        .endsWith(right)
        .doesNotContain("hunter2");
  }

  @Test
  void aKubernetesServiceCalledOrielDrawsNoWarning() {
    String pod = "KUBERNETES_SERVICE_HOST=h ORIEL_SERVICE_HOST=h ORIEL_PORT=p ORIEL_PORT_80_TCP=p";
    assertThat(Variables.warnings(variables(pod))).isEmpty();
  }

  private static Settings settings(String environment) {
    return Launch.settings(variables(environment), List.of());
  }

  private static Map<String, String> variables(String environment) {
    var variables = new HashMap<>(Map.of("HOME", "/home/u"));
    for (String entry : environment.strip().split(" ", -1)) {
      String[] parts = entry.split("=", 2);
      variables.put(parts[0], parts[1]);
    }
    return variables;
  }
}
