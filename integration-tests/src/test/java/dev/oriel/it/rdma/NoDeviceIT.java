package dev.oriel.it.rdma;

import static org.assertj.core.api.Assertions.assertThat;

import dev.oriel.Cluster;
import dev.oriel.Transport;
import dev.oriel.it.process.Command;
import dev.oriel.it.process.Result;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledIf;
import org.junit.jupiter.api.io.TempDir;

/** The RDMA module on an ordinary machine. */
@DisabledIf("hasDevice")
class NoDeviceIT {
  static boolean hasDevice() {
    String[] devices = new File("/sys/class/infiniband").list();
    return devices != null && devices.length > 0;
  }

  @Test
  void autoFallsBackInSilenceAndLoadsNoLibrary(@TempDir Path folder) {
    Result result =
        Command.ranks(2, Asker.class)
            .transport(Transport.AUTO)
            .env("ORIEL_SHM_DIR", folder.resolve("none").toString())
            .run()
            .assertSuccess();
    assertThat(result.outLines()).hasSize(2).allMatch(line -> line.contains("has no RDMA device"));
    assertThat(result.err()).isEmpty();
  }

  @Test
  void rdmaFailsWithTheReason() {
    Result result = Command.ranks(2, Asker.class).transport(Transport.RDMA).run().assertStatus(1);
    assertThat(result.err()).contains("RDMA cannot be used: this machine has no RDMA device");
  }

  @Test
  void theDoctorSaysWhatIsMissing() {
    assertThat(Command.oriel("doctor").run().assertSuccess().out())
        .containsPattern("tcp +ok")
        .containsPattern("tls +ok")
        .containsPattern("between hosts +RDMA, which is not encrypted, or else TLS 1.3")
        .containsPattern("rdma +no +this machine has no RDMA device");
  }

  @Test
  void theClassPathHasWhatLibdisniNeedsOnlyWhenThatIsChosen() {
    assertThat(Command.oriel("classpath").run().assertSuccess().out()).doesNotContain("libdisni/");
    String path =
        Command.oriel("classpath")
            .env("ORIEL_RDMA_PROVIDER", "libdisni")
            .run()
            .assertSuccess()
            .out();
    assertThat(path.strip().split(File.pathSeparator, -1))
        .anyMatch(jar -> jar.endsWith("slf4j-api.jar") && new File(jar).isFile());
  }

  static final class Asker {
    public static void main(String[] args) throws IOException {
      try (Cluster cluster = Cluster.join()) {
        System.out.println(cluster.whyNotRdma(1 - cluster.world().rank()).orElseThrow());
        cluster.world().barrier();
        Path maps = Path.of("/proc/self/maps");
        assertThat(Files.exists(maps) ? Files.readString(maps) : "").doesNotContain("libibverbs");
      }
    }
  }
}
