package dev.oriel.tls;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.oriel.spi.Link;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.net.InetAddress;
import java.nio.ByteBuffer;
import java.util.Random;
import javax.net.ssl.SSLEngine;
import org.junit.jupiter.api.Test;

/** Two ends of a session, on a carrier in memory that the test can read and alter. */
class TlsLinkTest {
  private static final Tls TLS = new Tls();
  private static final byte[] WORD = {1, 2, 3, 4};

  private final long seed = Long.getLong("oriel.seed", System.nanoTime());
  private final Random random = new Random(seed);
  private ByteBuffer upstream;
  private SSLEngine dialersEngine;
  private TlsLink dialer;
  private TlsLink acceptor;

  @Test
  void theStreamIsWholeOnceItsLastByteIsTakenHoweverLittleTheCarrierTakes() throws IOException {
    System.out.println("seed " + seed);
    for (int capacity : new int[] {100, 20_000, 300_000}) {
      connect(capacity);
      byte[] bytes = new byte[400_000];
      random.nextBytes(bytes);
      ByteBuffer arrived = ByteBuffer.allocate(bytes.length);
      for (int at = 0; at < bytes.length; ) {
        var pieces = new ByteBuffer[3];
        for (int i = 0; i < pieces.length; i++) {
          int length = Math.min(bytes.length - at, random.nextInt(1 << random.nextInt(18)));
          pieces[i] = ByteBuffer.wrap(bytes, at, length);
          at += length;
        }
        do {
          dialer.write(pieces, pieces.length);
          readAll(arrived);
        } while (pieces[0].hasRemaining() || pieces[1].hasRemaining() || pieces[2].hasRemaining());
        assertThat(arrived.position()).isEqualTo(at);
      }
      assertThat(arrived.flip()).isEqualTo(ByteBuffer.wrap(bytes));
    }
  }

  @Test
  void noAlteredByteOfARecordYieldsAnyPayload() throws IOException {
    int recordBytes = 1;
    for (int at = 0; at < recordBytes; at++) {
      connect(1000);
      dialer.write(ByteBuffer.wrap(WORD));
      recordBytes = upstream.position();
      upstream.put(at, (byte) (upstream.get(at) ^ 1));
      // A record whose length has grown is complete only with what follows it.
      dialer.write(ByteBuffer.allocate(300));
      ByteBuffer arrived = ByteBuffer.allocate(1000);
      assertThatThrownBy(() -> readAll(arrived), "byte %d", at).hasMessageContaining("altered");
      assertThat(arrived.position()).isZero();
    }
    assertThat(recordBytes).isGreaterThan(WORD.length + 16);
  }

  @Test
  void aRecordCountsOnlyOnce() throws IOException {
    connect(1000);
    dialer.write(ByteBuffer.wrap(WORD));
    upstream.put(upstream.slice(0, upstream.position()));
    ByteBuffer arrived = ByteBuffer.allocate(1000);
    assertThatThrownBy(() -> readAll(arrived)).hasMessageContaining("altered");
    assertThat(arrived.flip()).isEqualTo(ByteBuffer.wrap(WORD));
  }

  @Test
  void theTwoEndsOfASessionAloneShareABinding() throws IOException {
    connect(1000);
    String binding = dialer.binding();
    assertThat(acceptor.binding()).hasSize(64).isEqualTo(binding);
    connect(1000);
    assertThat(dialer.binding()).isNotEqualTo(binding);
  }

  @Test
  void closedMemoryLosesNoByteAndLeavesTheSessionAlive() throws IOException {
    connect(1000);
    ByteBuffer closed;
    try (Arena arena = Arena.ofConfined()) {
      closed = arena.allocate(8).asByteBuffer();
    }
    ByteBuffer[] sources = {ByteBuffer.wrap(WORD), closed};
    assertThatThrownBy(() -> dialer.write(sources, 2)).isInstanceOf(IllegalStateException.class);
    assertThat(sources).extracting(ByteBuffer::remaining).containsExactly(0, 8);
    dialer.write(ByteBuffer.wrap(WORD));

    assertThatThrownBy(() -> readAll(closed)).isInstanceOf(IllegalStateException.class);
    ByteBuffer arrived = ByteBuffer.allocate(2 * WORD.length);
    readAll(arrived);
    assertThat(arrived.array()).containsExactly(1, 2, 3, 4, 1, 2, 3, 4);
  }

  @Test
  void keysMayChangeAsDataFlowsButNotInAFlood() throws IOException {
    connect(100_000);
    ByteBuffer arrived = ByteBuffer.allocate(1000);
    for (int i = 0; i < 2 * TlsLink.MAX_EMPTY_RECORDS; i++) {
      changeKeys();
      dialer.write(ByteBuffer.allocate(TlsLink.EMPTY_RECORD_PRICE));
      readAll(arrived.clear());
      assertThat(arrived.position()).isEqualTo(TlsLink.EMPTY_RECORD_PRICE);
    }
    for (int i = 0; i < 2 * TlsLink.MAX_EMPTY_RECORDS; i++) {
      changeKeys();
      dialer.write(ByteBuffer.wrap(WORD));
    }
    assertThatThrownBy(() -> readAll(arrived.clear())).hasMessageContaining("carry no data");
  }

  private void changeKeys() throws IOException {
    dialersEngine.beginHandshake();
    assertThat(dialersEngine.wrap(ByteBuffer.allocate(0), upstream).bytesProduced()).isPositive();
  }

  private void connect(int capacity) throws IOException {
    upstream = ByteBuffer.allocate(capacity);
    ByteBuffer downstream = ByteBuffer.allocate(capacity);
    dialersEngine = TLS.engine(true);
    dialer =
        new TlsLink(
            new Pipe(downstream, upstream),
            dialersEngine,
            ByteBuffer.allocate(TlsLink.PAYLOAD_BYTES),
            ByteBuffer.allocate(TlsLink.MAX_UNSENT_BYTES));
    acceptor = TLS.secure(new Pipe(upstream, downstream), false);
    while (!dialer.isEstablished() || !acceptor.isEstablished()) {
      dialer.read(ByteBuffer.allocate(0));
      acceptor.read(ByteBuffer.allocate(0));
    }
  }

  private void readAll(ByteBuffer into) throws IOException {
    while (upstream.position() > 0 || acceptor.holdsBytes()) {
      acceptor.read(
          into.limit(Math.min(into.capacity(), into.position() + 1 + random.nextInt(30_000))));
    }
  }

  private record Pipe(ByteBuffer in, ByteBuffer out) implements Link {
    @Override
    public int read(ByteBuffer destination) {
      int length = move(in.flip(), destination);
      in.compact();
      return length;
    }

    @Override
    public int write(ByteBuffer source) {
      return move(source, out);
    }

    private static int move(ByteBuffer from, ByteBuffer to) {
      byte[] bytes = new byte[Math.min(from.remaining(), to.remaining())];
      from.get(bytes);
      to.put(bytes);
      return bytes.length;
    }

    @Override
    public void watch(boolean reads, boolean writes) {}

    @Override
    public InetAddress localAddress() {
      return InetAddress.getLoopbackAddress();
    }

    @Override
    public void close() {}
  }
}
