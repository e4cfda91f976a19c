package dev.oriel.it.security;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.io.FileOutputStream;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;

/** Copies every packet of its network namespace to a file, until it is killed. */
final class Tap {
  private static final int AF_PACKET = 17;
  private static final int SOCK_RAW = 3;

  /** ETH_P_ALL in network byte order, on a little-endian machine. */
  private static final int ALL_PROTOCOLS = 0x0300;

  private Tap() {}

  public static void main(String[] args) throws Throwable {
    MethodHandle socket =
        function("socket", FunctionDescriptor.of(JAVA_INT, JAVA_INT, JAVA_INT, JAVA_INT));
    MethodHandle read =
        function("read", FunctionDescriptor.of(JAVA_LONG, JAVA_INT, ADDRESS, JAVA_LONG));
    MemorySegment packet = Arena.global().allocate(1 << 17);
    int tap = (int) socket.invokeExact(AF_PACKET, SOCK_RAW, ALL_PROTOCOLS);
    try (var file = new FileOutputStream(args[0])) {
      System.out.println(tap < 0 ? "no packet socket" : "listening");
      for (long length; (length = (long) read.invokeExact(tap, packet, packet.byteSize())) >= 0; ) {
        file.write(packet.asSlice(0, length).toArray(JAVA_BYTE));
      }
    }
  }

  @SuppressWarnings("restricted")
  private static MethodHandle function(String name, FunctionDescriptor descriptor) {
    Linker linker = Linker.nativeLinker();
    return linker.downcallHandle(linker.defaultLookup().findOrThrow(name), descriptor);
  }
}
