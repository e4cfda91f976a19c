package dev.oriel.shm;

import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.DELETE_ON_CLOSE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.security.SecureRandom;
import java.util.Set;

/**
 * A file of shared memory, while its creator offers it to others.
 *
 * <p>It loses its name as it is opened, so no way of ending the process can leave it behind. Others
 * open it through the creator's descriptor in {@code /proc}, which only the same user may do. That
 * they find its nonce there proves that they share the host.
 */
public final class SharedFile implements AutoCloseable {
  /** The nonce's cache line, after which the file's user may put what it likes. */
  public static final int HEADER_BYTES = 64;

  private static final SecureRandom RANDOM = new SecureRandom();
  private static final ByteBuffer ZEROS = ByteBuffer.allocateDirect(256 << 10).asReadOnlyBuffer();

  /** All that another process needs in order to map a file. */
  public record Ticket(LocalProcess owner, long descriptor, long name, long nonce) {
    public static final int NUMBERS = 5;

    /** Stands for no file. */
    public static final Ticket NONE = new Ticket(new LocalProcess(0, 0), 0, 0, 0);

    public static Ticket of(long[] numbers, int at) {
      return new Ticket(
          new LocalProcess(numbers[at], numbers[at + 1]),
          numbers[at + 2],
          numbers[at + 3],
          numbers[at + 4]);
    }

    public long[] numbers() {
      return new long[] {owner.pid(), owner.startTime(), descriptor, name, nonce};
    }

    /** Maps the whole file. Its creator must not have closed it yet. */
    public MemorySegment map(Arena arena) throws IOException {
      Path path = Path.of("/proc/" + owner.pid() + "/fd/" + descriptor);
      // In another container that id may be another process's, whose files must not be opened.
      if (!isLinkTo(path, name)) {
        throw new IOException("its process is not visible from here, as in another container");
      }
      try (FileChannel channel = FileChannel.open(path, READ, WRITE)) {
        MemorySegment memory =
            channel.map(FileChannel.MapMode.READ_WRITE, 0, channel.size(), arena);
        if (memory.byteSize() < HEADER_BYTES || memory.get(JAVA_LONG, 0) != nonce) {
          throw new IOException("its file is not the one that it announced");
        }
        return memory;
      }
    }
  }

  private final FileChannel channel;
  private final Ticket ticket;
  private final MemorySegment memory;

  private SharedFile(FileChannel channel, Ticket ticket, MemorySegment memory) {
    this.channel = channel;
    this.ticket = ticket;
    this.memory = memory;
  }

  /** Returns whether files can be shared from this folder at all. */
  public static boolean isUsable(Path folder) {
    return Files.isDirectory(folder)
        && Files.isWritable(folder)
        && Files.isDirectory(Path.of("/proc/self/fd"));
  }

  /** Creates and maps a zeroed file, header included. The mapping lasts as long as the arena. */
  public static SharedFile create(Path folder, long bytes, Arena arena) throws IOException {
    long free = folder.toFile().getUsableSpace();
    if (bytes < 0 || bytes > free) {
      throw new IOException(
          "%s has %d bytes free, and %s are needed"
              .formatted(folder, free, Long.toUnsignedString(bytes)));
    }
    long name = RANDOM.nextLong();
    FileChannel channel =
        FileChannel.open(
            folder.resolve(fileName(name)),
            Set.of(CREATE_NEW, READ, WRITE, DELETE_ON_CLOSE),
            PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------")));
    try {
      reserve(channel, bytes, folder);
      var ticket = new Ticket(LocalProcess.current(), descriptorOf(name), name, RANDOM.nextLong());
      MemorySegment memory = channel.map(FileChannel.MapMode.READ_WRITE, 0, bytes, arena);
      memory.set(JAVA_LONG, 0, ticket.nonce);
      return new SharedFile(channel, ticket, memory);
    } catch (IOException e) {
      channel.close();
      throw e;
    }
  }

  public Ticket ticket() {
    return ticket;
  }

  public MemorySegment memory() {
    return memory;
  }

  /** Ends the offer. Mappings that exist stay. */
  @Override
  public void close() {
    try {
      channel.close();
    } catch (IOException _) {
      // Nothing was buffered, so nothing is lost.
    }
  }

  /** A write that finds no room fails. The first touch of a page with no room would be a SIGBUS. */
  private static void reserve(FileChannel channel, long bytes, Path folder) throws IOException {
    try {
      for (long at = 0; at < bytes; ) {
        at += channel.write(ZEROS.slice(0, (int) Math.min(ZEROS.capacity(), bytes - at)), at);
      }
    } catch (IOException e) {
      throw new IOException("%s could not hold %d bytes: %s".formatted(folder, bytes, e), e);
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
