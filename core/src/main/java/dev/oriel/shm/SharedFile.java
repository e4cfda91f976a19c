package dev.oriel.shm;

import java.io.Closeable;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.file.AccessDeniedException;
import java.nio.file.NoSuchFileException;

/** A file of shared memory, while its creator offers it to others. */
public record SharedFile(Closeable offer, Ticket ticket, MemorySegment memory)
    implements AutoCloseable {
  /** The nonce's cache line, after which the file's user may put what it likes. */
  public static final int HEADER_BYTES = 64;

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
  }

  /** Returns whether a ticket failed because its file is not there for this process to open. */
  public static boolean isOutOfReach(IOException e) {
    return e instanceof NoSuchFileException || e instanceof AccessDeniedException;
  }

  /** Ends the offer. Mappings that exist stay. */
  @Override
  public void close() {
    try {
      offer.close();
    } catch (IOException _) {
      // Nothing was buffered, so nothing is lost.
    }
  }
}
