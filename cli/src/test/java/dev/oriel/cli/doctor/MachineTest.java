package dev.oriel.cli.doctor;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class MachineTest {
  @TempDir Path root;

  @Test
  void eachPortIsListedAndOneThatIsNotActiveGetsARemedy() throws IOException {
    port("1", "4: ACTIVE");
    port("2", "2: INIT");
    assertThat(new Machine(root).devices().stream().map(Finding::format))
        .satisfiesExactly(
            line -> assertThat(line).contains("ok  mlx5_0 port 1: ACTIVE").doesNotContain("->"),
            line -> assertThat(line).contains("no  mlx5_0 port 2: INIT", "subnet manager"),
            line -> assertThat(line).contains("modprobe rdma_ucm"));
  }

  @Test
  void theSoftLimitOnLockedMemoryCounts() throws IOException {
    write("proc/self/limits", "Max locked memory         65536       unlimited     bytes\n");
    assertThat(new Machine(root).lockedMemory().format()).contains("only 64 KiB", "ulimit -l");
    write("proc/self/limits", "Max locked memory         unlimited   unlimited     bytes\n");
    assertThat(new Machine(root).lockedMemory().format()).endsWith("ok  unlimited");
  }

  @Test
  void aMachineWithoutTheseFoldersStillGetsAReport() {
    assertThat(new Machine(root).examine(false).stream().map(Finding::detail))
        .contains("/dev/shm is missing or read-only", "none", "unknown");
  }

  @Test
  void itSaysWhetherLinksLeaveBbr() throws IOException {
    var machine = new Machine(root);
    write("proc/sys/net/ipv4/tcp_congestion_control", "bbr\n");
    assertThat(machine.congestionControl(false).detail()).contains("bbr", "leave unless");
    assertThat(machine.congestionControl(true).detail()).endsWith("ORIEL_KEEP_BBR keeps");
    write("proc/sys/net/ipv4/tcp_congestion_control", "dctcp\n");
    assertThat(machine.congestionControl(false).detail()).isEqualTo("dctcp");
  }

  private void port(String number, String state) throws IOException {
    write("sys/class/infiniband/mlx5_0/ports/" + number + "/state", state + "\n");
    write("sys/class/infiniband/mlx5_0/ports/" + number + "/link_layer", "InfiniBand\n");
  }

  private void write(String name, String text) throws IOException {
    Files.createDirectories(root.resolve(name).getParent());
    Files.writeString(root.resolve(name), text);
  }
}
