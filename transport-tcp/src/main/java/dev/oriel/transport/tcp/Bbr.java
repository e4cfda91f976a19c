package dev.oriel.transport.tcp;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_SHORT;

import dev.oriel.spi.Log;
import java.io.File;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteOrder;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.OptionalInt;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * Takes sockets off BBR, which is made for long paths: it spreads each burst out with timers, and
 * between the ranks of a cluster that only costs time. The JDK has no option for this.
 */
final class Bbr {
  static final int IPPROTO_TCP = 6;
  static final int TCP_CONGESTION = 13;

  private static final int AF_INET = 2;
  private static final int AF_INET6 = 10;
  private static final Path DEFAULT = Path.of("/proc/sys/net/ipv4/tcp_congestion_control");
  private static final AtomicBoolean LOGGED = new AtomicBoolean();

  private Bbr() {}

  /**
   * Returns whether sockets start on BBR and can leave it. It is slow, since it links the calls.
   */
  static boolean canLeave() {
    try (Arena arena = Arena.ofConfined()) {
      return Bbr.class.getModule().isNativeAccessEnabled()
          && Files.readAllLines(DEFAULT).getFirst().startsWith("bbr")
          && !choose(-1, "reno")
          && addressOf(Libc.GETSOCKNAME, -1, arena) == null;
    } catch (Throwable _) {
      return false;
    }
  }

  /** Nobody may close the socket meanwhile, or its descriptor could become another's. */
  static void leave(SocketChannel socket) {
    descriptorOf(socket).ifPresent(Bbr::leave);
  }

  private static void leave(int descriptor) {
    // Anybody may choose Reno, but CUBIC only where it has been allowed.
    boolean cubic = choose(descriptor, "cubic");
    if ((cubic || choose(descriptor, "reno")) && !LOGGED.getAndSet(true)) {
      Log.debug(
          "TCP links that carry large transfers move from BBR to "
              + (cubic ? "CUBIC" : "Reno")
              + "; ORIEL_KEEP_BBR=true keeps them on BBR");
    }
  }

  /** The JDK does not tell, so this looks for the descriptor that has the socket's two ends. */
  static OptionalInt descriptorOf(SocketChannel socket) {
    String[] open = new File("/proc/self/fd").list();
    try (Arena arena = Arena.ofConfined()) {
      for (int i = open == null ? -1 : open.length - 1; i >= 0; i--) {
        int number = Integer.parseInt(open[i]);
        if (socket.getLocalAddress().equals(addressOf(Libc.GETSOCKNAME, number, arena))
            && socket.getRemoteAddress().equals(addressOf(Libc.GETPEERNAME, number, arena))) {
          return OptionalInt.of(number);
        }
      }
    } catch (Throwable _) {
      // It has been closed.
    }
    return OptionalInt.empty();
  }

  private static boolean choose(int descriptor, String algorithm) {
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment name = arena.allocateFrom(algorithm);
      return (int)
              Libc.SETSOCKOPT.invokeExact(
                  descriptor, IPPROTO_TCP, TCP_CONGESTION, name, algorithm.length())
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
}
