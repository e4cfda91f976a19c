package dev.oriel.runtime;

import static dev.oriel.ErrorClass.BUFFER;
import static dev.oriel.ErrorClass.INTERRUPTED;
import static dev.oriel.ErrorClass.LOCK_POISONED;
import static dev.oriel.ErrorClass.PROC_FAILED;
import static dev.oriel.ErrorClass.RMA_SYNC;
import static dev.oriel.ErrorClass.TIMEOUT;
import static dev.oriel.LockType.EXCLUSIVE;
import static dev.oriel.LockType.SHARED;
import static dev.oriel.runtime.Story.assertFails;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.oriel.Datatype;
import dev.oriel.Epoch;
import dev.oriel.LockType;
import dev.oriel.Op;
import dev.oriel.RmaException;
import dev.oriel.Window;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.EnumSet;
import java.util.Set;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** An update that something cuts short is whole, or absent, or the next locker is told. */
class SimulatedTearingTest {
  /** More than an outbox takes, so that the end of an update waits in the backlog. */
  private static final int BYTES = 2 << 20;

  enum Seen {
    NOTHING,
    ALL,
    POISON
  }

  /** Rank 1 acts on rank 0's part from second 1, and rank 0 then says what it finds there. */
  private static Seen afterWriter(long seed, int bytes, Consumer<Story> writer) {
    var simulation = new Simulation(seed, 2).limitRate(20 << 20);
    Seen[] seen = new Seen[1];
    simulation.run(
        world -> {
          try (Window window = world.allocateWindow(bytes)) {
            var story = new Story(simulation, world, window);
            story.at(1);
            if (story.rank() == 1) {
              writer.accept(story);
            }
            story.at(3);
            if (story.rank() == 0) {
              seen[0] = look(window);
            }
          }
        });
    return seen[0];
  }

  private static Seen look(Window window) {
    try (Epoch _ = window.lock(EXCLUSIVE, 0)) {
      byte first = window.memory().get(JAVA_BYTE, 0);
      MemorySegment same = MemorySegment.ofArray(new byte[(int) window.byteSize(0)]).fill(first);
      assertThat(window.memory().mismatch(same)).as("where the update is torn").isEqualTo(-1);
      return first == 0 ? Seen.NOTHING : Seen.ALL;
    } catch (RmaException e) {
      assertThat(e.errorClass()).isEqualTo(LOCK_POISONED);
      return Seen.POISON;
    }
  }

  private static MemorySegment ones(Arena arena, int bytes) {
    return arena.allocate(bytes).fill((byte) 1);
  }

  @ParameterizedTest
  @CsvSource({"SHARED,false", "EXCLUSIVE,false", "SHARED,true"})
  void anInterruptLetsAnUpdateFinishAndKeepsItsStatus(LockType type, boolean confined) {
    Consumer<Story> writer =
        story -> {
          try (Arena arena = confined ? Arena.ofConfined() : Arena.ofShared();
              Epoch _ = story.window().lock(type, 0)) {
            Thread.currentThread().interrupt();
            story.window().put(0, 0, ones(arena, 2 * BYTES));
          }
          assertThat(Thread.interrupted()).isTrue();
        };
    assertThat(afterWriter(1, 2 * BYTES, writer)).isEqualTo(Seen.ALL);
  }

  @ParameterizedTest
  @CsvSource({"SHARED,false", "EXCLUSIVE,false", "SHARED,true"})
  void aTimeLimitInTheMiddleOfAnUpdatePoisonsThePart(LockType type, boolean confined) {
    Consumer<Story> writer =
        story -> {
          Runnable update =
              () -> {
                try (Arena arena = confined ? Arena.ofConfined() : Arena.ofShared();
                    Epoch _ = story.window().lock(type, 0)) {
                  story.window().setTimeLimit(Duration.ofMillis(20));
                  story.window().put(0, 0, ones(arena, 2 * BYTES));
                }
              };
          RmaException e = assertThrows(RmaException.class, update::run);
          assertThat(e.errorClass()).isEqualTo(TIMEOUT);
          assertThat(e.isInDoubt()).isTrue();
        };
    assertThat(afterWriter(1, 2 * BYTES, writer)).isEqualTo(Seen.POISON);
  }

  @Test
  void aStagedUpdateWhoseLastPiecesAreDroppedPoisonsThePart() {
    Consumer<Story> writer =
        story -> {
          Epoch epoch = story.window().lock(SHARED, 0);
          story.window().setTimeLimit(Duration.ofMillis(1));
          try (Arena arena = Arena.ofConfined()) {
            assertFails(TIMEOUT, "has begun", () -> story.window().put(0, 0, ones(arena, BYTES)));
          }
          assertFails(TIMEOUT, "has ended", epoch::close);
        };
    assertThat(afterWriter(1, BYTES, writer)).isEqualTo(Seen.POISON);
  }

  @Test
  void aLockThatOneThreadGivesUpDropsNothingOfAnothersEpoch() {
    Consumer<Story> writer =
        story -> {
          Window window = story.window();
          try (Epoch _ = window.lock(SHARED, 0)) {
            story.simulation().pause(0, Duration.ofMillis(1500));
            window.put(0, 0, ones(Arena.ofAuto(), BYTES));
            story
                .simulation()
                .spawn(
                    1,
                    () -> {
                      story.simulation().sleep(Duration.ofMillis(100));
                      assertThat(window.tryLock(SHARED, 0, Duration.ZERO)).isEmpty();
                    });
          }
        };
    assertThat(afterWriter(1, BYTES, writer)).isEqualTo(Seen.ALL);
  }

