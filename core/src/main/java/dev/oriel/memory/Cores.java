package dev.oriel.memory;

import java.io.FileInputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;

/**
 * The cores that this process may use.
 *
 * @param processors what the JVM counts, which is less than {@code allowed} under a quota
 * @param allowed those that its threads may run on
 * @param present those of its container or host, or 0 if that is unknown
 */
public record Cores(int processors, int allowed, int present) {
  public static final Cores OWN = read();

  /** Asks the system. Only Linux tells more than the JVM does. */
  private static Cores read() {
    String container = lineAfter("", "/sys/fs/cgroup/cpuset.cpus.effective");
    return of(
        Runtime.getRuntime().availableProcessors(),
        lineAfter("Cpus_allowed_list:", "/proc/self/status"),
        container.isEmpty() ? lineAfter("", "/sys/devices/system/cpu/online") : container);
  }

  static Cores of(int processors, String allowed, String present) {
    return new Cores(processors, Math.min(count(allowed), count(present)), count(present));
  }

  /**
   * Returns whether a core that looks idle is free to use. Under a quota, time on it is taken from
   * the other threads, and the kernel stops them all once the quota is spent.
   */
  boolean maySpare() {
    return processors > 1 && processors >= allowed;
  }

  /** Returns what a host's ranks have together. A launcher may have bound each to its own share. */
  public int sharedBy(int ranks) {
    return processors < allowed ? processors : Math.clamp(present, processors, processors * ranks);
  }

  /** Counts a list such as {@code 0-3,8}, or returns 0 for anything else. */
  private static int count(String list) {
    int count = 0;
    try {
      for (String range : list.strip().split(",", -1)) {
        String[] ends = range.split("-", -1);
        count += Integer.parseInt(ends[ends.length - 1]) - Integer.parseInt(ends[0]) + 1;
      }
      return count;
    } catch (NumberFormatException _) {
      return 0;
    }
  }

  private static String lineAfter(String label, String path) {
    try (var file = new FileInputStream(path)) {
      for (String line : new String(file.readAllBytes(), StandardCharsets.UTF_8).split("\n", -1)) {
        if (line.startsWith(label)) {
          return line.substring(label.length());
        }
      }
    } catch (IOException _) {
      // This system has no such file.
    }
    return "";
  }
}
