package dev.oriel.shm;

import dev.oriel.memory.Interleavings;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;

/**
 * One end of a queue of bytes in shared memory, with one writer and one reader.
 *
 * <p>An end that is about to sleep sets its flag and then looks again; the other end publishes its
 * count and then looks at that flag. All four accesses are volatile, so one sees the other.
 */
final class Ring {
  private static final VarHandle WORD = ValueLayout.JAVA_LONG.varHandle();

  /** Two cache lines apart, because neighbouring lines are fetched in pairs. */
  private static final long WRITTEN = 0;

  private static final long READ = 128;
  private static final long READER_SLEEPS = 256;
  private static final long WRITER_SLEEPS = 384;

  static final int CONTROL_BYTES = 512;

  private final MemorySegment control;
  private final ByteBuffer bytes;
  private final int capacity;

  /** This end's own count, and what it last saw of the other's. */
  private long mine;

  private long theirs;

  /** Takes the control words and, behind them, a power of two of bytes. */
  Ring(MemorySegment memory) {
    control = memory.asSlice(0, CONTROL_BYTES);
    bytes = memory.asSlice(CONTROL_BYTES).asByteBuffer();
    capacity = bytes.capacity();
  }

  boolean hasData() {
    return (long) WORD.getVolatile(control, WRITTEN) != mine;
  }

  boolean hasRoom() {
    return mine - (long) WORD.getVolatile(control, READ) < capacity;
  }

  int read(ByteBuffer destination) throws IOException {
    long available = (long) WORD.getVolatile(control, WRITTEN) - mine;
    int length = (int) Math.min(checked(available), destination.remaining());
    if (length > 0) {
      int at = (int) mine & (capacity - 1);
      int first = Math.min(length, capacity - at);
      int position = destination.position();
      destination
          .put(position, bytes, at, first)
          .put(position + first, bytes, 0, length - first)
          .position(position + length);
      mine += length;
      assert Interleavings.point();
      WORD.setVolatile(control, READ, mine);
    }
    return length;
  }

  int write(ByteBuffer source) throws IOException {
    if (mine - theirs > capacity - (long) source.remaining()) {
      theirs = (long) WORD.getVolatile(control, READ);
    }
    int length = (int) Math.min(capacity - checked(mine - theirs), source.remaining());
    if (length > 0) {
      int at = (int) mine & (capacity - 1);
      int first = Math.min(length, capacity - at);
      int position = source.position();
      bytes.put(at, source, position, first).put(0, source, position + first, length - first);
      source.position(position + length);
      mine += length;
      assert Interleavings.point();
      WORD.setVolatile(control, WRITTEN, mine);
    }
    return length;
  }

  void announceSleep(boolean asReader) {
    long flag = asReader ? READER_SLEEPS : WRITER_SLEEPS;
    if ((long) WORD.getVolatile(control, flag) == 0) {
      assert Interleavings.point();
      WORD.setVolatile(control, flag, 1L);
      assert Interleavings.point();
    }
  }

  /** Returns, once for each announcement, whether the other end must be woken. */
  boolean takeSleeper(boolean reader) {
    assert Interleavings.point();
    long flag = reader ? READER_SLEEPS : WRITER_SLEEPS;
    return (long) WORD.getVolatile(control, flag) != 0 && WORD.compareAndSet(control, flag, 1L, 0L);
  }

  private long checked(long queued) throws IOException {
    if (queued < 0 || queued > capacity) {
      throw new IOException("its shared-memory queue is corrupt");
    }
    return queued;
  }
}
