package dev.oriel.transport.tcp;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static org.assertj.core.api.Assertions.assertThat;

import dev.oriel.spi.Log;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.StandardProtocolFamily;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.logging.Level;
import java.util.logging.Logger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;

/** The two ends of a loopback connection: an IPv4 socket, and one of the JDK's own choice. */
@EnabledOnOs(OS.LINUX)
class BbrTest {
  private final Logger logger = Logger.getLogger("dev.oriel");
  private SocketChannel near;
  private SocketChannel far;

  @BeforeEach
  void connect() throws IOException {
    try (var server = ServerSocketChannel.open()) {
      server.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
      near = SocketChannel.open(StandardProtocolFamily.INET);
      near.connect(server.getLocalAddress());
      far = server.accept();
    }
  }

  @AfterEach
  void close() throws IOException {
    logger.setFilter(null);
    logger.setLevel(null);
    near.close();
    far.close();
  }

  @Test
  void socketsCanLeaveOnlyWhereTheyStartOnBbr() throws Throwable {
    assertThat(Bbr.canLeave()).isEqualTo(algorithmOf(near).startsWith("bbr"));
  }

  @Test
  void aClosedSocketHasNoDescriptor() throws IOException {
    near.close();
    assertThat(Bbr.descriptorOf(near)).isEmpty();
  }

  @Test
  void onlyTheGivenEndLeavesAndOnlyTheFirstIsLogged() throws Throwable {
    var records = new LinkedBlockingQueue<String>();
    logger.setLevel(Level.FINE);
    logger.setFilter(record -> !records.add(record.getMessage()));
    String before = algorithmOf(far);
    Bbr.leave(near);
    assertThat(algorithmOf(near)).isIn("cubic", "reno");
    assertThat(algorithmOf(far)).isEqualTo(before);
    Bbr.leave(far);
    assertThat(algorithmOf(far)).isIn("cubic", "reno");
    Log.debug("end");
    assertThat(records.take()).contains("from BBR", "ORIEL_KEEP_BBR");
    assertThat(records.take()).isEqualTo("end");
  }

  private static String algorithmOf(SocketChannel socket) throws Throwable {
    int descriptor = Bbr.descriptorOf(socket).orElseThrow();
    MemorySegment name = Arena.ofAuto().allocate(17);
    MemorySegment length = Arena.ofAuto().allocateFrom(JAVA_INT, 16);
    int result =
        (int)
            Libc.link("getsockopt", JAVA_INT, JAVA_INT, JAVA_INT, ADDRESS, ADDRESS)
                .invokeExact(descriptor, Bbr.IPPROTO_TCP, Bbr.TCP_CONGESTION, name, length);
    assertThat(result).isZero();
    return name.getString(0);
  }
}
