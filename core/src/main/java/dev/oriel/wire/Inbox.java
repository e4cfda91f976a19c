package dev.oriel.wire;

import dev.oriel.jit.Outlined;
import dev.oriel.layout.Copies;
import dev.oriel.spi.Link;
import java.io.EOFException;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * Cuts a link's bytes into frames.
 *
 * <p>A large payload goes from the link straight to where its handler wants it. What is left of
 * such a frame is itself a frame, with a later offset and a shorter length, so the handler is asked
 * afresh before every read and may withdraw the memory at any time.
 */
public final class Inbox {
  /** Takes frames. A body is valid only during the call. */
  public interface Handler {
    /** Handles a whole frame, or returns false to stop the stream and be offered it again. */
    boolean onFrame(long head, long offset, MemorySegment body, long at);

    /** Returns native memory for the whole payload of a frame, or null to get it as a body. */
    default @Nullable MemorySegment landing(long head, long offset) {
      return null;
    }

    /** Learns that the first {@code bytes} of the payload are in the memory just returned. */
    default void landed(long head, long offset, int bytes) {}
  }

  private static final int FIRST_CAPACITY = 2 << 10;
  private static final int BATCH_CAPACITY = 64 << 10;
  private static final int MIN_LANDING = 8 << 10;
  private static final int LOOK_AHEAD = Frame.HEADER_BYTES + Frame.SHAPE_BYTES;

  private ByteBuffer buffer = ByteBuffer.allocateDirect(FIRST_CAPACITY);
  private MemorySegment memory = MemorySegment.ofBuffer(buffer);

  /** For the headers. The JIT compiles an access to a segment many times slower than to this. */
  private ByteBuffer words = buffer.duplicate().order(Frame.WORD.order());

  private int maxBodyBytes;
  private int start;
  private int end;

  /** Where the next read stops, so that it does not drag a large payload through the buffer. */
  private int readLimit = FIRST_CAPACITY;

  private boolean landing;
  private boolean stalled;

  /** Creates an inbox that refuses any frame with a longer body, until {@link #trust}. */
  public Inbox(int maxBodyBytes) {
    this.maxBodyBytes = maxBodyBytes;
  }

  public void trust() {
    maxBodyBytes = Integer.MAX_VALUE;
  }

  /** Returns whether a frame waits for its handler, so that no readiness of the link will tell. */
  public boolean isStalled() {
    return stalled;
  }

  /** Reads once, hands over what is complete, and returns whether anything happened. */
  @Outlined
  public boolean poll(Link link, Handler handler) throws IOException {
    boolean moved = false;
    do {
      moved |= pollOnce(link, handler);
    } while (!stalled && link.holdsBytes());
    return moved;
  }

  private boolean pollOnce(Link link, Handler handler) throws IOException {
    if (stalled) {
      drain(handler);
      return !stalled;
    }
    if (landing) {
      int read = land(link, handler);
      if (read >= 0) {
        return read > 0;
      }
    }
    int read = read(link, buffer.limit(readLimit).position(end));
    if (read == 0) {
      return false;
    }
    end += read;
    if (end == buffer.capacity() && end < BATCH_CAPACITY) {
      grow(Math.min(4 * end, BATCH_CAPACITY));
    }
    drain(handler);
    return true;
  }

  @Outlined
  private static int read(Link link, ByteBuffer into) throws IOException {
    int read = link.read(into);
    if (read < 0) {
      throw new EOFException("its connection closed");
    }
    return read;
  }

  private void drain(Handler handler) {
    stalled = false;
    MemorySegment bytes = memory;
    int needed = Frame.HEADER_BYTES;
    boolean large = false;
    while (end - start >= Frame.HEADER_BYTES) {
      long head = words.getLong(start);
      int body = Frame.bodyBytes(head);
      if (body > maxBodyBytes) {
        throw new ProtocolViolation("a frame of " + body + " bytes exceeds " + maxBodyBytes);
      }
      large = body >= MIN_LANDING;
      int at = start + Frame.HEADER_BYTES;
      if (at + body > end) {
        needed += body;
        break;
      }
      if (!handler.onFrame(head, words.getLong(start + Long.BYTES), bytes, at)) {
        stalled = true;
        return;
      }
      start = at + body;
    }
    if (start == end) {
      start = end = 0;
      readLimit = buffer.capacity();
    } else {
      keepPartialFrame(handler, needed, large);
    }
  }

  private void keepPartialFrame(Handler handler, int needed, boolean large) {
    if (needed - (end - start) >= MIN_LANDING && beginLanding(handler)) {
      needed = Frame.HEADER_BYTES;
    }
    if (start > 0) {
      Copies.copy(memory, start, memory, 0, end - start);
      end -= start;
      start = 0;
    }
    expect(needed, large);
  }

  private void expect(int frameBytes, boolean large) {
    if (frameBytes + LOOK_AHEAD > buffer.capacity()) {
      grow(Math.ceilDiv(frameBytes, BATCH_CAPACITY) * BATCH_CAPACITY + LOOK_AHEAD);
    }
    readLimit = large ? frameBytes + LOOK_AHEAD : buffer.capacity();
  }

  private boolean beginLanding(Handler handler) {
    MemorySegment into = destination(handler);
    if (into == null) {
      return false;
    }
    int present = end - start - Frame.HEADER_BYTES;
    try {
      Copies.copy(memory, start + Frame.HEADER_BYTES, into, 0, present);
    } catch (IllegalStateException _) {
      return false; // Its arena is closed, which the handler reports when it gets the body.
    }
    end -= present;
    landing = true;
    advance(handler, present);
    return true;
  }

  /** Reads into the handler's memory, or returns -1 if there is none any more. */
  private int land(Link link, Handler handler) throws IOException {
    MemorySegment into = destination(handler);
    int read;
    try {
      read = into == null ? -1 : read(link, into.asByteBuffer());
    } catch (IllegalStateException _) {
      read = -1;
    }
    if (read < 0) {
      landing = false;
      expect(Frame.HEADER_BYTES + Frame.length(words.getLong(start)), true);
    } else if (read > 0) {
      advance(handler, read);
    }
    return read;
  }

  private @Nullable MemorySegment destination(Handler handler) {
    return handler.landing(words.getLong(start), words.getLong(start + Long.BYTES));
  }

  private void advance(Handler handler, int bytes) {
    long head = words.getLong(start);
    long offset = words.getLong(start + Long.BYTES);
    int left = Frame.length(head) - bytes;
    words.putLong(start, Frame.withLength(head, left));
    words.putLong(start + Long.BYTES, offset + bytes);
    if (left == 0) {
      landing = false;
      start = end = 0;
      readLimit = LOOK_AHEAD;
    }
    handler.landed(head, offset, bytes);
  }

  private void grow(int capacity) {
    ByteBuffer larger = ByteBuffer.allocateDirect(capacity);
    MemorySegment view = MemorySegment.ofBuffer(larger);
    Copies.copy(memory, 0, view, 0, end);
    buffer = larger;
    memory = view;
    words = larger.duplicate().order(Frame.WORD.order());
  }
}
