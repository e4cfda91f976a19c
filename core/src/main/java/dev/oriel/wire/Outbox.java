package dev.oriel.wire;

import dev.oriel.jit.Outlined;
import dev.oriel.layout.Copies;
import dev.oriel.spi.Link;
import dev.oriel.wire.Chunks.Chunk;
import dev.oriel.wire.Control.Simple;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * The frames that wait to leave on one link: small ones batched in chunks, large payloads borrowed
 * where they lie. It takes whatever it is given; senders keep to {@link Limits}.
 *
 * <p>To add a frame, {@link #reserve} room, fill its body in {@link #memory}, and {@link #commit}.
 * A body that throws half-way therefore leaves nothing behind.
 */
public final class Outbox {
  private static final int MAX_GATHER = 16;

  /** A batch leaves at this size, so that the target works on it while the next is written. */
  private static final int BATCH_BYTES = 32 << 10;

  /** Bytes that are closed to additions. */
  private static final class Piece {
    ByteBuffer bytes;
    int unsent;
    @Nullable Chunk lastUseOf;
    @Nullable MemorySegment borrowed;
    Runnable onLost = () -> {};

    Piece(ByteBuffer bytes) {
      this.bytes = bytes;
      this.unsent = bytes.remaining();
    }
  }

  private final Chunks chunks;
  private final Runnable onFirstFrame;
  private final ArrayDeque<Piece> pieces = new ArrayDeque<>();
  private final @Nullable ByteBuffer[] gather = new ByteBuffer[MAX_GATHER];

  private @Nullable Link link;
  private @Nullable Chunk open;
  private MemorySegment memory = MemorySegment.NULL;
  private ByteBuffer words = Chunks.NO_WORDS;
  private int start;
  private int end;
  private int capacity;

  /** The head, with no length, of the last frame if that is a series which can grow; or 0. */
  private long series;

  private int seriesAt;
  private int seriesLimit;

  private long pending;
  private long written;
  private long pendingAfterWrite;
  private int borrowedPieces;
  private boolean closed;

  /** Creates an outbox that runs {@code onFirstFrame} whenever it stops being empty. */
  public Outbox(Chunks chunks, Runnable onFirstFrame) {
    this.chunks = chunks;
    this.onFirstFrame = onFirstFrame;
  }

  /** Sets the link, or with null stops all writing. */
  public void connect(@Nullable Link newLink) {
    link = newLink;
  }

  /** Returns the bytes that wait. */
  public long pending() {
    return pending;
  }

  /** Returns the bytes that have left so far. */
  public long written() {
    return written;
  }

  /** Returns the bytes that have left or that wait. */
  public long added() {
    return written + pending;
  }

  /** Returns whether enough has been added since the last attempt to write to make another. */
  public boolean hasFullBatch() {
    return batched() >= BATCH_BYTES;
  }

  private long batched() {
    return pending - pendingAfterWrite;
  }

  public boolean hasRoom() {
    return pending < Limits.OUTBOX_BYTES;
  }

  /** Throws if the other end has made this one queue more than any correct rank can. */
  public void checkUnread() {
    if (pending > Limits.UNREAD_BYTES) {
      throw new ProtocolViolation("it keeps asking for answers that it does not read");
    }
  }

  /** Makes room for a frame, and returns where in {@link #memory} its body goes. */
  public int reserve(int bodyBytes) {
    endSeries();
    // The extra word lets a body shorter than a long be written as one.
    if (end + Frame.HEADER_BYTES + bodyBytes + Long.BYTES > capacity) {
      openChunk();
    }
    return end + Frame.HEADER_BYTES;
  }

  public MemorySegment memory() {
    return memory;
  }

  /** Stores a word in the body of the frame that was reserved last. */
  public void putWord(int at, long word) {
    words.putLong(at, word);
  }

  /** Adds the frame that was reserved last. */
  @Outlined
  public void commit(long head, long offset, int bodyBytes) {
    words.putLong(end, head);
    words.putLong(end + Long.BYTES, offset);
    if (closed) {
      return;
    }
    if (pending == 0) {
      onFirstFrame.run();
    }
    end += Frame.HEADER_BYTES + bodyBytes;
    pending += Frame.HEADER_BYTES + bodyBytes;
  }

  /** Adds an entry to the last frame if that is a series with this head, or else starts one. */
  public void addToSeries(long head, long offset, long bits) {
    if (head != series || end >= seriesLimit) {
      startSeries(head, offset, bits);
      return;
    }
    words.putLong(end + Long.BYTES, bits);
    words.putLong(end, offset);
    end += Frame.ENTRY_BYTES;
    pending += Frame.ENTRY_BYTES;
  }

  /** A series gets its length only when it is over. */
  private void endSeries() {
    if (series != 0) {
      words.putLong(seriesAt, Frame.withLength(series, end - seriesAt - Frame.HEADER_BYTES));
      series = 0;
    }
  }

  private void startSeries(long head, long offset, long bits) {
    int at = reserve(Frame.ENTRY_BYTES);
    words.putLong(at, offset);
    words.putLong(at + Long.BYTES, bits);
    seriesAt = end;
    commit(Frame.withLength(head, Frame.ENTRY_BYTES), 0, Frame.ENTRY_BYTES);
    series = closed ? 0 : head;
    seriesLimit =
        (int) Math.min(capacity - Frame.ENTRY_BYTES, end + BATCH_BYTES - batched() % BATCH_BYTES);
  }

  /** Adds a frame without a body. */
  public void add(long head, long offset) {
    reserve(0);
    commit(head, offset, 0);
  }

  /** Adds a frame whose body is a copy of some memory. */
  @Outlined
  public void add(long head, long offset, MemorySegment body, long at, int bodyBytes) {
    int to = reserve(bodyBytes);
    Copies.copy(body, at, memory, to, bodyBytes);
    commit(head, offset, bodyBytes);
  }

  @Outlined
  public void send(int context, Simple message) {
    int length = ControlCodec.length(message);
    int at = reserve(length);
    words.putLong(at, ControlCodec.bits(message));
    commit(Frame.head(Frame.CONTROL, length, context), 0, length);
  }

  public void send(int context, Control control) {
    if (control instanceof Simple simple) {
      send(context, simple);
    } else {
      send(context, ControlCodec.encode(control));
    }
  }

  /** Adds a control frame that holds an encoded message. */
  public void send(int context, byte[] message) {
    long head = Frame.head(Frame.CONTROL, message.length, context);
    add(head, 0, MemorySegment.ofArray(message), 0, message.length);
  }

  /**
   * Ends the frame just committed with native memory that is read when the link takes it. If its
   * arena is closed before then, zeros keep the stream in step and {@code onLost} runs.
   */
  public void borrow(MemorySegment payload, Runnable onLost) {
    if (closed) {
      return;
    }
    seal();
    var piece = new Piece(payload.asByteBuffer());
    piece.borrowed = payload;
    piece.onLost = onLost;
    pieces.add(piece);
    borrowedPieces++;
    pending += piece.unsent;
  }

  /** Ends all borrowing without a wait: writes what the link takes, and copies the rest. */
  public void returnBorrowed() {
    if (borrowedPieces > 0) {
      write();
      pieces.forEach(this::unborrow);
    }
  }

  /**
   * Writes what the link takes, and returns whether that was anything. A broken link closes the
   * outbox in silence: its reader reports it, after the frames that did arrive.
   */
  @Outlined
  public boolean write() {
    long before = pending;
    endSeries();
    try {
      if (link != null && pending > 0) {
        writeTo(link);
      }
    } catch (IOException _) {
      close();
    }
    written += before - pending;
    pendingAfterWrite = pending;
    return pending < before;
  }

  /** Sends a message with all that the link takes without a wait, ahead of its closing. */
  public void sendNow(int context, Control control) {
    send(context, control);
    while (write()) {
      // A link may take less than it has room for.
    }
  }

  /** Drops what waits, and all that is added later. */
  public void close() {
    closed = true;
    series = 0;
    pieces.clear();
    open = null;
    memory = MemorySegment.NULL;
    words = Chunks.NO_WORDS;
    start = end = capacity = borrowedPieces = 0;
    pending = pendingAfterWrite = 0;
  }

  private void writeTo(Link to) throws IOException {
    if (pieces.isEmpty() && open != null) {
      int written = to.write(open.buffer().limit(end).position(start));
      start += written;
      pending -= written;
    } else {
      seal();
      boolean tookAll = true;
      while (tookAll && !pieces.isEmpty()) {
        tookAll = writePieces(to);
      }
    }
    if (pending == 0 && open != null) {
      chunks.give(open);
      open = null;
      start = end = capacity = 0;
    }
  }

  @SuppressWarnings("NullAway") // The first count buffers are set.
  private boolean writePieces(Link to) throws IOException {
    int count = 0;
    for (var each = pieces.iterator(); count < MAX_GATHER && each.hasNext(); ) {
      gather[count++] = each.next().bytes;
    }
    try {
      to.write(gather, count);
    } catch (IllegalStateException _) {
      pieces.forEach(this::unborrow);
    }
    Arrays.fill(gather, 0, count, null);
    for (; count > 0; count--) {
      Piece piece = pieces.getFirst();
      pending -= piece.unsent - piece.bytes.remaining();
      piece.unsent = piece.bytes.remaining();
      if (piece.unsent > 0) {
        return false;
      }
      pieces.removeFirst();
      borrowedPieces -= piece.borrowed == null ? 0 : 1;
      if (piece.lastUseOf != null) {
        chunks.give(piece.lastUseOf);
      }
    }
    return true;
  }

  private void unborrow(Piece piece) {
    if (piece.borrowed != null) {
      byte[] copy = new byte[piece.bytes.remaining()];
      try {
        piece.bytes.get(copy);
      } catch (IllegalStateException _) {
        piece.onLost.run();
      }
      piece.bytes = ByteBuffer.wrap(copy);
      piece.borrowed = null;
      borrowedPieces--;
    }
  }

  private void seal() {
    if (open != null && end > start) {
      pieces.add(new Piece(open.buffer().clear().slice(start, end - start)));
      start = end;
    }
  }

  private void openChunk() {
    if (open != null) {
      seal();
      var marker = new Piece(open.buffer().slice(0, 0));
      marker.lastUseOf = open;
      pieces.add(marker);
    }
    open = chunks.take();
    memory = open.memory();
    words = open.words();
    start = end = 0;
    capacity = Chunks.BYTES;
  }
}
