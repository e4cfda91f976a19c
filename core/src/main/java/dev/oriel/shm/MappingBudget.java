package dev.oriel.shm;

import java.io.FileInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * Leaves an eighth of the mappings that a process may have to the JVM, which crashes when it can
 * map no stack, heap or code.
 *
 * <p>Counting them takes time in proportion to their number, and so a count serves for a number of
 * requests in the same proportion. That is less than the reserve.
 */
public final class MappingBudget {
  public static final MappingBudget OF_PROCESS = new MappingBudget();

  private static final Path LIMIT = Path.of("/proc/sys/vm/max_map_count");

  private long requestsUntilCount;
  private @Nullable String shortage;

  private MappingBudget() {}

  /** Makes sure that the next refusal rests on a new count, for a caller with no other way. */
  public synchronized void forgetShortage() {
    if (shortage != null) {
      requestsUntilCount = 0;
    }
  }

  /** Throws unless there is room for another mapping. */
  synchronized void request() throws IOException {
    if (--requestsUntilCount < 0 && Files.isReadable(LIMIT)) {
      long limit = Long.parseLong(Files.readAllLines(LIMIT).getFirst());
      long used = count();
      long room = limit - limit / 8 - used;
      requestsUntilCount = room > 0 ? Math.min(used / 8, room) : used / 8;
      shortage =
          room > 0
              ? null
              : ("this process has %d of the %d mappings that vm.max_map_count allows, and the JVM"
                      + " needs the rest; free some windows or raise that limit")
                  .formatted(used, limit);
    }
    if (shortage != null) {
      throw new IOException(shortage);
    }
  }

  private static long count() throws IOException {
    long lines = 0;
    byte[] buffer = new byte[8192];
    try (var maps = new FileInputStream("/proc/self/maps")) {
      for (int length = maps.read(buffer); length >= 0; length = maps.read(buffer)) {
        for (int i = 0; i < length; i++) {
          lines += buffer[i] == '\n' ? 1 : 0;
        }
      }
    }
    return lines;
  }
}
