package dev.oriel.it.process;

import static dev.oriel.LockType.EXCLUSIVE;
import static dev.oriel.LockType.SHARED;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.oriel.Assertion;
import dev.oriel.Cluster;
import dev.oriel.Communicator;
import dev.oriel.Epoch;
import dev.oriel.Request;
import dev.oriel.RmaException;
import dev.oriel.Window;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.lang.reflect.Proxy;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import mpi.MPI;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** {@code oriel run --trace}. */
@Tag("slow")
class TraceIT {
  private static final String ODD_NAME = "a\"\\\n\0 at rank 9 é😀";

  @TempDir Path temp;

  private record Timeline(JsonNode root) {
    Stream<JsonNode> events() {
      return root.get("traceEvents").valueStream();
    }

    List<JsonNode> of(int rank, String key, String value) {
      return events()
          .filter(event -> event.get("pid").asInt() == rank)
          .filter(event -> event.path(key).asText().equals(value))
          .toList();
    }

    JsonNode first(int rank, String name) {
      return of(rank, "name", name).getFirst();
    }

    List<String> names(int rank, String key, String value) {
      return of(rank, key, value).stream().map(event -> event.get("name").asText()).toList();
    }

    List<String> unfinished(int rank) {
      return events()
          .filter(event -> event.get("pid").asInt() == rank && event.path("args").has("unfinished"))
          .map(event -> event.get("name").asText())
          .toList();
    }
  }

  private Command traced(int ranks, Class<?> main) {
    return Command.ranks(ranks, main).in(temp).option("--trace", "trace.json");
  }

