package dev.oriel.memory;

import java.io.FileInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Properties;

/** Tells whether a core that looks idle is free to use. */
final class Cores {
  private Cores() {}

  static boolean maySpare() {
    int processors = Runtime.getRuntime().availableProcessors();
    try (var status = new FileInputStream("/proc/self/status")) {
      var fields = new Properties();
      fields.load(status);
      String online = Files.readString(Path.of("/sys/devices/system/cpu/online"));
      return maySpare(processors, fields.getProperty("Cpus_allowed_list", ""), online);
    } catch (IOException | IllegalArgumentException _) {
      return processors > 1; // This is not Linux.
    }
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
}
