package dev.oriel.it.process;

import static dev.oriel.LockType.EXCLUSIVE;
import static dev.oriel.LockType.SHARED;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertThrows;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.oriel.Client;
import dev.oriel.Encryption;
import dev.oriel.Epoch;
import dev.oriel.ErrorClass;
import dev.oriel.RemoteWindow;
import dev.oriel.RmaException;
import dev.oriel.it.Ports;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** {@code oriel serve} as real processes, with this JVM as the client. */
@Tag("slow")
class ServeIT {
  private static final String SECRET = "for clients";

  @TempDir Path temp;

  private static String freeAddress() throws IOException {
    return "127.0.0.1:" + Ports.free(InetAddress.getLoopbackAddress());
  }

  private Command oriel(String... arguments) {
    return Command.oriel(arguments)
        .env("TMPDIR", temp.toString())
        .env("HOME", temp.toString())
        .env("ORIEL_CLIENT_SECRET", SECRET);
  }

  private static Client.Builder client() {
    return Client.builder().secret(SECRET).connectTimeout(Duration.ofMinutes(1));
  }

  @Test
  void itServesItsWindowsShowsItsClientsOutlivesARankAndEndsOnSigterm() throws IOException {
    String address = freeAddress();
    try (Running service =
            oriel("serve", "-n", "3", "--listen", address, "--window", "table=1MiB", "visits=8")
                .start();
        Client client = client().encryption(Encryption.ALWAYS).connect(address)) {
      RemoteWindow table = client.open("table");
      assertThat(List.of(table.partCount(), table.byteSize(2))).containsExactly(3, 1L << 20);
      assertThat(
              Command.of(
                      Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                      "-XX:TieredStopAtLevel=1",
                      "-cp",
                      System.getProperty("java.class.path"),
                      Command.ROOT.resolve("docker/Visit.java").toString(),
                      address)
                  .env("ORIEL_CLIENT_SECRET", SECRET)
                  .env("ORIEL_CONNECT_TIMEOUT", "1m")
                  .run()
                  .assertSuccess()
                  .out())
          .isEqualTo("visit 1 to part 0\nvisit 1 to part 1\nvisit 1 to part 2\n");
      try (Epoch _ = table.lock(EXCLUSIVE, 1)) {
        table.putLong(1, 0, table.getLong(1, 0) + 1);
        assertStatusShowsTheClient(address);
      }

      service.rank(2).destroyForcibly();
      service.awaitThat("the loss", () -> service.err().contains("the others go on"));
      assertFails(ErrorClass.PROC_FAILED, () -> table.lock(SHARED, 2));
      table.lock(SHARED, 1);
      assertThat(table.getLong(1, 0)).isEqualTo(1);

      List<ProcessHandle> ranks = List.of(service.rank(0), service.rank(1));
      service.handle().destroy();
      assertThat(service.await().assertStatus(128 + 15).out())
          .isEqualTo("serving table, visits on 3 ranks at " + address + "\n");
      assertThat(ranks).allMatch(Running::hasEnded);
      assertFails(ErrorClass.PROC_FAILED, () -> table.getLong(1, 0));
    }
  }

  private void assertStatusShowsTheClient(String address) throws IOException {
    assertThat(oriel("status", "--timeout", "30").run().assertSuccess().out())
        .containsPattern("0 +" + address + " +1 +0 +client 1 at 127.0.0.1:\\d+ tls")
        .containsPattern("rank 1 +client \\d+ exclusive .*\"table\"");
    JsonNode view =
        new ObjectMapper().readTree(oriel("status", "--timeout", "30", "--json").run().out());
    JsonNode client = view.at("/ranks/1/clients/0");
    assertThat(view.at("/ranks/0/clientAddress").asText()).isEqualTo(address);
    assertThat(client.get("handles").asInt()).isEqualTo(1);
    assertThat(view.at("/locks/0/holders/0/client")).isEqualTo(client.get("client"));
  }

  @Test
  void underALauncherItIsOneRank() throws IOException {
    String address = freeAddress();
    Path secret = Files.writeString(temp.resolve("secret"), SECRET + "\n");
    try (Running first = launched(0, address, secret);
        Running second = launched(1, address, secret);
        Client client = client().connect(address)) {
      RemoteWindow table = client.open("table");
      table.lockAll();
      assertThat(table.partCount()).isEqualTo(2);
      assertThat(table.fetchAndAdd(1, 992, 1)).isZero();
      assertFails(ErrorClass.RMA_RANGE, () -> table.getLong(1, 993));
      assertFails(ErrorClass.ACCESS, () -> client().secret("the job's").connect(address));
      assertThat(second.out()).isEmpty();
    }
  }

  private Running launched(int rank, String address, Path secret) {
    return oriel("serve", "--listen", address, "--window", "table=1kB")
        .env("ORIEL_CLIENT_SECRET", null)
        .env("ORIEL_CLIENT_SECRET_FILE", secret.toString())
        .env("ORIEL_RANK", Integer.toString(rank))
        .env("ORIEL_SIZE", "2")
        .env("ORIEL_SECRET", "the job's")
        .env("ORIEL_RENDEZVOUS", "file:" + temp.resolve("rendezvous"))
        .start();
  }

  @Test
  void mistakesAreNamedAndLeaveNothingRunning() throws IOException {
    try (var taken = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      String[] serve = {
        "serve", "-n", "2", "--listen", "127.0.0.1:" + taken.getLocalPort(), "--window"
      };
      Result secretless = oriel(serve).option("a=8").env("ORIEL_CLIENT_SECRET", null).run();
      Result sizeless = oriel(serve).option("a=lots").run();
      Result crowded = oriel(serve).option("a=8").run();

      assertThat(secretless.assertStatus(1).errLines())
          .singleElement()
          .asString()
          .contains("set ORIEL_CLIENT_SECRET");
      assertThat(sizeless.assertStatus(2).err()).contains("'a=lots' is not NAME=SIZE");
      assertThat(crowded.assertStatus(1).err()).contains("cannot listen for clients");
    }
  }

  private static void assertFails(ErrorClass expected, Runnable call) {
    assertThat(assertThrows(RmaException.class, call::run).errorClass()).isEqualTo(expected);
  }
}
