package dev.oriel.memory;

import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;

/** Tells whether a core that looks idle is free to use. */
final class Cores {
  private Cores() {}

  static boolean maySpare() {
    return maySpare(
        Runtime.getRuntime().availableProcessors(),
        lineAfter("Cpus_allowed_list:", "/proc/self/status"),
        lineAfter("", "/sys/devices/system/cpu/online"));
  }

  /**
   * A JVM counts fewer processors than it may run on when it has a quota. Time on an idle core is
   * then taken from the other threads, and the kernel stops them all once the quota is spent.
   */
  static boolean maySpare(int processors, String allowed, String online) {
    return processors > 1 && processors >= Math.min(count(allowed), count(online));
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
    try (InputStream file = new FileInputStream(path)) {
      for (String line : new String(file.readAllBytes(), StandardCharsets.UTF_8).split("\n", -1)) {
        if (line.startsWith(label)) {
          return line.substring(label.length());
        }
      }
    } catch (IOException _) {
      // This is not Linux.
    }
    return "";
  }
}
