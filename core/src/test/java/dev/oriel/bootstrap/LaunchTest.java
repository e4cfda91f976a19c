package dev.oriel.bootstrap;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.oriel.RmaException;
import dev.oriel.Transport;
import java.util.HashMap;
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
    // The innermost launcher counts, and Oriel's own variables beat any.
    SRUN + MPIRUN + ", 2, 3, " + JOBS + "mpirun-9.",
    SRUN + TORCHRUN + ", 1, 2, " + JOBS + "torchrun-n0",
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
    "PMI_RANK=0 PMI_SIZE=two, PMI_SIZE is 'two'",
    "ORIEL_INTERFACE=10.0.0.0/33, prefix length in ORIEL_INTERFACE",
    "ORIEL_INTERFACE=eth0/8, ORIEL_INTERFACE is 'eth0/8'",
  })
  void theErrorNamesTheVariable(String environment, String message) {
    assertThatThrownBy(() -> settings(environment))
        .isInstanceOf(RmaException.class)
        .hasMessageContaining(message);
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
    return Launch.settings(variables(environment));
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
