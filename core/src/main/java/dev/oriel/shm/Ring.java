package dev.oriel.shm;

import dev.oriel.memory.Interleavings;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.LongBuffer;

/**
 * One end of a queue of bytes in shared memory, with one writer and one reader.
 *
 * <p>The bytes travel in <em>records</em>, each of which starts a cache line with a header: its
 * position in the stream, and its length. The reader polls the place of the next header, so a short
 * message moves one line between the cores. A long one is cut into records, so that both ends copy
 * at once. What an earlier lap has left never passes for a header, because the writer looks at each
 * such place, and clears it if need be, before it publishes the record that leads there.
 *
 * <p>An end that is about to sleep sets its flag and then looks again; the other end publishes a
 * header or its count and then looks at that flag. A full fence parts the two steps on each side,
 * so one sees the other.
 */
final class Ring {

  private static final VarHandle WORD =
      MethodHandles.byteBufferViewVarHandle(long[].class, ByteOrder.nativeOrder());
  private static final int WORD_SHIFT = 3;

  /** Two cache lines apart, because neighbouring lines are fetched in pairs. */
  private static final int READ = 0;

  private static final int READER_SLEEPS = 128;
  private static final int WRITER_SLEEPS = 256;

  static final int CONTROL_BYTES = 384;
  static final int LINE_BYTES = 64;

  /** A position is a multiple of a line, so this leaves a header's low 24 bits for the length. */
  private static final int POSITION_SHIFT = 18;

  private static final int PIECES = 8;

  private final ByteBuffer bytes;

  /** With fences in place of a VarHandle, whose every use takes the JIT three times as long. */
  private final LongBuffer words;

  private final int capacity;

  /** The most that a record takes, and how much the reader frees at a time. */
  private final int piece;

  /** The position of this end's next record, and the reader's count as last published or seen. */
  private long next;

  private long freed;

  /** Where the reader is in a record that it has begun, and how much of that is left. */
  private int readAt;

  private int unread;

  /** Takes the control words and, behind them, a power of two of lines: two at least. */
  Ring(MemorySegment memory) {
    bytes = memory.asByteBuffer();
    words = memory.asByteBuffer().order(ByteOrder.nativeOrder()).asLongBuffer();
    capacity = bytes.capacity() - CONTROL_BYTES;
    piece = Math.max(LINE_BYTES, capacity / PIECES);
  }

  boolean hasData() {
    return unread > 0 || lengthAt(next) > 0;
  }

  boolean hasRoom() {
    return next - load(READ) != capacity - LINE_BYTES;
  }

  int read(ByteBuffer destination) throws IOException {
    int total = 0;
    while (destination.hasRemaining() && (unread > 0 || beginRecord())) {
      int length = Math.min(unread, destination.remaining());
      int position = destination.position();
      destination.put(position, bytes, readAt, length).position(position + length);
      readAt += length;
      unread -= length;
      total += length;
      if (unread == 0 && next - freed >= piece) {
        freed = next;
        assert Interleavings.point();
        publish(READ, freed);
      }
    }
    return total;
  }

  private boolean beginRecord() throws IOException {
    int length = lengthAt(next);
    if (length == 0) {
      return false;
    }
    readAt = index(next) + Long.BYTES;
    if (length > bytes.capacity() - readAt) {
      throw corrupt();
    }
    unread = length;
    next += recordBytes(length);
    return true;
  }

  int write(ByteBuffer source) throws IOException {
    int total = 0;
    for (int room; source.hasRemaining() && (room = room()) > 0; ) {
      int length = Math.min(room - Long.BYTES, source.remaining());
      int at = index(next);
      long following = next + recordBytes(length);
      if (lengthAt(following) > 0) {
        publish(index(following), 0);
      }
      int position = source.position();
      bytes.put(at + Long.BYTES, source, position, length);
      source.position(position + length);
      assert Interleavings.point();
      publish(at, (next << POSITION_SHIFT) + length);
      next = following;
      total += length;
    }
    return total;
  }

  /** Returns what the next record may take. The line behind it must be free too. */
  private int room() throws IOException {
    if (next - freed > capacity - LINE_BYTES - piece) {
      long count = load(READ);
      if (count < freed || count > next || count % LINE_BYTES != 0) {
        throw corrupt();
      }
      freed = count;
    }
    int free = capacity - LINE_BYTES - (int) (next - freed);
    return Math.min(Math.min(free, piece), bytes.capacity() - index(next));
  }

  /** Returns the length of the record at a position, or 0 if its header is not there. */
  private int lengthAt(long position) {
    long length = load(index(position)) - (position << POSITION_SHIFT);
    return length >>> 24 == 0 ? (int) length : 0;
  }

  private int index(long position) {
    return CONTROL_BYTES + ((int) position & (capacity - 1));
  }

  private static int recordBytes(int length) {
    return (Long.BYTES + length + LINE_BYTES - 1) & -LINE_BYTES;
  }

  void announceSleep(boolean asReader) {
    int flag = asReader ? READER_SLEEPS : WRITER_SLEEPS;
    if (load(flag) == 0) {
      assert Interleavings.point();
      publish(flag, 1L);
      assert Interleavings.point();
    }
  }

  /** Returns, once for each announcement, whether the other end must be woken. */
  boolean takeSleeper(boolean reader) {
    assert Interleavings.point();
    int flag = reader ? READER_SLEEPS : WRITER_SLEEPS;
    return load(flag) != 0 && WORD.compareAndSet(bytes, flag, 1L, 0L);
  }

  private long load(int at) {
    long word = words.get(at >> WORD_SHIFT);
    VarHandle.acquireFence();
    return word;
  }

  /** Stores a word after all earlier accesses, and before all later ones. */
  private void publish(int at, long word) {
    VarHandle.releaseFence();
    words.put(at >> WORD_SHIFT, word);
    VarHandle.fullFence();
  }

  private static IOException corrupt() {
    return new IOException("its shared-memory queue is corrupt");
  }
}