  /** Parses the trace, and checks what viewers rely on. */
  private Timeline read() throws IOException {
    assertThat(temp.toFile().list()).containsExactly("trace.json");
    var parser = new ObjectMapper().enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS);
    var timeline = new Timeline(parser.readTree(Files.readString(temp.resolve("trace.json"))));
    timeline
        .events()
        .filter(event -> event.has("id2"))
        .collect(Collectors.groupingBy(event -> event.get("id2")))
        .forEach(
            (_, pair) -> {
              assertThat(pair).map(event -> event.get("ph").asText()).containsExactly("b", "e");
              assertThat(start(pair.getFirst())).isBetween(0.0, start(pair.getLast()));
            });
    return timeline;
  }

  private static double start(JsonNode event) {
    return event.get("ts").asDouble();
  }

  private static double end(JsonNode event) {
    return start(event) + event.get("dur").asDouble();
  }

  @Test
  void showsEpochsWaitsAndOperationsOnOneClock() throws IOException {
    assertThat(traced(2, Tour.class).run().assertSuccess().err()).isEmpty();
    Timeline timeline = read();
    String window = "window \"" + ODD_NAME + "\uFFFD\"";
    assertThat(timeline.root.at("/otherData/droppedEvents").toString()).isEqualTo("0");
    for (int rank = 0; rank < 2; rank++) {
      assertThat(timeline.first(rank, "process_name").at("/args/name").asText())
          .isEqualTo("rank " + rank);
      assertThat(timeline.of(rank, "name", "thread_name"))
          .map(event -> event.at("/args/name").asText())
          .containsExactly("main", "closer");
      assertThat(timeline.names(rank, "ph", "b"))
          .isEqualTo(
              Stream.of(
                      "shared lock on rank 0 of ",
                      "shared lock on rank 1 of ",
                      "lockAll on ",
                      "fence on ",
                      "post on ",
                      "start on ")
                  .map(epoch -> epoch + window)
                  .toList());
      assertThat(timeline.names(rank, "cat", "operation")).containsExactly("put", "rget", "getInt");
      assertThat(timeline.names(rank, "cat", "wait"))
          .containsSubsequence("lock", "unlock", "unlock", "awaitAll", "unlockAll", "complete")
          .doesNotContain("iprobe");
      assertThat(timeline.unfinished(rank)).isEmpty();
      JsonNode put = timeline.first(rank, "put").get("args");
      assertThat(List.of(put.get("rank"), put.get("displacement"), put.get("bytes")))
          .hasToString("[1, 8, 24]");
      assertThat(timeline.first(rank, "getInt").at("/args/error").asText()).isEqualTo("RMA_SYNC");
      List<JsonNode> own = timeline.of(rank, "name", "barrier");
      List<JsonNode> others = timeline.of(1 - rank, "name", "barrier");
      for (int i = 0; i < Tour.BARRIERS; i++) {
        assertThat(end(own.get(i))).isGreaterThan(start(others.get(i)));
      }
    }
  }

  @Test
  void ctrlCOnADeadlockShowsWhoHoldsAndWhoWaits() throws IOException {
    endADeadlock("INT", 130);
  }

  @ParameterizedTest
  @CsvSource({"TERM, 143", "KILL, 137"})
  void soDoesAnySignalToTheLauncher(String signal, int status) throws IOException {
    endADeadlock(signal, status);
  }

  private void endADeadlock(String signal, int status) throws IOException {
    Command command =
        traced(2, Deadlock.class).under("perl", "-e", "$SIG{INT} = 'DEFAULT'; exec @ARGV");
    try (Running job = command.start()) {
      job.awaitOut("stuck", 2);
      List<ProcessHandle> ranks = List.of(job.rank(0), job.rank(1));
      Running.signal(job.handle(), signal);
      job.await().assertStatus(status);
      job.awaitThat("the ranks to end", () -> ranks.stream().allMatch(Running::hasEnded));
    }
    Timeline timeline = read();
    for (int rank = 0; rank < 2; rank++) {
      assertThat(timeline.unfinished(rank))
          .startsWith("exclusive lock on rank " + rank + " of window \"accounts\"");
      // The end of one rank may fail the other's call before the recording has stopped.
      JsonNode wait = timeline.of(rank, "name", "lock").getLast().get("args");
      assertThat(wait.get("rank").asInt()).isEqualTo(1 - rank);
      assertThat(wait.has("unfinished") || wait.has("error")).isTrue();
    }
  }

  @Test
  void aKilledRankKeepsItsEventsAndItsCallThatNeverReturned() throws IOException {
    try (Running job = traced(2, Deadlock.class).start()) {
      job.awaitOut("stuck", 2);
      Running.signal(job.rank(1), "KILL");
      job.await().assertStatus(137);
    }
    Timeline timeline = read();
    assertThat(timeline.unfinished(1))
        .containsExactly("exclusive lock on rank 1 of window \"accounts\"", "lock");
    assertThat(timeline.of(0, "name", "lock").getLast().at("/args/error").asText())
        .isIn("PROC_FAILED", "LOCK_POISONED");
  }

  @Test
  void aLongRunKeepsItsLatestEventsInASmallHeapAndSaysSo() throws IOException {
    Result result = traced(1, Flood.class).jvm("-Xmx32m").run().assertSuccess();
    Timeline timeline = read();
    int kept = 1 << 17;
    // Beside the puts: allocateWindow, lock, unlock, the epoch, and close.
    int dropped = Flood.PUTS + 5 - kept;
    assertThat(timeline.root.at("/otherData/droppedEvents").asInt()).isEqualTo(dropped);
    assertThat(result.err()).contains(dropped + " events were dropped");
    assertThat(timeline.of(0, "ph", "X")).hasSize(kept - 1);
    assertThat(timeline.names(0, "ph", "X")).endsWith("putLong", "unlock", "close");
    assertThat(timeline.names(0, "ph", "b")).hasSize(1);
  }

  @Test
  void aProgramOnTheMpiModuleIsTracedToo() throws IOException {
    traced(1, Classic.class).run().assertSuccess();
    assertThat(read().names(0, "cat", "wait")).containsOnlyOnce("barrier");
  }

  @ParameterizedTest
  @CsvSource({
    "missing/trace.json, its folder does not exist",
    "., not a regular file",
    "Program.java, source file"
  })
  void aFileThatCannotBeWrittenIsRefusedBeforeTheJobStarts(String file, String reason) {
    Result result = Command.ranks(1, Plain.class).in(temp).option("--trace", file).run();
    assertThat(result.assertStatus(1).out()).isEmpty();
    assertThat(result.errLines()).singleElement().asString().contains(file, reason);
    assertThat(temp).isEmptyDirectory();
  }

  @Test
  void withoutTheOptionNothingIsInstalled() {
    assertThat(Command.ranks(1, Plain.class).run().out()).isEqualTo("intercepted: false\n");
  }

  @Test
  void aPropertyThatNamesNoInterceptorIsExplained() {
    Result result = Command.ranks(1, Plain.class).jvm("-Doriel.interceptor=java.lang.String").run();
    assertThat(result.assertStatus(1).errLines().getLast())
        .contains("[ARG] oriel.interceptor names java.lang.String");
  }

  static final class Tour {
    static final int BARRIERS = 20;

    public static void main(String[] args) throws InterruptedException {
      try (Cluster cluster = Cluster.join();
          Window window = cluster.world().allocateWindow(64)) {
        Communicator world = cluster.world();
        window.setName(ODD_NAME + (char) 0xD800);
        Epoch first = window.lock(SHARED, 0);
        window.lock(SHARED, 1);
        window.put(1, 8, new long[3]);
        Thread.ofPlatform().name("closer").start(first::close).join();
        window.unlock(1);
        try (Epoch _ = window.lockAll()) {
          Request.awaitAll(window.rget(0, 0, MemorySegment.ofArray(new long[1])));
        }
        try {
          window.getInt(0, 0);
        } catch (RmaException _) {
          world.iprobe(0, 0);
        }
        for (int i = 0; i < BARRIERS; i++) {
          world.barrier();
        }
        window.fence();
        window.fence(Assertion.NO_SUCCEED);
        window.post(world.group());
        window.start(world.group()).close();
        window.await();
      }
    }
  }

  static final class Deadlock {
    public static void main(String[] args) {
      Communicator world = Cluster.join().world();
      Window window = world.allocateWindow(8);
      window.setName("accounts");
      window.lock(EXCLUSIVE, world.rank());
      world.barrier();
      Thread main = Thread.currentThread();
      Thread.ofPlatform().daemon().start(() -> announceWait(main));
      window.lock(EXCLUSIVE, 1 - world.rank());
    }

    private static void announceWait(Thread thread) {
      while (Arrays.stream(thread.getStackTrace())
          .noneMatch(frame -> frame.getClassName().endsWith(".Waiter"))) {
        Thread.onSpinWait();
      }
      System.out.println("stuck");
    }
  }

  static final class Flood {
    static final int PUTS = 1_000_000;

    public static void main(String[] args) {
      try (Cluster cluster = Cluster.join();
          Window window = cluster.world().allocateWindow(8);
          Epoch _ = window.lock(SHARED, 0)) {
        for (int i = 0; i < PUTS; i++) {
          window.putLong(0, 0, i);
        }
      }
    }
  }

  static final class Classic {
    public static void main(String[] args) throws Exception {
      MPI.Init(args);
      MPI.COMM_WORLD.barrier();
      Runtime.getRuntime().halt(0);
    }
  }

  static final class Plain {
    public static void main(String[] args) {
      try (Cluster cluster = Cluster.join()) {
        System.out.println("intercepted: " + Proxy.isProxyClass(cluster.world().getClass()));
      }
    }
  }
}
