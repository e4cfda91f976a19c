package dev.oriel.it.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.oriel.Cluster;
import dev.oriel.Op;
import dev.oriel.RmaException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.Phaser;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;

/** Ranks that meet through their host's all-gather. */
class BootstrapTest {
  private static final int SIZE = 3;

  private static Cluster.Builder builder() {
    return Cluster.builder().networkInterface("127.0.0.0/8");
  }

  @Test
  void jobsFollowOneAnotherInOneJvmEachWithASecretOfItsOwn() throws Exception {
    String first = job(builder -> builder).get(0).split(" ", -1)[2];
    String second = job(builder -> builder).get(0).split(" ", -1)[2];
    assertThat(first).hasSize(64).isNotEqualTo(second);
  }

  @Test
  void theUsersOwnSecretIsNotGathered() throws Exception {
    assertThat(job(builder -> builder.secret("open sesame")))
        .noneMatch(text -> text.contains("sesame"));
  }

  @Test
  void aRankThatChecksIsRefusedByOneThatDoesNot() {
    var first = new CompletableFuture<String>();
    var second = new CompletableFuture<String>();
    Function<String, String[]> allGather =
        own -> {
          (own.startsWith("oriel 0") ? first : second).complete(own);
          return new String[] {first.join(), second.join()};
        };
    try (var threads = Executors.newSingleThreadExecutor()) {
      var _ = threads.submit(builder().bootstrap(0, 2, allGather)::join);
      try {
        assertThatThrownBy(builder().check(true).bootstrap(1, 2, allGather)::join)
            .hasMessageContainingAll("refused", "ORIEL_CHECK");
      } finally {
        threads.shutdownNow();
      }
    }
  }

  @Test
  void aFaultyAllGatherIsNamedAndTheSecretIsNot() {
    for (int rank = 0; rank < 2; rank++) {
      assertRefused(rank, own -> new String[] {own}, "returned 1 strings, but the job has 2 ranks");
      assertRefused(rank, _ -> null, "returned null");
      assertRefused(rank, own -> new String[] {own, own}, "is not that of rank");
      assertRefused(rank, _ -> List.<String[]>of().getFirst(), "threw java.util.NoSuchElement");
    }
    assertRefused(2, _ -> null, "must be a number from 0 to 1");
    assertRefused(0, null, "allGather is null");
  }

  private static void assertRefused(int rank, Function<String, String[]> allGather, String why) {
    assertThatThrownBy(() -> builder().bootstrap(rank, 2, allGather).join())
        .isInstanceOf(RmaException.class)
        .hasMessageContaining(why)
        .message()
        .doesNotContainPattern("[0-9a-f]{32}");
  }

  /** Runs a job that adds its ranks up, and returns the strings that were gathered. */
  private static List<String> job(UnaryOperator<Cluster.Builder> settings)
      throws InterruptedException, ExecutionException {
    String[] all = new String[SIZE];
    var everybody = new Phaser(SIZE);
    var ranks = new ArrayList<Callable<Long>>();
    for (int each = 0; each < SIZE; each++) {
      int rank = each;
      Function<String, String[]> allGather =
          own -> {
            all[rank] = own;
            assertThat(everybody.arriveAndAwaitAdvance()).as("calls so far").isEqualTo(1);
            return all.clone();
          };
      ranks.add(
          () -> {
            try (Cluster cluster =
                settings.apply(builder()).bootstrap(rank, SIZE, allGather).join()) {
              return cluster.world().allReduce(cluster.world().rank() + 1L, Op.SUM);
            }
          });
    }
    try (var threads = Executors.newFixedThreadPool(SIZE)) {
      for (Future<Long> sum : threads.invokeAll(ranks)) {
        assertThat(sum.get()).isEqualTo(6);
      }
    }
    return List.of(all);
  }
}
