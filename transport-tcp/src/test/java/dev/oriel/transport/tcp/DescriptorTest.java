package dev.oriel.transport.tcp;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.SocketException;
import java.net.StandardProtocolFamily;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;

/** The two ends of a loopback connection: an IPv4 socket, and one of the JDK's own choice. */
@EnabledOnOs(
    value = OS.LINUX,
    architectures = {"amd64", "aarch64"})
class DescriptorTest {
  private SocketChannel nearSocket;
  private SocketChannel farSocket;
  private Descriptor near;
  private Descriptor far;

  @BeforeEach
  void connect() throws IOException {
    assertThat(Descriptor.prepare()).isTrue();
    try (var server = ServerSocketChannel.open()) {
      server.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
      nearSocket = SocketChannel.open(StandardProtocolFamily.INET);
      nearSocket.connect(server.getLocalAddress());
      farSocket = server.accept();
    }
    nearSocket.configureBlocking(false);
    farSocket.configureBlocking(false);
    near = Descriptor.of(nearSocket);
    far = Descriptor.of(farSocket);
  }

  @AfterEach
  void close() throws IOException {
    nearSocket.close();
    farSocket.close();
  }

  @Test
  void bytesMoveBetweenPositionAndLimitOnly() throws IOException {
    ByteBuffer source = ByteBuffer.allocateDirect(5).put(new byte[] {1, 2, 3, 4, 5});
    ByteBuffer destination = ByteBuffer.allocateDirect(4).position(1).limit(3);
    assertThat(far.receive(destination)).isZero();
    assertThat(near.send(source.position(1).limit(4))).isEqualTo(3);
    assertThat(source.position()).isEqualTo(4);
    assertThat(receiveSome(destination)).isEqualTo(2);
    assertThat(destination.clear().getInt()).isEqualTo(0x00020300);
  }

  @Test
  void theEndOfTheStreamAndHeapBuffersAreLeftToTheChannel() throws IOException {
    assertThat(near.send(ByteBuffer.allocate(1))).isEqualTo(Descriptor.DECLINED);
    nearSocket.close();
    assertThat(receiveSome(ByteBuffer.allocateDirect(1))).isEqualTo(-1);
    assertThat(Descriptor.of(nearSocket)).isNull();
  }

  @Test
  void aResetShowsAsTheEndOfTheStreamOrAnError() throws IOException {
    nearSocket.setOption(StandardSocketOptions.SO_LINGER, 0).close();
    try {
      assertThat(receiveSome(ByteBuffer.allocateDirect(1))).isEqualTo(-1);
    } catch (SocketException e) {
      assertThat(e).hasMessageContaining("reset");
    }
    assertThat(far.send(ByteBuffer.allocateDirect(1))).isEqualTo(Descriptor.DECLINED);
  }

  @Test
  void freedMemoryNeverReachesTheKernel() {
    ByteBuffer freed;
    try (Arena arena = Arena.ofShared()) {
      freed = arena.allocate(8).asByteBuffer();
    }
    assertThatIllegalStateException().isThrownBy(() -> far.receive(freed));
  }

  @Test
  void onlyTheGivenEndChangesItsCongestionControl() throws Throwable {
    String before = algorithmOf(far);
    near.leaveBbr();
    assertThat(algorithmOf(near)).doesNotStartWith("bbr");
    assertThat(near.choose("reno")).isTrue();
    assertThat(algorithmOf(near)).isEqualTo("reno");
    assertThat(algorithmOf(far)).isEqualTo(before);
  }

  private int receiveSome(ByteBuffer destination) throws IOException {
    int received = 0;
    while (received == 0 && !Thread.currentThread().isInterrupted()) {
      received = far.receive(destination);
      received = received == Descriptor.DECLINED ? farSocket.read(destination) : received;
    }
    return received;
  }

  private static String algorithmOf(Descriptor socket) throws Throwable {
    MemorySegment name = Arena.ofAuto().allocate(17);
    MemorySegment length = Arena.ofAuto().allocateFrom(JAVA_INT, 16);
    int result =
        (int)
            Libc.link("getsockopt", JAVA_INT, JAVA_INT, JAVA_INT, ADDRESS, ADDRESS)
                .invokeExact(
                    socket.number, Descriptor.IPPROTO_TCP, Descriptor.TCP_CONGESTION, name, length);
    assertThat(result).isZero();
    return name.getString(0);
  }
}
