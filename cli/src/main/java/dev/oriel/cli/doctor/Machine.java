package dev.oriel.cli.doctor;

import java.io.File;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.SymbolLookup;
import java.net.Inet4Address;
import java.net.InetAddress;
import java.net.NetworkInterface;
import java.net.SocketException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;

/** Looks at the parts of a machine that Oriel's transports need. */
final class Machine {
  private static final long MIB = 1 << 20;
  private static final long ROOMY_LOCKED_BYTES = 1024 * MIB;
  private static final long ROOMY_SHARED_BYTES = 256 * MIB;
  private static final String LOCKED_ROW = "Max locked memory";

  private final Path root;

  /** Examines the machine whose {@code /sys}, {@code /proc} and {@code /dev} are below a folder. */
  Machine(Path root) {
    this.root = root;
  }

  List<Finding> examine(boolean keepBbr) {
    var findings =
        new ArrayList<>(
            List.of(jdk(), interfaces(), congestionControl(keepBbr), sharedMemory(), libraries()));
    findings.addAll(devices());
    findings.add(lockedMemory());
    return findings;
  }

  private static Finding jdk() {
    String detail = Runtime.version() + " in " + System.getProperty("java.home");
    return ModuleLayer.boot().findModule("jdk.compiler").isPresent()
        ? Finding.good("JDK", detail)
        : Finding.bad(
            "JDK", detail + " has no compiler", "to run source files, install a full JDK");
  }

  private static Finding interfaces() {
    var found = new ArrayList<String>();
    try {
      for (NetworkInterface each : Collections.list(NetworkInterface.getNetworkInterfaces())) {
        for (InetAddress address : Collections.list(each.getInetAddresses())) {
          if (each.isUp()
              && !each.isLoopback()
              && (address instanceof Inet4Address || !address.isLinkLocalAddress())) {
            found.add(each.getName() + " " + address.getHostAddress());
          }
        }
      }
    } catch (SocketException e) {
      return Finding.bad("interfaces", "cannot be listed: " + e.getMessage(), "check `ip address`");
    }
    return found.isEmpty()
        ? Finding.bad(
            "interfaces",
            "only loopback is up",
            "a job across hosts needs an interface with an address")
        : Finding.good("interfaces", String.join(", ", found));
  }

  Finding congestionControl(boolean keepBbr) {
    String detail = read(root.resolve("proc/sys/net/ipv4/tcp_congestion_control"));
    if (detail.startsWith("bbr")) {
      detail +=
          keepBbr
              ? ", which ORIEL_KEEP_BBR keeps"
              : ", which links with large transfers leave unless ORIEL_KEEP_BBR=true";
    }
    return Finding.good("TCP congestion", detail);
  }

  private Finding sharedMemory() {
    File folder = root.resolve("dev/shm").toFile();
    if (!folder.isDirectory() || !folder.canWrite()) {
      return Finding.bad(
          "shared memory", "/dev/shm is missing or read-only", "mount a tmpfs there");
    }
    long free = folder.getUsableSpace();
    String detail = free / MIB + " MiB free in /dev/shm";
    return free >= ROOMY_SHARED_BYTES
        ? Finding.good("shared memory", detail)
        : Finding.bad("shared memory", "only " + detail, "enlarge it; in Docker, with --shm-size");
  }

  @SuppressWarnings("restricted")
  private static Finding libraries() {
    List<String> names = List.of("libibverbs.so.1", "librdmacm.so.1");
    for (String name : names) {
      try {
        SymbolLookup.libraryLookup(name, Arena.global());
      } catch (IllegalArgumentException _) {
        return Finding.bad(
            "verbs libraries",
            name + " cannot be loaded",
            "for RDMA, install rdma-core; on Debian: librdmacm1 and ibverbs-providers");
      }
    }
    return Finding.good("verbs libraries", String.join(", ", names));
  }

  List<Finding> devices() {
    var findings = new ArrayList<Finding>();
    for (Path device : children(root.resolve("sys/class/infiniband"))) {
      children(device.resolve("ports")).forEach(port -> findings.add(port(device, port)));
    }
    if (findings.isEmpty()) {
      findings.add(
          Finding.bad(
              "RDMA devices", "none", "if there is an adapter, load its driver, such as mlx5_ib"));
    } else if (!Files.isWritable(root.resolve("dev/infiniband/rdma_cm"))) {
      findings.add(
          Finding.bad(
              "RDMA access",
              "/dev/infiniband/rdma_cm is missing or not writable",
              "`modprobe rdma_ucm`; in Docker, add --device /dev/infiniband"));
    }
    return findings;
  }

  private static Finding port(Path device, Path port) {
    // The kernel writes a number and a name, as in "4: ACTIVE".
    String state = read(port.resolve("state")).replaceFirst("^\\d+: ", "");
    String layer = read(port.resolve("link_layer"));
    String detail =
        "%s port %s: %s, %s, %s"
            .formatted(
                device.getFileName(), port.getFileName(), state, layer, read(port.resolve("rate")));
    return state.equals("ACTIVE")
        ? Finding.good("RDMA device", detail)
        : Finding.bad(
            "RDMA device",
            detail,
            layer.equals("InfiniBand")
                ? "check the cable, and that a subnet manager runs"
                : "check the cable, and that its Ethernet interface is up");
  }

  Finding lockedMemory() {
    String limit =
        read(root.resolve("proc/self/limits"))
            .lines()
            .filter(line -> line.startsWith(LOCKED_ROW))
            .map(line -> line.substring(LOCKED_ROW.length()).strip().split("\\s+", -1)[0])
            .findFirst()
            .orElse("unknown");
    if (!limit.matches("\\d{1,18}")) {
      return Finding.good("locked memory", limit);
    }
    long bytes = Long.parseLong(limit);
    return bytes >= ROOMY_LOCKED_BYTES
        ? Finding.good("locked memory", bytes / MIB + " MiB")
        : Finding.bad(
            "locked memory",
            "only " + bytes / 1024 + " KiB, and RDMA locks the windows that it reaches",
            "for RDMA, `ulimit -l unlimited`; in Docker, --ulimit memlock=-1");
  }

  private static List<Path> children(Path folder) {
    try (Stream<Path> entries = Files.list(folder)) {
      return entries.sorted().toList();
    } catch (IOException _) {
      return List.of();
    }
  }

  private static String read(Path file) {
    try {
      // readString starts with one byte, after which a file of /proc/sys may end.
      return String.join("\n", Files.readAllLines(file)).strip();
    } catch (IOException _) {
      return "unknown";
    }
  }
}
