package dev.oriel.progress;

import static org.assertj.core.api.Assertions.assertThat;

import dev.oriel.progress.Pacing.Pause;
import org.junit.jupiter.api.Test;

/** The policy of waiting, on a simulated core with a simulated clock. */
class PacingTest {
  private static final long US = 1_000;
  private static final long MS = 1_000_000;
  private static final long FREE_YIELD = 300;
  private static final long NAP = 55 * US;
  private static final long SLICE = 3 * MS;

  private final Pacing pacing = new Pacing(0);
  private long now;
  private long spun;
  private long yielded;
  private int yields;
  private int naps;
  private int sleeps;

  PacingTest() {
    pacing.setCrowded(false);
  }

  /**
   * Waits as {@link Waiter} does, for news that takes so long. A peer on the same core makes no
   * headway while this thread spins.
   */
  private void await(long newsNanos, long yieldNanos, boolean peerOnSameCore) {
    long start = now;
    Pause pause = pacing.first();
    for (long left = newsNanos; left > 0; ) {
      pause = pacing.next(now, now - start, pause);
      switch (pause) {
        case SPIN -> {
          now += US;
          spun += US;
          left -= peerOnSameCore ? 0 : US;
        }
        case YIELD -> {
          now += yieldNanos;
          yielded += yieldNanos;
          left -= yieldNanos;
          yields++;
          pacing.onYield(now, yieldNanos);
        }
        case NAP -> {
          now += NAP;
          left -= NAP;
          naps++;
        }
        case SLEEP -> {
          now += left;
          left = 0;
          sleeps++;
        }
      }
    }
    pacing.onNews(pause);
  }

  private void exchangeFor(long nanos, long newsNanos, long yieldNanos, boolean peerOnSameCore) {
    for (long end = now + nanos; now < end; ) {
      await(newsNanos, yieldNanos, peerOnSameCore);
    }
  }

  @Test
  void onAFreeCoreAQuickAnswerCostsNoSystemCall() {
    exchangeFor(100 * MS, 5 * US, FREE_YIELD, false);
    assertThat(yields + naps + sleeps).isZero();
  }

  @Test
  void onAFreeCoreASlowAnswerFindsTheThreadAwake() {
    exchangeFor(100 * MS, MS, FREE_YIELD, false);
    assertThat(sleeps).isZero();
  }

  @Test
  void aLongWaitIsSpentAsleep() {
    await(1000 * MS, FREE_YIELD, false);
    assertThat(spun + yielded).isLessThan(now / 100);
  }

  @Test
  void aThreadThatComputesIsGivenLittleOfTheWaitersTime() {
    exchangeFor(3000 * MS, 30 * US, SLICE, false);
    assertThat(yielded).isLessThan(now / 30);
    assertThat(sleeps).isZero();
  }

  @Test
  void yieldingComesBackSoonAfterOneLongYield() {
    await(30 * US, SLICE, false);
    now += 20 * MS;
    assertThat(pacing.next(now, 20 * US, Pause.SPIN)).isEqualTo(Pause.YIELD);
  }

  @Test
  void aPeerOnTheSameCoreGetsItWithoutASpin() {
    await(5 * US, 5 * US, true);
    spun = 0;
    exchangeFor(100 * MS, 5 * US, 5 * US, true);
    assertThat(spun + naps + sleeps).isZero();
  }

  @Test
  void aPeerThatHasLostItsCoreIsAwaitedInNaps() {
    exchangeFor(3000 * MS, 2 * MS, SLICE, false);
    assertThat(sleeps).isZero();
    assertThat(naps * NAP).isGreaterThan(now * 3 / 4);
  }

  @Test
  void aPeerThatMovesToTheSameCoreIsFoundAfterAFewSpins() {
    await(30 * US, SLICE, false);
    spun = 0;
    exchangeFor(100 * MS, 5 * US, 5 * US, true);
    assertThat(spun).isLessThan(MS);
    assertThat(naps).isLessThan(4);
  }

  @Test
  void aPeerOnTheSameBusyCoreCostsFewSlices() {
    exchangeFor(3000 * MS, 20 * US, SLICE, true);
    assertThat(yielded).isLessThan(now / 10);
  }

  @Test
  void aCrowdedHostIsNeverSpunOn() {
    pacing.setCrowded(true);
    exchangeFor(100 * MS, 30 * US, SLICE, false);
    exchangeFor(100 * MS, 30 * US, FREE_YIELD, false);
    assertThat(spun + naps).isZero();
  }
}
