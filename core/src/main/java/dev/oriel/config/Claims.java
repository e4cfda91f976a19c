package dev.oriel.config;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** The places that this process has, or has had, in jobs. */
public final class Claims {
  /** Where the jobs met that this process has left. */
  private static final Set<String> LEFT = ConcurrentHashMap.newKeySet();

  /** Never closed, because that would release all of this process's locks on the file. */
  private static final AtomicReference<@Nullable FileChannel> LOCKS = new AtomicReference<>();

  private Claims() {}

  /**
   * Takes a rank for the life of this process, and returns false if another on this host has it. A
   * child inherits the variables that make its parent a rank, but not the lock that this takes.
   */
  public static synchronized boolean claim(Settings settings) {
    if (settings.rendezvous() instanceof Rendezvous.InMemory) {
      return true;
    }
    try {
      FileChannel locks = LOCKS.get();
      if (locks == null) {
        locks = FileChannel.open(UserFiles.local().resolve("ranks"), CREATE, WRITE);
        LOCKS.set(locks);
      }
      Path network = Path.of("/proc/self/ns/net");
      String place =
          String.join(
              "\n",
              Files.exists(network) ? Files.readSymbolicLink(network).toString() : "",
              settings.rendezvous().toString(),
              Integer.toString(settings.rank()),
              settings.job());
      long position = UUID.nameUUIDFromBytes(place.getBytes(UTF_8)).getMostSignificantBits() >>> 2;
      return locks.tryLock(position, 1, /* shared= */ false) != null;
    } catch (OverlappingFileLockException | IOException _) {
      // This process has the rank already, or there is no folder in which to find out.
      return true;
    }
  }

  public static void leave(Settings settings) {
    if (!(settings.rendezvous() instanceof Rendezvous.InMemory
        || settings.rendezvous() instanceof Gathered)) {
      LEFT.add(settings.rendezvous().toString());
    }
  }

  /** Returns whether an earlier job of the same program may still hold the rendezvous. */
  public static boolean hasPredecessor(Settings settings) {
    return settings.restarted() || LEFT.contains(settings.rendezvous().toString());
  }
}
