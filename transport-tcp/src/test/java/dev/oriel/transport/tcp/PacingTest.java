package dev.oriel.transport.tcp;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static org.assertj.core.api.Assertions.assertThat;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.StandardProtocolFamily;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@EnabledOnOs(OS.LINUX)
class PacingTest {
  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void onlyTheGivenEndOfAConnectionChanges(boolean ipv4Socket) throws Throwable {
    var anyPort = new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);
    try (Arena arena = Arena.ofConfined();
        var server = ServerSocketChannel.open().bind(anyPort);
        var near =
            ipv4Socket ? SocketChannel.open(StandardProtocolFamily.INET) : SocketChannel.open()) {
      near.connect(server.getLocalAddress());
      try (SocketChannel far = server.accept()) {
        int nearDescriptor = Pacing.descriptorOf(near, arena);
        int farDescriptor = Pacing.descriptorOf(far, arena);
        assertThat(nearDescriptor).isPositive().isNotEqualTo(farDescriptor);
        String before = algorithmOf(farDescriptor, arena);

        Pacing.end(near);

        assertThat(algorithmOf(nearDescriptor, arena)).isIn("cubic", "reno");
        assertThat(algorithmOf(farDescriptor, arena)).isEqualTo(before);
      }
    }
  }

  private static String algorithmOf(int descriptor, Arena arena) throws Throwable {
    MemorySegment name = arena.allocate(17);
    int result =
        (int)
            Pacing.Libc.link("getsockopt", JAVA_INT, JAVA_INT, JAVA_INT, ADDRESS, ADDRESS)
                .invokeExact(
                    descriptor,
                    Pacing.IPPROTO_TCP,
                    Pacing.TCP_CONGESTION,
                    name,
                    arena.allocateFrom(JAVA_INT, 16));
    assertThat(result).isZero();
    return name.getString(0);
  }
}
