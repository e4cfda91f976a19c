package dev.oriel.shm;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import dev.oriel.stress.NativeMemory;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.JJ_Result;
import org.openjdk.jcstress.infra.results.ZZ_Result;

/** The races between the two ends of a ring that has room for one word. */
public final class RingStress {
  private RingStress() {}

  /** The ring is full. The reader takes that word, and tries for the one that the writer adds. */
  @JCStressTest
  @Outcome(
      id = {"1, 0", "1, 2"},
      expect = ACCEPTABLE,
      desc = "The words came in order")
  @Outcome(expect = FORBIDDEN, desc = "A word was overwritten, or read before it was there")
  @State
  public static class Order {
    private final Ends ends = new Ends();

    public Order() {
      ends.write(1);
    }

    @Actor
    public void reader(JJ_Result result) {
      result.r1 = ends.read();
      result.r2 = ends.read();
    }

    @Actor
    public void writer() {
      ends.write(2);
    }
  }

  /** A word comes just as the reader is about to sleep. */
  @JCStressTest
  @Outcome(id = "false, false", expect = FORBIDDEN, desc = "The reader sleeps beside data")
  @Outcome(expect = ACCEPTABLE, desc = "The reader sees the data, or is woken")
  @State
  public static class SleepingReader {
    private final Ends ends = new Ends();

    @Actor
    public void reader(ZZ_Result result) {
      ends.reader.announceSleep(true);
      result.r1 = ends.reader.hasData();
    }

    @Actor
    public void writer(ZZ_Result result) {
      ends.write(1);
      result.r2 = ends.writer.takeSleeper(true);
    }
  }

  /** Room comes just as the writer is about to sleep. */
  @JCStressTest
  @Outcome(id = "false, false", expect = FORBIDDEN, desc = "The writer sleeps beside room")
  @Outcome(expect = ACCEPTABLE, desc = "The writer sees the room, or is woken")
  @State
  public static class SleepingWriter {
    private final Ends ends = new Ends();

    public SleepingWriter() {
      ends.write(1);
    }

    @Actor
    public void writer(ZZ_Result result) {
      ends.writer.announceSleep(false);
      result.r1 = ends.writer.hasRoom();
    }

    @Actor
    public void reader(ZZ_Result result) {
      ends.read();
      result.r2 = ends.reader.takeSleeper(false);
    }
  }

  private static final class Ends {
    private final MemorySegment memory =
        NativeMemory.allocate(Ring.CONTROL_BYTES + 2 * Ring.LINE_BYTES);
    private final ByteBuffer source = ByteBuffer.allocate(Long.BYTES);
    private final ByteBuffer destination = ByteBuffer.allocate(Long.BYTES);
    final Ring writer = new Ring(memory);
    final Ring reader = new Ring(memory);

    /** Does nothing if the ring is full. */
    void write(long word) {
      try {
        writer.write(source.clear().putLong(0, word));
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }

    /** Returns 0 if the ring is empty. */
    long read() {
      try {
        return reader.read(destination.clear()) == 0 ? 0 : destination.getLong(0);
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }
}
