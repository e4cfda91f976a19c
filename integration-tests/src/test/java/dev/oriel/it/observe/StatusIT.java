package dev.oriel.it.observe;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.oriel.Cluster;
import dev.oriel.Transport;
import dev.oriel.it.Ports;
import dev.oriel.it.process.Command;
import dev.oriel.it.process.Result;
import dev.oriel.it.process.Running;
import java.io.IOException;
import java.net.InetAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Predicate;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** {@code oriel status} on real jobs. Each test has a TMPDIR of its own, and so sees no other's. */
@Tag("slow")
class StatusIT {
  private static final String SECRET = "open sesame";

  @TempDir Path temp;

  private Command ranks(int count, Class<?> main) {
    return Command.ranks(count, main).env("TMPDIR", temp.toString());
  }

  /** The timeout is for a hang. The default would call a rank on a busy host silent. */
  private Command status(String... options) {
    return statusWithin(30).option(options);
  }

  private Command statusWithin(int seconds) {
    return Command.oriel("status", "--timeout", Integer.toString(seconds))
        .env("TMPDIR", temp.toString())
        .env("HOME", temp.toString());
  }

  private static JsonNode parse(String line) {
    try {
      return new ObjectMapper().readTree(line);
    } catch (JsonProcessingException e) {
      throw new AssertionError("this is not JSON: " + line, e);
    }
  }

  private static JsonNode json(Command status) {
    return parse(status.option("--json").run().assertSuccess().out());
  }

  private JsonNode awaitView(Running job, Predicate<JsonNode> wanted) {
    var view = new AtomicReference<JsonNode>();
    job.awaitThat("the view", () -> wanted.test(view.updateAndGet(_ -> json(status()))));
    return view.get();
  }

  private static List<String> column(JsonNode array, String field) {
    return array.valueStream().map(item -> item.get(field).asText()).toList();
  }

  @ParameterizedTest
  @EnumSource(names = {"TCP", "SHM"})
  void locksInOppositeOrdersNameBothRanksAndBothLocks(Transport transport) {
    try (Running job = ranks(3, Programs.Deadlock.class).transport(transport).start()) {
      job.awaitOut("holding", 2);
      JsonNode view = awaitView(job, each -> each.get("deadlock").asBoolean());
      assertThat(column(view.get("windows"), "name"))
          .containsExactly("accounts", Programs.ODD_NAME);
      assertThat(column(view.get("windows"), "size")).containsExactly("3", "2");
      assertThat(column(view.get("locks"), "target")).containsExactly("0", "2");
      assertThat(column(view.get("cycles").get(0), "waiter")).containsExactly("2", "1");

      String odd = "\"a\\u001b[2J\\u000a\\u202e\\u009b\\\"\\\\é😀\"";
      String text = status().run().assertSuccess().out();
      assertThat(text.replaceAll("window \\d\\.\\d+", "window"))
          .contains("2 " + transport.name().toLowerCase(Locale.ROOT))
          .containsPattern("rank 0 +rank 1 exclusive +rank 2 exclusive \\d+\\.\\d s +\"accounts\"")
          .doesNotContainPattern("[\\p{Cc}\\p{Cf}&&[^\n]]")
          .endsWith(
              """
              deadlock:
                rank 2 waits for the lock on rank 0 of window "accounts", held by rank 1
                rank 1 waits for the lock on rank 2 of window %s, held by rank 2
              """
                  .formatted(odd));
      assertThat(job.err()).isEmpty();
    }
  }

  @Test
  void aJobAtAnAddressShowsItselfOnlyToItsSecret() throws IOException {
    InetAddress loopback = InetAddress.getLoopbackAddress();
    String address = loopback.getHostAddress() + ":" + Ports.free(loopback);
    var second = CompletableFuture.supplyAsync(() -> join(1, address));
    try (Cluster zero = join(0, address);
        Cluster one = second.join()) {
      Result refused =
          status().env("ORIEL_RENDEZVOUS", address).env("ORIEL_SECRET", "a guess").run();
      assertThat(refused.assertStatus(1).err()).contains("its secret is different");
      assertThat(refused.out() + refused.err()).doesNotContain("payroll");

      Path file = Files.writeString(temp.resolve("secret"), SECRET + "\n");
      JsonNode view = json(status("--rendezvous", address, "--secret-file", file.toString()));
      assertThat(view.get("job").asText()).isEqualTo("payroll");
      assertThat(column(view.get("ranks"), "state")).containsExactly("running", "running");
      assertThat(zero.world().failedRanks()).isEmpty();
      assertThat(one.world().failedRanks()).isEmpty();
    }
  }

