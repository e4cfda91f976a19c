package dev.oriel.shm;

import dev.oriel.jit.Outlined;
import dev.oriel.spi.Link;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.net.InetAddress;
import java.nio.ByteBuffer;

/**
 * A link whose bytes go through shared memory, so that two polling ranks make no system call.
 *
 * <p>The socket on which the ranks met stays open for two things. A byte on it wakes a sleeping
 * agent, and its end shows that the other process has died.
 */
public final class RingLink implements Link {
  private static final int MIN_RING_BYTES = 8 << 10;
  private static final int MAX_RING_BYTES = 256 << 10;

  /** What all the links of a host take together, unless it has very many ranks. */
  private static final int HOST_BYTES = 8 << 20;

  private static final int FIRST_RING = 2 * SharedFile.HEADER_BYTES;

  private final Link socket;
  private final Arena arena;
  private final Ring in;
  private final Ring out;
  private final ByteBuffer bell = ByteBuffer.allocateDirect(64);
  private boolean wantsReads;
  private boolean wantsWrites;
  private boolean ended;

  /** Takes over a socket, and a mapped file with its arena. */
  public RingLink(Link socket, MemorySegment file, Arena arena, boolean dialer) {
    this.socket = socket;
    this.arena = arena;
    long each = (file.byteSize() - FIRST_RING) / 2;
    in = new Ring(file.asSlice(FIRST_RING + (dialer ? 0 : each), each));
    out = new Ring(file.asSlice(FIRST_RING + (dialer ? each : 0), each));
  }

  /** Returns the size of the file for one link. */
  public static long fileBytes(int ranksOnHost) {
    int ring =
        Integer.highestOneBit(
            Math.clamp(
                HOST_BYTES / ((long) ranksOnHost * ranksOnHost), MIN_RING_BYTES, MAX_RING_BYTES));
    return FIRST_RING + 2L * (Ring.CONTROL_BYTES + ring);
  }

  @Override
  public Link carrier() {
    return socket;
  }

  @Override
  public void onCarrierReady() {
    try {
      ended |= socket.read(bell.clear()) < 0;
    } catch (IOException _) {
      ended = true;
    }
    socket.watch(!ended, false);
  }

  @Override
  public boolean isReady(boolean aboutToSleep) {
    if (aboutToSleep && wantsReads) {
      in.announceSleep(true);
    }
    if (aboutToSleep && wantsWrites) {
      out.announceSleep(false);
    }
    return (wantsReads && (ended || in.hasData())) || (wantsWrites && (ended || out.hasRoom()));
  }

  @Override
  public boolean mayRead() {
    return in.hasData() || ended;
  }

  @Override
  public int read(ByteBuffer destination) throws IOException {
    int length = in.read(destination);
    if (length == 0) {
      return ended ? -1 : 0;
    } else if (in.takeSleeper(false)) {
      ringBell();
    }
    return length;
  }

  @Override
  @Outlined
  public int write(ByteBuffer source) throws IOException {
    if (ended) {
      throw new IOException("its connection closed");
    }
    int length = out.write(source);
    if (length > 0 && out.takeSleeper(true)) {
      ringBell();
    }
    return length;
  }

  @Override
  public void watch(boolean reads, boolean writes) {
    wantsReads = reads;
    wantsWrites = writes;
    socket.watch(!ended, false);
  }

  @Override
  public InetAddress localAddress() throws IOException {
    return socket.localAddress();
  }

  @Override
  public void close() {
    socket.close();
    arena.close();
  }

  private void ringBell() {
    try {
      socket.write(bell.clear().limit(1));
    } catch (IOException _) {
      // The other process has gone, which the socket's reading side is about to show.
    }
  }
}