  @ParameterizedTest
  @CsvSource({"SHARED,ALL", "EXCLUSIVE,POISON"})
  void aWholeUpdateThatIsDroppedPoisonsOnlyAnExclusiveEpoch(LockType type, Seen expected) {
    Consumer<Story> writer =
        story -> {
          Window window = story.window();
          Epoch epoch = window.lock(type, 0);
          for (int i = 0; i < 20; i++) {
            window.put(0, 0, ones(Arena.ofAuto(), 200_000));
          }
          window.setTimeLimit(Duration.ofMillis(20));
          assertFails(TIMEOUT, "may have taken effect", epoch::close);
        };
    assertThat(afterWriter(1, 200_000, writer)).isEqualTo(expected);
  }

  @ParameterizedTest
  @CsvSource({"200000", "2097152"})
  void aSourceThatIsClosedInTheMiddleOfAnUpdatePoisonsThePart(int bytes) {
    Consumer<Story> writer =
        story -> {
          Epoch epoch = story.window().lock(SHARED, 0);
          try (Arena arena = Arena.ofShared()) {
            story.window().put(0, 0, ones(arena, bytes));
          }
          assertFails(BUFFER, "closed", epoch::close);
        };
    assertThat(afterWriter(1, bytes, writer)).isEqualTo(Seen.POISON);
  }

  /** A put of one frame lands piece by piece, and the others take several frames. */
  @ParameterizedTest
  @CsvSource({"true,200000", "true,600000", "false,200000"})
  void aSharedHolderThatDiesPoisonsThePartOnlyInTheMiddleOfAnUpdate(boolean puts, int bytes) {
    Set<Seen> seen = EnumSet.noneOf(Seen.class);
    for (long seed : Simulation.seeds(6).toArray()) {
      Consumer<Story> writer =
          story -> {
            Simulation simulation = story.simulation();
            story.window().lock(SHARED, 0);
            simulation.spawn(
                0,
                () -> {
                  simulation.sleep(Duration.ofMillis(seed % 6 == 5 ? 900 : 1 + 2 * (seed % 6)));
                  simulation.crash(1);
                });
            if (puts) {
              story.window().put(0, 0, ones(Arena.ofAuto(), bytes));
            } else {
              story.window().accumulate(0, 0, ones(Arena.ofAuto(), bytes), Datatype.INT, Op.SUM);
            }
            story.window().flush(0);
          };
      seen.add(afterWriter(seed, bytes, writer));
    }
    assertThat(seen).contains(Seen.POISON, Seen.ALL);
  }

  @Test
  void anInterruptedFetchAndAddIsNotLeftHalfKnown() {
    Story.tell(
        2,
        story -> {
          story.at(1);
          if (story.rank() == 1) {
            try (Epoch _ = story.window().lock(SHARED, 0)) {
              story.simulation().pause(0, Duration.ofSeconds(1));
              Thread.currentThread().interrupt();
              assertThat(story.window().fetchAndAdd(0, 0, 1)).isZero();
            }
            assertThat(Thread.interrupted()).isTrue();
            assertThat(story.read(0)).isOne();
          }
        });
  }

  enum End {
    INTERRUPT,
    TIME_LIMIT,
    CLOSE
  }

  @ParameterizedTest
  @EnumSource
  void aLazyEpochThatIsStillQueuedIsWithdrawnWholeAndSaysSo(End end) {
    Story.tell(
        2,
        story -> {
          Window window = story.window();
          if (story.rank() == 0) {
            try (Epoch _ = window.lock(EXCLUSIVE, 0)) {
              story.at(3);
            }
            assertThat(story.read(0)).isZero();
            return;
          }
          story.at(1);
          Epoch epoch = window.lockLazily(EXCLUSIVE, 0);
          window.accumulateLong(0, 0, 1, Op.SUM);
          if (end == End.CLOSE) {
            assertFails(RMA_SYNC, "not all of its operations were applied", window::close);
            return;
          } else if (end == End.INTERRUPT) {
            Thread.currentThread().interrupt();
          } else {
            window.setTimeLimit(Duration.ofMillis(100));
          }
          RmaException e = assertThrows(RmaException.class, epoch::close);
          assertThat(e.errorClass()).isEqualTo(Thread.interrupted() ? INTERRUPTED : TIMEOUT);
          assertThat(e.isInDoubt()).isFalse();
        });
  }

  @Test
  void aRankThatIsExpelledWithUpdatesUnderWayIsToldByClose() {
    Story.tell(
        new Simulation(1, 3).set("ORIEL_FAILURE_TIMEOUT", "400ms"),
        story -> {
          story.at(1);
          if (story.rank() == 1) {
            story.window().lock(SHARED, 0);
            story.window().putLong(0, 0, 42);
            story.simulation().pause(1, Duration.ofSeconds(2));
            story.at(4);
            assertFails(PROC_FAILED, "not all of its operations", story.window()::close);
          } else {
            story.at(5);
          }
        });
  }
}