  private static Cluster join(int rank, String rendezvous) {
    return Cluster.builder()
        .rank(rank)
        .size(2)
        .job("payroll")
        .secret(SECRET)
        .rendezvous(rendezvous)
        .join();
  }

  @Test
  void noJobAndAStaleFolderAreEachExplained() throws IOException {
    assertThat(status().run().assertStatus(1).err()).startsWith("oriel: no job is running in ");
    Path jobs = Files.createDirectory(temp.resolve("oriel-" + System.getProperty("user.name")));
    Files.setPosixFilePermissions(jobs, PosixFilePermissions.fromString("rwx------"));
    Path stale = Files.createDirectory(jobs.resolve("1-234"));
    Files.createFile(stale.resolve("launcher.lock"));
    assertThat(status().run().assertStatus(1).err()).contains(stale + " is left from a killed job");
  }

  @Test
  void aJobThatALauncherStartedWithNoSettingsIsFoundUntilItIsKilled() {
    try (Running zero = task(0);
        Running one = task(1)) {
      List.of(zero, one).forEach(rank -> rank.awaitOut("ready", 1));
      assertThat(column(json(status()).get("ranks"), "state"))
          .containsExactly("running", "running");
      zero.handle().destroyForcibly();
      awaitView(
          one, view -> column(view.get("ranks"), "state").equals(List.of("failed", "running")));
      one.handle().destroyForcibly();
      one.await();
      assertThat(status().run().assertStatus(1).err())
          .contains("no job is running", "cannot reach the job of file:" + temp);
    }
  }

  private Running task(int rank) {
    return Command.java(Programs.Idle.class)
        .env("HOME", temp.toString())
        .env("OMPI_COMM_WORLD_RANK", Integer.toString(rank))
        .env("OMPI_COMM_WORLD_SIZE", "2")
        .env("OMPI_COMM_WORLD_LOCAL_SIZE", "2")
        .env("PMIX_NAMESPACE", "watched")
        .start();
  }

  @Test
  void aFileThatCarriesItsOwnSecretIsEnough() {
    String rendezvous = "file:" + temp.resolve("job");
    try (Cluster _ = Cluster.builder().rank(0).size(1).rendezvous(rendezvous).join()) {
      assertThat(status("--rendezvous", rendezvous).run().assertSuccess().out())
          .contains("Job of 1 rank", "running", "No windows");
    }
  }

  @Test
  void oneOfSeveralJobsIsChosenByItsProcessId() {
    try (Running small = ranks(1, Programs.Idle.class).start();
        Running large = ranks(2, Programs.Idle.class).start()) {
      small.awaitOut("ready", 1);
      large.awaitOut("ready", 2);
      String pid = Long.toString(large.handle().pid());
      assertThat(status().run().assertStatus(1).err())
          .contains("2 jobs", "oriel status " + small.handle().pid(), "oriel status " + pid);
      assertThat(json(status(pid)).get("size").asInt()).isEqualTo(2);
    }
  }

  @Test
  void rankZeroIsShownAsSilentAndThenAsFailed() {
    try (Running job =
        ranks(3, Programs.Idle.class)
            .option("--keep-going")
            .env("ORIEL_FAILURE_TIMEOUT", "10m")
            .start()) {
      job.awaitOut("ready", 3);
      ProcessHandle zero = job.rank(0);
      Running.signal(zero, "STOP");
      JsonNode view = json(statusWithin(5));
      assertThat(column(view.get("ranks"), "state"))
          .containsExactly("silent", "running", "running");
      assertThat(column(view.get("locks"), "target")).containsExactly("1", "2");
      Running.signal(zero, "KILL");
      awaitView(
          job,
          each ->
              column(each.get("ranks"), "state").equals(List.of("failed", "running", "running")));
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"TCP", "SHM"})
  void watchingABusyJobShowsRatesAndNoDeadlockUntilItEnds(Transport transport) {
    try (Running job = ranks(4, Programs.Busy.class).transport(transport).start()) {
      job.awaitOut("ready", 4);
      try (Running watch = status("--watch", "--json").start()) {
        watch.awaitOut("\"cycles\"", 4);
        job.handle().destroy();
        Result result = watch.await().assertSuccess();
        assertThat(result.err()).contains("the job has ended");
        List<JsonNode> views = result.outLines().stream().map(StatusIT::parse).toList();
        assertThat(views).allMatch(view -> view.get("cycles").isEmpty());
        assertThat(column(views.get(3).get("ranks"), "operationsPerSecond"))
            .map(rate -> Double.parseDouble(rate) > 0)
            .containsExactly(false, true, true, true);
      }
    }
  }
}
