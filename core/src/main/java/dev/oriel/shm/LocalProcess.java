package dev.oriel.shm;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.UUID;

/** A process of this host. Its start time tells it from a later one with the same id. */
public record LocalProcess(long pid, long startTime) {
  /** Positions in the kernel's status line, counted from after the command's name. */
  private static final int STATE = 0;

  private static final int THREADS = 17;
  private static final int START_TIME = 19;

  /** Returns this process, under the id that it has in {@code /proc}; or id 0 if there is none. */
  public static LocalProcess current() {
    try {
      long pid = Long.parseLong(Files.readSymbolicLink(Path.of("/proc/self")).toString());
      return new LocalProcess(pid, Long.parseLong(status(pid)[START_TIME]));
    } catch (IOException _) {
      return new LocalProcess(0, 0);
    }
  }

  /**
   * Returns a digest of what decides whether two processes of one host may open each other's
   * descriptors: their namespaces of users and process ids, their ids, and their capabilities.
   */
  public static long accessRights() {
    var rights = new StringBuilder();
    try {
      Files.readAllLines(Path.of("/proc/self/status"), ISO_8859_1).stream()
          .filter(line -> line.matches("(Uid|Gid|CapPrm):.*"))
          .forEach(rights::append);
      rights.append(Files.readSymbolicLink(Path.of("/proc/self/ns/pid")));
      rights.append(Files.readSymbolicLink(Path.of("/proc/self/ns/user")));
    } catch (IOException _) {
      // What a kernel lacks, it lacks for all its processes.
    }
    return UUID.nameUUIDFromBytes(rights.toString().getBytes(ISO_8859_1)).getMostSignificantBits();
  }

  /** Returns whether none of its threads can ever write again. A stopped process has not exited. */
  public boolean hasExited() {
    try {
      String[] status = status(pid);
      boolean zombie = status[STATE].matches("[ZX]") && Integer.parseInt(status[THREADS]) <= 1;
      return zombie || Long.parseLong(status[START_TIME]) != startTime;
    } catch (IOException _) {
      return Files.notExists(Path.of("/proc/" + pid));
    }
  }

  private static String[] status(long pid) throws IOException {
    String line = Files.readString(Path.of("/proc/" + pid + "/stat"), ISO_8859_1);
    return line.substring(line.lastIndexOf(')') + 2).split(" ", -1);
  }
}
