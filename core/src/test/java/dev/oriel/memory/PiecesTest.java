package dev.oriel.memory;

import static java.lang.foreign.MemorySegment.NULL;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicIntegerArray;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(60)
class PiecesTest {
  private static final long PIECE = Pieces.BYTES;

  private final Pieces pieces = new Pieces();

  @Test
  void theCallerTakesFromTheFrontAndTheHelperFromTheBack() {
    List<List<Long>> ranges = new ArrayList<>();
    Loop loop =
        (_, at, _, into, length) -> {
          ranges.add(List.of(at, into, length));
          if (at == 1) {
            assertThat(pieces.help()).isTrue();
          }
        };
    pieces.run(loop, NULL, 1, NULL, 2, 2 * PIECE + 5);
    assertThat(ranges)
        .containsExactly(
            List.of(1L, 2L, PIECE),
            List.of(2 * PIECE + 1, 2 * PIECE + 2, 5L),
            List.of(PIECE + 1, PIECE + 2, PIECE));
    assertThat(pieces.help()).isFalse();
  }

  @Test
  void theHelpersFailureReachesTheCallerOnce() {
    IllegalStateException failure = new IllegalStateException();
    Loop loop =
        (_, at, _, _, _) -> {
          if (at > 0) {
            throw failure;
          }
          pieces.help();
        };
    assertThatThrownBy(() -> pieces.run(loop, NULL, 0, NULL, 0, 2 * PIECE)).isSameAs(failure);
    pieces.run(loop, NULL, 0, NULL, 0, PIECE);
  }

  @Test
  void aCallerThatFailsWaitsForTheHelperToLeave() throws Exception {
    CompletableFuture<Void> entered = new CompletableFuture<>();
    AtomicBoolean left = new AtomicBoolean();
    Thread caller = Thread.currentThread();
    Thread helper = new Thread(pieces::help);
    Loop loop =
        (_, at, _, _, _) -> {
          if (at == 0) {
            helper.start();
            entered.join();
            throw new IllegalStateException();
          }
          entered.complete(null);
          while (caller.getState() != Thread.State.TIMED_WAITING) {
            Thread.onSpinWait();
          }
          left.set(true);
        };
    assertThatThrownBy(() -> pieces.run(loop, NULL, 0, NULL, 0, 9 * PIECE))
        .isInstanceOf(IllegalStateException.class);
    assertThat(left).isTrue();
    assertThat(pieces.help()).isFalse();
    helper.join();
  }

  @Test
  void racingForPiecesDoesEachOnce() throws Exception {
    int count = 5;
    int calls = 200_000;
    AtomicIntegerArray done = new AtomicIntegerArray(count);
    AtomicBoolean over = new AtomicBoolean();
    Thread helper =
        Thread.ofPlatform()
            .start(
                () -> {
                  while (!over.get()) {
                    pieces.help();
                  }
                });
    try {
      for (int call = 1; call <= calls; call++) {
        pieces.run(
            (_, at, _, _, _) -> done.incrementAndGet((int) (at / PIECE)),
            NULL,
            0,
            NULL,
            0,
            count * PIECE);
        for (int i = 0; i < count; i++) {
          assertThat(done.get(i)).isEqualTo(call);
        }
      }
    } finally {
      over.set(true);
      helper.join();
    }
  }
}
