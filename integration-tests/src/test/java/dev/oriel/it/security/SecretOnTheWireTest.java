package dev.oriel.it.security;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.Base64;
import java.util.HexFormat;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.Test;

/** Records a rank's handshake with rank 0, through a relay. */
class SecretOnTheWireTest {
  @Test
  void aRecordingNeitherShowsTheSecretNorStandsInForIt() throws Exception {
    try (var job = new Job();
        var relay = new ServerSocket(0, 1, Job.LOOPBACK)) {
      job.start(0, 2);
      var _ =
          job.start(
              job.rank(1).rendezvous(Job.LOOPBACK.getHostAddress() + ":" + relay.getLocalPort()));
      byte[] sent;
      byte[] received;
      try (Socket rankOne = relay.accept();
          Socket rankZero = job.connect()) {
        var upstream = new FutureTask<>(() -> forward(rankOne, rankZero));
        Thread.startVirtualThread(upstream);
        received = forward(rankZero, rankOne);
        sent = upstream.get();
      }
      job.assertHealthy();

      byte[] secret = Job.SECRET.getBytes(ISO_8859_1);
      assertThat(text(sent) + text(received))
          .contains("ours", "TCP")
          .doesNotContain(
              Job.SECRET,
              HexFormat.of().formatHex(secret),
              Base64.getEncoder().withoutPadding().encodeToString(secret));
      try (Socket replay = job.connect()) {
        replay.getOutputStream().write(sent);
        assertThat(text(replay.getInputStream().readAllBytes())).contains("secret is different");
      }
      job.assertHealthy();
    }
  }

  private static byte[] forward(Socket from, Socket to) throws IOException {
    var recording = new ByteArrayOutputStream();
    byte[] buffer = new byte[4096];
    for (int n; (n = from.getInputStream().read(buffer)) >= 0; ) {
      recording.write(buffer, 0, n);
      to.getOutputStream().write(buffer, 0, n);
    }
    return recording.toByteArray();
  }

  private static String text(byte[] bytes) {
    return new String(bytes, ISO_8859_1);
  }
}
