package dev.oriel.cli.status;

import static org.assertj.core.api.Assertions.assertThat;

import dev.oriel.wire.Snapshot;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/**
 * Each string is one rank's lock on one window: the holders, a bar, and the queue. A request is a
 * rank and x for exclusive or s for shared, and may end in the second when it came.
 */
class ViewTest {
  private static Survey survey(int second, long operations, String... locks) {
    var answers = new ArrayList<Survey.Answer>();
    for (int rank = 0; rank < locks.length; rank++) {
      String[] sides = locks[rank].split("\\|", -1);
      var part = new Snapshot.Part(0, 3, "", 0, 0, requests(sides[0]), requests(sides[1]));
      var snapshot =
          new Snapshot(
              "",
              locks.length,
              rank,
              0,
              Snapshot.Phase.JOINING,
              second * 1_000_000_000L,
              rank == 0 ? operations : 0,
              0,
              List.of(),
              List.of(),
              List.of(part),
              List.of(),
              List.of(),
              Snapshot.Service.NONE);
      var address = new InetSocketAddress(InetAddress.getLoopbackAddress(), 1);
      answers.add(new Survey.Answer(rank, address, snapshot, "", false));
    }
    return new Survey(answers);
  }

  private static List<Snapshot.Lock> requests(String text) {
    var requests = new ArrayList<Snapshot.Lock>();
    for (String word : text.isEmpty() ? new String[0] : text.split(" ", -1)) {
      String[] numbers = word.split("[xsph]", -1);
      requests.add(
          new Snapshot.Lock(
              Integer.parseInt(numbers[0]),
              word.contains("x"),
              Long.parseLong("0" + numbers[1]) * 1_000_000_000,
              word.endsWith("h"),
              0));
    }
    return requests;
  }

  private static View steady(String... locks) {
    return View.of(survey(5, 0, locks), survey(7, 0, locks));
  }

  @Test
  void oppositeOrdersAreADeadlockWithoutTheBystander() {
    assertThat(TextView.of(steady("0x|2x1 1x2", "1x|0s", "|")))
        .contains("rank 2 exclusive 6.0 s, rank 1 exclusive 5.0 s")
        .endsWith(
            """

            deadlock:
              rank 0 waits for the lock on rank 1 of window 0.3, held by rank 1
              rank 1 waits for the lock on rank 0 of window 0.3, held by rank 0
            """);
  }

  @Test
  void aReaderBehindAQueuedWriterCanCloseACycle() {
    assertThat(TextView.of(steady("0s|2x 1s", "1x|0x", "|")))
        .endsWith(
            """
            deadlock:
              rank 2 waits for the lock on rank 0 of window 0.3, held by rank 0
              rank 0 waits for the lock on rank 1 of window 0.3, held by rank 1
              rank 1 waits for the lock on rank 0 of window 0.3, queued behind rank 2
            """);
  }

  @Test
  void anyOneSharedHolderCanCloseACycle() {
    assertThat(steady("0s 2s|1x", "1x|2s", "|").deadlock()).isTrue();
  }

  @Test
  void readersDoNotWaitForReaders() {
    assertThat(steady("0s|1s", "1s|0s").cycles()).isEmpty();
  }

  @Test
  void queuesInOppositeOrdersBehindAFreeHolderAreNoCycle() {
    assertThat(steady("2x|0x 1x", "2x|1x 0x", "|").cycles()).isEmpty();
  }

  @Test
  void aCycleCountsOnlyIfTheSameWaitsAndHoldersPersist() {
    Survey now = survey(7, 0, "0x|1x6", "1x|0x", "|");
    assertThat(View.of(survey(5, 0, "0x|1x4", "1x|0x", "|"), now).cycles()).isEmpty();
    assertThat(View.of(survey(6, 0, "0x|1x6", "2x|0x", "|"), now).cycles()).isEmpty();
  }

  @Test
  void aCycleWithARankThatStillWorksIsShownButIsNoDeadlock() {
    View view = View.of(survey(5, 0, "0x|1x", "1x|0x"), survey(7, 5000, "0x|1x", "1x|0x"));
    assertThat(TextView.of(view)).contains("2.5k", "cycle of waits").doesNotContain("deadlock");
  }

  @Test
  void separateAndLongCyclesAreAllFound() {
    assertThat(steady("0x|1x", "1x|0x", "2x|3x", "3x|2x").cycles()).hasSize(2);
    int size = 10_000;
    String[] ring =
        IntStream.range(0, size)
            .mapToObj(rank -> rank + "x|" + (rank + 1) % size + "x")
            .toArray(String[]::new);
    assertThat(steady(ring).cycles().stream().map(List::size)).containsExactly(size);
  }

  @Test
  void manyHoldersAreShownAsRanges() {
    assertThat(TextView.of(steady("5s 0s 1s 2s 7s 8s|"))).contains("ranks 0-2,5,7-8 shared");
  }
}
