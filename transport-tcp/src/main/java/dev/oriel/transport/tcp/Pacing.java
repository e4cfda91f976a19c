package dev.oriel.transport.tcp;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_SHORT;

import java.io.File;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteOrder;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * Takes a socket off BBR, on a Linux host whose default that is.
 *
 * <p>BBR is made for long paths: it spreads each burst out with timers, and does sums for every
 * acknowledgement. Between the ranks of a cluster that only costs time. Any other default, such as
 * DCTCP, is left alone. The JDK has no option for this, so it needs native access.
 */
final class Pacing {
  private static final Path DEFAULT = Path.of("/proc/sys/net/ipv4/tcp_congestion_control");
  static final int IPPROTO_TCP = 6;
  static final int TCP_CONGESTION = 13;
  private static final int AF_INET = 2;
  private static final int AF_INET6 = 10;

  private Pacing() {}

  /**
   * Returns whether {@link #end} has anything to do, and may. Linking it takes a tenth of a second.
   */
  static boolean prepare() {
    try (Arena arena = Arena.ofConfined()) {
      if (!Pacing.class.getModule().isNativeAccessEnabled()
          || !Files.readAllLines(DEFAULT).getFirst().startsWith("bbr")) {
        return false;
      }
      choose(-1, "reno", arena);
      addressOf(Libc.GETSOCKNAME, -1, arena);
      return true;
    } catch (Throwable _) {
      return false;
    }
  }

  /**
   * Changes a socket over if it can. The caller keeps the socket from being closed meanwhile, which
   * would free its descriptor for another.
   */
  static void end(SocketChannel socket) {
    try (Arena arena = Arena.ofConfined()) {
      int descriptor = descriptorOf(socket, arena);
      // Anybody may choose Reno, but CUBIC only where it has been allowed.
      if (descriptor >= 0 && !choose(descriptor, "cubic", arena)) {
        choose(descriptor, "reno", arena);
      }
    } catch (Throwable _) {
      // The link works as it is, or has been closed.
    }
  }

  static boolean choose(int descriptor, String algorithm, Arena arena) throws Throwable {
    MemorySegment name = arena.allocateFrom(algorithm);
    return (int)
            Libc.SETSOCKOPT.invokeExact(
                descriptor, IPPROTO_TCP, TCP_CONGESTION, name, algorithm.length())
        == 0;
  }

  /** The JDK does not tell, so this looks for the descriptor that has the socket's two ends. */
  static int descriptorOf(SocketChannel socket, Arena arena) throws Throwable {
    String[] open = new File("/proc/self/fd").list();
    for (int i = open == null ? -1 : open.length - 1; i >= 0; i--) {
      int descriptor = Integer.parseInt(open[i]);
      if (socket.getLocalAddress().equals(addressOf(Libc.GETSOCKNAME, descriptor, arena))
          && socket.getRemoteAddress().equals(addressOf(Libc.GETPEERNAME, descriptor, arena))) {
        return descriptor;
      }
    }
    return -1;
  }

  private static @Nullable InetSocketAddress addressOf(
      MethodHandle call, int descriptor, Arena arena) throws Throwable {
    MemorySegment address = arena.allocate(128, 8);
    MemorySegment length = arena.allocateFrom(JAVA_INT, (int) address.byteSize());
    int family =
        (int) call.invokeExact(descriptor, address, length) == 0 ? address.get(JAVA_SHORT, 0) : 0;
    if (family != AF_INET && family != AF_INET6) {
      return null;
    }
    MemorySegment host = family == AF_INET ? address.asSlice(4, 4) : address.asSlice(8, 16);
    int port = Short.toUnsignedInt(address.get(JAVA_SHORT.withOrder(ByteOrder.BIG_ENDIAN), 2));
    return new InetSocketAddress(InetAddress.getByAddress(host.toArray(JAVA_BYTE)), port);
  }

  static final class Libc {
    static final MethodHandle GETSOCKNAME = link("getsockname", JAVA_INT, ADDRESS, ADDRESS);
    static final MethodHandle GETPEERNAME = link("getpeername", JAVA_INT, ADDRESS, ADDRESS);
    static final MethodHandle SETSOCKOPT =
        link("setsockopt", JAVA_INT, JAVA_INT, JAVA_INT, ADDRESS, JAVA_INT);

    @SuppressWarnings("restricted")
    static MethodHandle link(String name, MemoryLayout... arguments) {
      Linker linker = Linker.nativeLinker();
      return linker.downcallHandle(
          linker.defaultLookup().findOrThrow(name), FunctionDescriptor.of(JAVA_INT, arguments));
    }
  }
}
