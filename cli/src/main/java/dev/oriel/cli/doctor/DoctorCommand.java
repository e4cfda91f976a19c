package dev.oriel.cli.doctor;

import dev.oriel.Cluster;
import dev.oriel.Communicator;
import dev.oriel.RmaException;
import dev.oriel.Transport;
import dev.oriel.Window;
import dev.oriel.cli.launch.TransportOption;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;

/** Reports on the machine, and tries each transport with a job of two ranks in this JVM. */
@Command(name = "doctor", description = "Says which transports work here, and why others do not.")
public final class DoctorCommand implements Callable<Integer> {
  /** Enough for RDMA to register the window and write to it directly. */
  private static final int TRIAL_BYTES = 64 << 10;

  @Override
  public Integer call() {
    System.out.println("Machine");
    boolean keepBbr =
        System.getenv().getOrDefault("ORIEL_KEEP_BBR", "").strip().matches("(?i)true|on|yes|1");
    new Machine(Path.of("/"))
        .examine(keepBbr)
        .forEach(finding -> System.out.println(finding.format()));
    System.out.println("Transports");
    boolean anyWorks = false;
    for (Transport transport : Transport.values()) {
      if (transport != Transport.AUTO) {
        Finding finding = attempt(transport);
        System.out.println(finding.format());
        anyWorks |= finding.good();
      }
    }
    return anyWorks ? ExitCode.OK : ExitCode.SOFTWARE;
  }

  private static Finding attempt(Transport transport) {
    String name = TransportOption.nameOf(transport);
    try {
      Cluster.builder()
          .transport(transport)
          .joinTimeout(Duration.ofSeconds(60))
          .runLocal(2, DoctorCommand::exchange);
      return Finding.good(name, "two ranks on this host exchanged data");
    } catch (RmaException | IllegalStateException e) {
      return Finding.bad(
          name, String.valueOf(e.getMessage()).replaceFirst("^\\w+ cannot be used: ", ""), null);
    }
  }

  private static void exchange(Communicator world) {
    byte[] sent = new byte[TRIAL_BYTES];
    byte[] back = new byte[TRIAL_BYTES];
    Arrays.fill(sent, (byte) (1 + world.rank()));
    try (Window window = world.allocateWindow(TRIAL_BYTES)) {
      window.fence();
      window.put(1 - world.rank(), 0, sent);
      window.fence();
      window.get(1 - world.rank(), 0, back);
      window.fence();
    }
    if (!Arrays.equals(sent, back)) {
      throw new IllegalStateException("a get did not return what had been put");
    }
  }
}
