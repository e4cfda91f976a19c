package dev.oriel.it.rdma;

import dev.oriel.it.process.Command;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.OptionalLong;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** What the kernel says about the machine's RDMA devices. */
final class Adapter {
  private static final Pattern THREAD = Pattern.compile(" pid ([1-9]\\d*) ");

  private Adapter() {}

  /** Returns the lines of {@code rdma resource} for this process: kind is mr, qp, cq or pd. */
  static List<String> resources(String kind) {
    return Command.of("rdma", "resource", "show", kind).run().assertSuccess().outLines().stream()
        .filter(Adapter::isOurs)
        .toList();
  }

  /** The kernel names the thread that made a resource, unless that has ended. */
  private static boolean isOurs(String line) {
    Matcher thread = THREAD.matcher(line);
    return thread.find()
        ? Files.exists(Path.of("/proc/self/task", thread.group(1)))
        : !line.isBlank() && !line.contains("comm [");
  }

  /** Returns one of Soft-RoCE's counters, or nothing on other devices, whose counters differ. */
  static OptionalLong softRoce(String counter) {
    try (Stream<Path> devices = Files.list(Path.of("/sys/class/infiniband"))) {
      Path device = devices.filter(path -> path.toString().contains("/rxe")).findAny().orElse(null);
      if (device == null) {
        return OptionalLong.empty();
      }
      Path counters = device.resolve("ports/1/hw_counters");
      // The kernel answers from a cache for this many milliseconds.
      Thread.sleep(2 * number(counters.resolve("lifespan")));
      return OptionalLong.of(number(counters.resolve(counter)));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    } catch (InterruptedException e) {
      throw new AssertionError(e);
    }
  }

  private static long number(Path file) throws IOException {
    return Long.parseLong(Files.readString(file).strip());
  }
}
