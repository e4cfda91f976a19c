package dev.oriel.tls;

import dev.oriel.spi.Link;
import java.io.EOFException;
import java.io.IOException;
import java.net.InetAddress;
import java.nio.ByteBuffer;
import java.util.HexFormat;
import javax.net.ssl.ExtendedSSLSession;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLEngineResult;
import javax.net.ssl.SSLEngineResult.HandshakeStatus;
import javax.net.ssl.SSLException;

/**
 * A link whose bytes cross another as TLS records. Reads drive the TLS handshake, and writes take
 * nothing until that is over.
 *
 * <p>The engine sees only this link's own arrays. Its ciphers are fastest on those, and the memory
 * of a window can be closed at any time, which would end the session if the engine ran into it.
 */
public final class TlsLink implements Link {
  /** The most that the JDK puts into a record, to which it adds a type and 16 bytes of padding. */
  static final int PAYLOAD_BYTES = (16 << 10) - 17;

  /**
   * The JDK's cipher is over ten times slower until the JIT has seen some thousand records of at
   * least 512 bytes. So a link's first ones are short, which warms both ends with far less data.
   */
  private static final int SHORT_RECORDS = 1 << 13;

  private static final int SHORT_PAYLOAD_BYTES = PAYLOAD_BYTES - (15 << 10);

  private static final int BATCH_BYTES = 128 << 10;
  private static final int HEADER_BYTES = 5;
  private static final int MAX_RECORD_BYTES = HEADER_BYTES + (16 << 10) + 256;

  /** A batch, the record that completes it, and the room that the engine demands for another. */
  static final int MAX_UNSENT_BYTES = BATCH_BYTES + 3 * MAX_RECORD_BYTES;

  /** The type and the version with which every record begins once the handshake is over. */
  private static final int ENCRYPTED_RECORD = 0x170303;

  private static final int FIRST_CAPACITY = 2 << 10;

  /**
   * A change of keys takes 27 bytes to ask for, and the time of many kilobytes to make. So only so
   * many records may come without payload, and one more for each {@link #EMPTY_RECORD_PRICE}.
   */
  static final int MAX_EMPTY_RECORDS = 32;

  /** In bytes of payload, in either direction. */
  static final int EMPTY_RECORD_PRICE = 512;

  private final Link carrier;
  private final SSLEngine engine;
  private final ByteBuffer staged;
  private final ByteBuffer sealed;
  private final ByteBuffer[] one = new ByteBuffer[1];

  /** Records that have come, the payload of the one last opened, and what the carrier refused. */
  private ByteBuffer received = ByteBuffer.allocate(FIRST_CAPACITY).flip();

  private ByteBuffer opened = ByteBuffer.allocate(0);
  private ByteBuffer unsent = ByteBuffer.allocate(0);

  /**
   * Whether the writer has been told that its last byte did not fit, though it is among the unsent.
   * So it comes back, and knows that nothing is left here once its last byte has been taken.
   */
  private boolean owesByte;

  private int shortRecordsLeft = SHORT_RECORDS;
  private int emptyRecordDebt;
  private boolean established;
  private boolean closed;

  TlsLink(Link carrier, SSLEngine engine, ByteBuffer staged, ByteBuffer sealed) {
    this.carrier = carrier;
    this.engine = engine;
    this.staged = staged;
    this.sealed = sealed;
  }

  public boolean isEstablished() {
    return established;
  }

  /** Returns RFC 9266's channel binding in hexadecimal: only this session's two ends have it. */
  public String binding() throws IOException {
    var session = (ExtendedSSLSession) engine.getSession();
    return HexFormat.of()
        .formatHex(session.exportKeyingMaterialData("EXPORTER-Channel-Binding", new byte[0], 32));
  }

  @Override
  public int read(ByteBuffer destination) throws IOException {
    if (!established) {
      return shakeHands();
    }
    if (!holdsBytes() && receive() < 0) {
      return -1;
    }
    if (!opened.hasRemaining() && hasRecord()) {
      open();
    }
    // A second copy could find the destination closed, and the count of the first would be lost.
    return move(opened, destination);
  }

  @Override
  public boolean holdsBytes() {
    return established && !closed && (opened.hasRemaining() || hasRecord());
  }

  private int shakeHands() throws IOException {
    respond();
    sendUnsent();
    if (!isOver() && !hasRecord() && receive() < 0) {
      return -1;
    }
    while (!isOver() && hasRecord()) {
      open();
    }
    established = sendUnsent() && isOver();
    return 0;
  }

  private boolean isOver() {
    return engine.getHandshakeStatus() == HandshakeStatus.NOT_HANDSHAKING;
  }

  private int receive() throws IOException {
    if (received.limit() == received.capacity() && received.capacity() < BATCH_BYTES) {
      received = ByteBuffer.allocate(4 * received.capacity()).put(received);
    } else if (received.position() > 0) {
      received.compact();
    } else {
      received.position(received.limit()).limit(received.capacity());
    }
    try {
      return carrier.read(received);
    } finally {
      received.flip();
    }
  }

  /** Returns whether a whole record has come, or a header that is wrong. */
  private boolean hasRecord() {
    return received.remaining() >= HEADER_BYTES
        && (received.remaining() >= recordBytes() || !hasValidHeader());
  }

  private int recordBytes() {
    return HEADER_BYTES + received.getChar(received.position() + 3);
  }

  private boolean hasValidHeader() {
    return recordBytes() <= MAX_RECORD_BYTES
        && (!established || received.getInt(received.position()) >>> 8 == ENCRYPTED_RECORD);
  }

