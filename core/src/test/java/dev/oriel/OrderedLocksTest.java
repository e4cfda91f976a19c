package dev.oriel;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertThrows;

import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

/** {@link Epoch#inRankOrder}, over locks that only record their calls. */
class OrderedLocksTest {
  private final List<String> calls = new ArrayList<>();

  private Epoch lock(int rank) {
    calls.add("lock " + rank);
    return () -> calls.add("unlock " + rank);
  }

  private Epoch lockWhoseUnlockFails(int rank) {
    return () -> {
      throw new RmaException(ErrorClass.PROC_FAILED, "unlock " + rank);
    };
  }

  @Test
  void locksEachRankOnceAscendingAndReleasesInReverse() {
    int[] ranks = {5, 0, 5, 2};
    Epoch.inRankOrder(this::lock, ranks).close();
    assertThat(calls)
        .containsExactly("lock 0", "lock 2", "lock 5", "unlock 5", "unlock 2", "unlock 0");
    assertThat(ranks).containsExactly(5, 0, 5, 2);
  }

  @Test
  void aFailedLockReleasesTheEarlierOnesAndIsWhatIsThrown() {
    var poison = new RmaException(ErrorClass.LOCK_POISONED, "lock 2");
    RmaException thrown =
        assertThrows(
            RmaException.class,
            () ->
                Epoch.inRankOrder(
                    rank ->
                        switch (rank) {
                          case 1 -> lockWhoseUnlockFails(rank);
                          case 2 -> throw poison;
                          default -> lock(rank);
                        },
                    new int[] {0, 1, 2, 3}));
    assertThat(thrown).isSameAs(poison);
    assertThat(thrown.getSuppressed())
        .extracting(Throwable::getMessage)
        .containsExactly("unlock 1");
    assertThat(calls).containsExactly("lock 0", "unlock 0");
  }

  @Test
  void aFailedUnlockDoesNotKeepTheOthersLocked() {
    Epoch all = Epoch.inRankOrder(r -> r == 0 ? lock(r) : lockWhoseUnlockFails(r), 0, 1, 2);
    RmaException thrown = assertThrows(RmaException.class, all::close);
    assertThat(thrown).hasMessage("unlock 2");
    assertThat(thrown.getSuppressed())
        .extracting(Throwable::getMessage)
        .containsExactly("unlock 1");
    assertThat(calls).containsExactly("lock 0", "unlock 0");
  }

  @Test
  void refusesNull() {
    assertThat(assertThrows(RmaException.class, () -> Epoch.inRankOrder(null, 0)))
        .hasMessageContaining("lock function is null");
    assertThat(assertThrows(RmaException.class, () -> Epoch.inRankOrder(this::lock, (int[]) null)))
        .hasMessageContaining("list of ranks is null");
  }
}
