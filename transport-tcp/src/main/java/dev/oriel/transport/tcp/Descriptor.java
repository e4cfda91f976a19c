package dev.oriel.transport.tcp;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_SHORT;

import java.io.File;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * A connected socket as Linux knows it, for two things that the JDK does not offer: sending and
 * receiving without its locks and the file layer, and a choice of congestion control.
 *
 * <p>Once the socket is closed its number may be another file's, so the owner must stop using this
 * first. Calls come one at a time.
 */
final class Descriptor {
  /**
   * From {@link #send} or {@link #receive}: the socket's channel must do it, or say what is wrong.
   */
  static final int DECLINED = -1;

  static final int IPPROTO_TCP = 6;
  static final int TCP_CONGESTION = 13;

  private static final int AF_INET = 2;
  private static final int AF_INET6 = 10;

  private static final long MSG_NOSIGNAL = 0x4000;
  private static final String ARCHITECTURE = System.getProperty("os.arch");
  private static final long SENDTO = ARCHITECTURE.equals("amd64") ? 44 : 206;
  private static final long RECVFROM = SENDTO + 1;

  /**
   * Reading errno would allocate, so a failed receive counts as an empty one. A broken connection
   * shows at the next, as the stream's end. For any other error, the channel gets one turn in so
   * many.
   */
  private static final int FAILURES_PER_TURN = 64;

  private static final int SIGHTINGS = 16;

  final int number;

  private final Direction out = new Direction(SENDTO, MSG_NOSIGNAL);
  private final Direction in = new Direction(RECVFROM, 0);
  private int failures;

  private Descriptor(int number) {
    this.number = number;
  }

  /**
   * Returns whether descriptors can be used here. It is slow, since it links and tries the calls.
   */
  static boolean prepare() {
    if (!Descriptor.class.getModule().isNativeAccessEnabled()
        || !System.getProperty("os.name").equals("Linux")
        || !(ARCHITECTURE.equals("amd64") || ARCHITECTURE.equals("aarch64"))) {
      return false;
    }
    try (Arena arena = Arena.ofConfined()) {
      var none = new Descriptor(-1);
      return !none.choose("reno")
          && addressOf(Libc.GETSOCKNAME, -1, arena) == null
          && none.send(ByteBuffer.allocateDirect(1)) == DECLINED;
    } catch (Throwable _) {
      return false;
    }
  }

  /** The JDK does not tell, so this looks for the descriptor that has the socket's two ends. */
  static @Nullable Descriptor of(SocketChannel socket) {
    String[] open = new File("/proc/self/fd").list();
    try (Arena arena = Arena.ofConfined()) {
      for (int i = open == null ? -1 : open.length - 1; i >= 0; i--) {
        int number = Integer.parseInt(open[i]);
        if (socket.getLocalAddress().equals(addressOf(Libc.GETSOCKNAME, number, arena))
            && socket.getRemoteAddress().equals(addressOf(Libc.GETPEERNAME, number, arena))) {
          return new Descriptor(number);
        }
      }
    } catch (Throwable _) {
      // It has been closed.
    }
    return null;
  }

  /** Returns the bytes that it sent, or {@link #DECLINED}. */
  int send(ByteBuffer source) {
    return out.takes(source) ? out.move(source) : DECLINED;
  }

  /** Returns the bytes that it received, which may be none, or {@link #DECLINED}. */
  int receive(ByteBuffer destination) {
    if (destination.isReadOnly() || !in.takes(destination)) {
      return DECLINED;
    }
    int received = in.move(destination);
    failures = received < 0 ? failures + 1 : 0;
    return received > 0 ? received : failures % FAILURES_PER_TURN == 0 ? DECLINED : 0;
  }

  /**
   * Leaves BBR, if that is the host's default. It is made for long paths: it spreads each burst out
   * with timers, which between the ranks of a cluster only costs time.
   */
  void leaveBbr() {
    try {
      Path setting = Path.of("/proc/sys/net/ipv4/tcp_congestion_control");
      // Anybody may choose Reno, but CUBIC only where it has been allowed.
      if (Files.readAllLines(setting).getFirst().startsWith("bbr") && !choose("cubic")) {
        choose("reno");
      }
    } catch (IOException _) {
      // The link works as it is.
    }
  }

  boolean choose(String algorithm) {
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment name = arena.allocateFrom(algorithm);
      return (int)
              Libc.SETSOCKOPT.invokeExact(
                  number, IPPROTO_TCP, TCP_CONGESTION, name, algorithm.length())
          == 0;
    } catch (Throwable _) {
      return false;
    }
  }

  private static @Nullable InetSocketAddress addressOf(MethodHandle call, int number, Arena arena)
      throws Throwable {
    MemorySegment address = arena.allocate(128, 8);
    MemorySegment length = arena.allocateFrom(JAVA_INT, (int) address.byteSize());
    int family =
        (int) call.invokeExact(number, address, length) == 0 ? address.get(JAVA_SHORT, 0) : 0;
    if (family != AF_INET && family != AF_INET6) {
      return null;
    }
    MemorySegment host = family == AF_INET ? address.asSlice(4, 4) : address.asSlice(8, 16);
    int port = Short.toUnsignedInt(address.get(JAVA_SHORT.withOrder(ByteOrder.BIG_ENDIAN), 2));
    return new InetSocketAddress(InetAddress.getByAddress(host.toArray(JAVA_BYTE)), port);
  }

  /**
   * One of the two system calls, and the memory of its last buffer, which is nearly always the
   * next.
   */
  private final class Direction {
    private final long call;
    private final long flags;
    private @Nullable ByteBuffer last;
    private @Nullable ByteBuffer candidate;
    private int sightings;
    private MemorySegment memory = MemorySegment.NULL;

    Direction(long call, long flags) {
      this.call = call;
      this.flags = flags;
    }

    /**
     * A change of buffer allocates, so another is taken only once it has come many times in a row.
     */
    @SuppressWarnings("ReferenceEquality")
    boolean takes(ByteBuffer buffer) {
      sightings = buffer == candidate && buffer != last ? sightings + 1 : 0;
      candidate = buffer;
      if (buffer != last && buffer.isDirect() && (last == null || sightings >= SIGHTINGS)) {
        memory = MemorySegment.ofBuffer(buffer.duplicate().clear());
        last = buffer;
      }
      return buffer == last;
    }

    /** Returns the bytes moved to or from the buffer that it has taken, or -1. */
    int move(ByteBuffer buffer) {
      long address = memory.address() + buffer.position();
      long moved;
      try {
        moved =
            (long)
                Libc.SYSCALL.invokeExact(
                    call, (long) number, address, (long) buffer.remaining(), flags, 0L, 0L, memory);
      } catch (RuntimeException | Error e) {
        throw e;
      } catch (Throwable e) {
        throw new AssertionError(e);
      }
      buffer.position(buffer.position() + (int) Math.max(moved, 0));
      return (int) moved;
    }
  }
}
