package dev.oriel.cli.doctor;

import dev.oriel.Cluster;
import dev.oriel.Communicator;
import dev.oriel.Encryption;
import dev.oriel.RmaException;
import dev.oriel.Transport;
import dev.oriel.Window;
import dev.oriel.cli.launch.TransportOption;
import dev.oriel.config.Settings;
import dev.oriel.config.Variables;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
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
    Encryption encryption;
    try {
      encryption = Settings.encryption(Variables.tidy(System.getenv()));
    } catch (RmaException e) {
      System.out.println(Finding.bad("encryption", String.valueOf(e.getMessage()), null).format());
      return ExitCode.SOFTWARE;
    }
    System.out.println("Transports");
    boolean anyWorks = false;
    for (Transport transport : Transport.values()) {
      if (transport != Transport.AUTO) {
        // The line for TLS follows, so that for TCP is always of a plain connection.
        Encryption tried = transport == Transport.TCP ? Encryption.NEVER : encryption;
        anyWorks |= attempt(TransportOption.nameOf(transport), transport, tried);
      }
      if (transport == Transport.TCP) {
        anyWorks |= attempt("tls", transport, Encryption.ALWAYS);
      }
    }
    System.out.println(
        "Links, with ORIEL_ENCRYPTION=" + encryption.name().toLowerCase(Locale.ROOT));
    links(encryption).forEach(System.out::println);
    return anyWorks ? ExitCode.OK : ExitCode.SOFTWARE;
  }

  private static List<String> links(Encryption encryption) {
    String near = encryption == Encryption.ALWAYS ? "TLS 1.3" : "plain TCP";
    String far = encryption == Encryption.NEVER ? "plain TCP" : "TLS 1.3";
    String rdma = encryption == Encryption.ALWAYS ? "" : "RDMA, which is not encrypted, or else ";
    return List.of(
        "  within a host    shared memory, or else " + near, "  between hosts    " + rdma + far);
  }

  private static boolean attempt(String name, Transport transport, Encryption encryption) {
    Finding finding;
    try {
      Cluster.builder()
          .transport(transport)
          .encryption(encryption)
          .joinTimeout(Duration.ofSeconds(60))
          .runLocal(2, DoctorCommand::exchange);
      finding = Finding.good(name, "two ranks on this host exchanged data");
    } catch (RmaException | IllegalStateException e) {
      String why = String.valueOf(e.getMessage()).replaceFirst("^\\w+ cannot be used: ", "");
      finding = Finding.bad(name, why, null);
    }
    System.out.println(finding.format());
    return finding.good();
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