  private void open() throws IOException {
    SSLEngineResult result;
    try {
      if (!hasValidHeader()) {
        throw new SSLException("Bad record header");
      } else if (opened.capacity() < recordBytes()) {
        opened = ByteBuffer.allocate(Math.min(2 * recordBytes(), MAX_RECORD_BYTES));
      }
      result = engine.unwrap(received, opened.clear());
      opened.flip();
    } catch (SSLException | RuntimeException e) {
      opened.limit(0);
      throw failure(e);
    }
    if (opened.hasRemaining()) {
      payDebt(opened.remaining());
    } else if ((emptyRecordDebt += EMPTY_RECORD_PRICE) > MAX_EMPTY_RECORDS * EMPTY_RECORD_PRICE) {
      throw new SSLException("it keeps sending TLS records that carry no data");
    }
    if (checked(result).getHandshakeStatus() != HandshakeStatus.NOT_HANDSHAKING) {
      respond();
    }
  }

  private void payDebt(int payloadBytes) {
    emptyRecordDebt = Math.max(0, emptyRecordDebt - payloadBytes);
  }

  /**
   * Does what the handshake or a change of keys asks for. Its records leave ahead of any others.
   */
  private void respond() throws IOException {
    while (true) {
      switch (engine.getHandshakeStatus()) {
        case NEED_TASK -> engine.getDelegatedTask().run();
        case NEED_WRAP -> {
          try {
            checked(engine.wrap(staged.limit(0), sealed.clear()));
          } catch (SSLException | RuntimeException e) {
            throw failure(e);
          }
          keep(sealed.flip());
        }
        default -> {
          return;
        }
      }
    }
  }

  /** The engine passes on unchecked whatever a task has thrown at the other end's bytes. */
  private SSLException failure(Exception cause) {
    String what = established ? "its data was altered on the way" : "the TLS handshake failed";
    return new SSLException(what + ": " + cause.getMessage(), cause);
  }

  private static SSLEngineResult checked(SSLEngineResult result) throws IOException {
    if (result.getStatus() != SSLEngineResult.Status.OK) {
      throw new EOFException("its TLS session ended: " + result.getStatus());
    }
    return result;
  }

  @Override
  public int write(ByteBuffer source) throws IOException {
    int before = source.position();
    one[0] = source;
    write(one, 1);
    return source.position() - before;
  }

  @Override
  public void write(ByteBuffer[] sources, int count) throws IOException {
    int next = firstWithBytes(sources, 0, count);
    if (!established || next == count || !sendUnsent()) {
      return;
    }
    if (owesByte) {
      owesByte = false;
      sources[next].position(sources[next].position() + 1);
      next = firstWithBytes(sources, next, count);
    }
    while (next < count && !owesByte) {
      next = writeBatch(sources, next, count);
    }
  }

  /** Returns the first source that has bytes left. */
  private int writeBatch(ByteBuffer[] sources, int first, int count) throws IOException {
    clearStaged();
    sealed.clear();
    int next = first;
    int last = first;
    try {
      while (next < count && sealed.position() < BATCH_BYTES) {
        move(sources[next], staged);
        last = next;
        next = firstWithBytes(sources, next, count);
        if (!staged.hasRemaining()) {
          shortRecordsLeft = Math.max(0, shortRecordsLeft - 1);
          seal();
        }
      }
    } finally {
      // If a source's memory has been closed, those before it still count as written.
      seal();
      send(sealed.flip());
      if (sealed.hasRemaining()) {
        keep(sealed);
        owesByte = true;
        sources[last].position(sources[last].position() - 1);
      }
    }
    return next;
  }

  private void seal() throws IOException {
    payDebt(staged.flip().remaining());
    while (staged.hasRemaining()) {
      checked(engine.wrap(staged, sealed));
    }
    clearStaged();
  }

  private void clearStaged() {
    staged.clear().limit(shortRecordsLeft > 0 ? SHORT_PAYLOAD_BYTES : PAYLOAD_BYTES);
  }

  private boolean sendUnsent() throws IOException {
    send(unsent);
    return !unsent.hasRemaining();
  }

  private void send(ByteBuffer records) throws IOException {
    if (records.remaining() >= BATCH_BYTES) {
      // By this form a socket knows large transfers.
      carrier.write(new ByteBuffer[] {records}, 1);
    } else if (records.hasRemaining()) {
      carrier.write(records);
    }
  }

  private void keep(ByteBuffer records) throws IOException {
    int needed = unsent.remaining() + records.remaining();
    if (needed > MAX_UNSENT_BYTES) {
      throw new IOException("it keeps asking for new keys, and does not read them");
    } else if (needed > unsent.capacity()) {
      unsent = ByteBuffer.allocate(Math.min(2 * needed, MAX_UNSENT_BYTES)).put(unsent);
    } else {
      unsent.compact();
    }
    unsent.put(records).flip();
  }

  private static int firstWithBytes(ByteBuffer[] sources, int from, int count) {
    int next = from;
    while (next < count && !sources[next].hasRemaining()) {
      next++;
    }
    return next;
  }

  private static int move(ByteBuffer from, ByteBuffer to) {
    int length = Math.min(from.remaining(), to.remaining());
    if (length > 0) {
      to.put(to.position(), from, from.position(), length).position(to.position() + length);
      from.position(from.position() + length);
    }
    return length;
  }

  @Override
  public void watch(boolean reads, boolean writes) {
    carrier.watch(reads, established ? writes : unsent.hasRemaining());
  }

  @Override
  public InetAddress localAddress() throws IOException {
    return carrier.localAddress();
  }

  @Override
  public boolean isEncrypted() {
    return true;
  }

  @Override
  public Link carrier() {
    return carrier;
  }

  /**
   * Sends no close_notify. The frames say whether a stream is complete, and a socket that is closed
   * with a record unread resets the connection, which can discard what it has sent.
   */
  @Override
  public void close() {
    closed = true;
    carrier.close();
  }
}
