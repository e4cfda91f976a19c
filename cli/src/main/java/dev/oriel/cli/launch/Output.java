package dev.oriel.cli.launch;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Queue;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * One of the launcher's output streams, which merges what many ranks write and keeps lines whole.
 *
 * <p>A line that stays unfinished, such as a prompt, is shown after a moment. Its writer then owns
 * the stream until the line ends, and what the others write is held back. They are never blocked,
 * because the owner may be waiting for one of them.
 */
final class Output {
  /** Long enough for the pieces of one {@code printf} to come together. */
  static final long SHOW_NANOS = MILLISECONDS.toNanos(100);

  private static final long TICK_MILLIS = 25;

  private record Held(Object writer, ByteArrayOutputStream bytes, long sinceNanos) {}

  private final OutputStream stream;
  private final long maxDelayNanos;
  private final long maxHeldBytes;
  private final LongSupplier clock;
  private final Map<Object, Held> unfinished = new LinkedHashMap<>();
  private final Map<Object, byte[]> tags = new HashMap<>();
  private final Queue<Held> waiting = new ArrayDeque<>();
  private long heldBytes;
  private @Nullable Object owner;
  private @Nullable Object lastWriter;
  private byte lastByte = '\n';

  /** Whether the last line has gone back to its start, as a progress bar does. */
  private boolean redrawn;

  /** An owner's line is cut once another line has waited so long, or so many bytes are held. */
  Output(OutputStream stream, long maxDelayNanos, long maxHeldBytes, LongSupplier clock) {
    this.stream = stream;
    this.maxDelayNanos = maxDelayNanos;
    this.maxHeldBytes = maxHeldBytes;
    this.clock = clock;
  }

  /** Has these bytes put before each of a writer's lines, also where one is cut or redrawn. */
  synchronized void tag(Object writer, byte[] tag) {
    tags.put(writer, tag);
  }

  synchronized void write(Object writer, byte[] bytes, int length) throws IOException {
    int whole = length;
    while (whole > 0 && bytes[whole - 1] != '\n') {
      whole--;
    }
    if (whole > 0) {
      hold(writer, bytes, 0, whole);
      endLine(writer);
    }
    hold(writer, bytes, whole, length);
    advance();
    if (heldBytes > 0) {
      notifyAll();
    }
  }

  /** Says that a writer has no more, so that its last line need not be waited for. */
  synchronized void end(Object writer) throws IOException {
    endLine(writer);
    advance();
    notifyAll();
  }

  /** Writes a message of the launcher's own at once. */
  synchronized void interject(byte[] lines) throws IOException {
    owner = null;
    write(this, lines, lines.length);
  }

  /** Writes what is held as its time comes, until the thread is interrupted. */
  synchronized void keepTime() throws IOException, InterruptedException {
    while (true) {
      advance();
      wait(heldBytes > 0 ? TICK_MILLIS : 0);
    }
  }

  /** Writes whatever may go now. */
  synchronized void advance() throws IOException {
    long now = clock.getAsLong();
    Held next = waiting.peek();
    if (heldBytes > maxHeldBytes
        || (next != null && (redrawn || now - next.sinceNanos() >= maxDelayNanos))) {
      owner = null;
    }
    if (owner != null) {
      return;
    }
    for (Held lines; (lines = waiting.poll()) != null; ) {
      release(lines);
    }
    if (!unfinished.isEmpty()) {
      Held oldest = unfinished.values().iterator().next();
      if (heldBytes > maxHeldBytes || now - oldest.sinceNanos() >= SHOW_NANOS) {
        unfinished.remove(oldest.writer());
        owner = oldest.writer();
        release(oldest);
      }
    }
  }

  private void hold(Object writer, byte[] bytes, int from, int to) throws IOException {
    if (from == to) {
      return;
    }
    if (writer.equals(owner)) {
      emit(writer, Arrays.copyOfRange(bytes, from, to));
    } else {
      unfinished
          .computeIfAbsent(
              writer, _ -> new Held(writer, new ByteArrayOutputStream(), clock.getAsLong()))
          .bytes()
          .write(bytes, from, to - from);
      heldBytes += to - from;
    }
  }

  private void endLine(Object writer) {
    Held held = unfinished.remove(writer);
    if (held != null) {
      waiting.add(new Held(writer, held.bytes(), clock.getAsLong()));
    } else if (writer.equals(owner)) {
      owner = null;
    }
  }

  private void release(Held held) throws IOException {
    heldBytes -= held.bytes().size();
    emit(held.writer(), held.bytes().toByteArray());
  }

  /** Writes the bytes as they are, after ending any line that another writer left open. */
  private void emit(Object writer, byte[] bytes) throws IOException {
    if (lastByte != '\n' && !writer.equals(lastWriter)) {
      stream.write('\n');
      lastByte = '\n';
      redrawn = false;
    }
    byte[] tag = tags.get(writer);
    stream.write(tag == null ? bytes : tagged(bytes, tag));
    lastWriter = writer;
    for (byte next : bytes) {
      redrawn = next != '\n' && (redrawn || lastByte == '\r');
      lastByte = next;
    }
  }

  private byte[] tagged(byte[] bytes, byte[] tag) {
    var tagged = new ByteArrayOutputStream(bytes.length + tag.length);
    int from = 0;
    for (int at = 0; at < bytes.length; at++) {
      byte before = at == 0 ? lastByte : bytes[at - 1];
      if (before == '\n' || (before == '\r' && bytes[at] != '\n')) {
        tagged.write(bytes, from, at - from);
        tagged.writeBytes(tag);
        from = at;
      }
    }
    tagged.write(bytes, from, bytes.length - from);
    return tagged.toByteArray();
  }
}
