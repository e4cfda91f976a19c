package dev.oriel.shm;

import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.DELETE_ON_CLOSE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import dev.oriel.shm.SharedFile.Ticket;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.security.SecureRandom;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;

/**
 * How the processes of a host share files and watch each other. The simulator replaces it.
 *
 * <p>A file loses its name as it is opened, so no way of ending the process can leave it behind.
 * Others open it through the creator's descriptor in {@code /proc}, which only the same user may
 * do. That they find its nonce there proves that they share the host.
 */
public class SharedMemory {
  private static final SecureRandom RANDOM = new SecureRandom();
  private static final ByteBuffer ZEROS = ByteBuffer.allocateDirect(256 << 10).asReadOnlyBuffer();

  private static final AtomicReference<LocalProcess> SELF =
      new AtomicReference<>(new LocalProcess(0, 0));
  private static final String ADVICE =
      "; enlarge it (in Docker, with --shm-size) or set ORIEL_SHM_DIR";

  /** Returns whether files can be shared from this folder at all. */
  public boolean isUsable(Path folder) {
    return self().pid() != 0 && Files.isDirectory(folder) && Files.isWritable(folder);
  }

  /** Returns this process, and remembers it, since the look-up takes a descriptor. */
  public LocalProcess self() {
    return SELF.updateAndGet(known -> known.pid() != 0 ? known : LocalProcess.current());
  }

  public boolean hasExited(LocalProcess process) {
    return process.hasExited();
  }

  /** Creates and maps a zeroed file, header included. The mapping lasts as long as the arena. */
  public SharedFile create(Path folder, long bytes, Arena arena) throws IOException {
    long free = folder.toFile().getUsableSpace();
    if (bytes < 0 || bytes > free) {
      throw new IOException(
          "%s has %d bytes free, and %s are needed%s"
              .formatted(folder, free, Long.toUnsignedString(bytes), ADVICE));
    }
    MappingBudget.OF_PROCESS.request();
    long name = RANDOM.nextLong();
    FileChannel channel =
        FileChannel.open(
            folder.resolve(fileName(name)),
            Set.of(CREATE_NEW, READ, WRITE, DELETE_ON_CLOSE),
            PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------")));
    try {
      reserve(channel, bytes, folder);
      var ticket = new Ticket(self(), descriptorOf(name), name, RANDOM.nextLong());
      MemorySegment memory = channel.map(FileChannel.MapMode.READ_WRITE, 0, bytes, arena);
      memory.set(JAVA_LONG, 0, ticket.nonce());
      return new SharedFile(channel, ticket, memory);
    } catch (IOException e) {
      channel.close();
      throw e;
    }
  }

  /**
   * Maps the whole file. Its creator must not have closed it yet.
   *
   * @throws IOException of a kind that {@link SharedFile#isOutOfReach} knows, or for want of
   *     resources
   */
  public MemorySegment map(Ticket ticket, Arena arena) throws IOException {
    Path path = Path.of("/proc/" + ticket.owner().pid() + "/fd/" + ticket.descriptor());
    // In another container that id may be another process's, whose files must not be opened.
    if (!isLinkTo(path, ticket.name())) {
      throw new NoSuchFileException(
          "its process is not visible from here, as in another container");
    }
    MappingBudget.OF_PROCESS.request();
    try (FileChannel channel = FileChannel.open(path, READ, WRITE)) {
      MemorySegment memory = channel.map(FileChannel.MapMode.READ_WRITE, 0, channel.size(), arena);
      if (memory.byteSize() < SharedFile.HEADER_BYTES
          || memory.get(JAVA_LONG, 0) != ticket.nonce()) {
        throw new NoSuchFileException("its file is not the one that it announced");
      }
      return memory;
    }
  }

  /** A write that finds no room fails. The first touch of a page with no room would be a SIGBUS. */
  private static void reserve(FileChannel channel, long bytes, Path folder) throws IOException {
    try {
      for (long at = 0; at < bytes; ) {
        at += channel.write(ZEROS.slice(0, (int) Math.min(ZEROS.capacity(), bytes - at)), at);
      }
    } catch (IOException e) {
      throw new IOException(
          "%s could not hold %d bytes: %s%s".formatted(folder, bytes, e, ADVICE), e);
    }
  }

  private static long descriptorOf(long name) throws IOException {
    try (var descriptors = Files.newDirectoryStream(Path.of("/proc/self/fd"))) {
      for (Path descriptor : descriptors) {
        if (isLinkTo(descriptor, name)) {
          return Long.parseLong(descriptor.getFileName().toString());
        }
      }
    }
    throw new IOException("/proc does not list this process's files");
  }

  private static boolean isLinkTo(Path descriptor, long name) {
    try {
      return Files.readSymbolicLink(descriptor).toString().contains(fileName(name));
    } catch (IOException _) {
      return false;
    }
  }

  private static String fileName(long name) {
    return "oriel-" + Long.toHexString(name | Long.MIN_VALUE);
  }
}
