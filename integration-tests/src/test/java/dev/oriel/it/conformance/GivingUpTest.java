package dev.oriel.it.conformance;

import static dev.oriel.LockType.EXCLUSIVE;
import static dev.oriel.LockType.SHARED;
import static dev.oriel.it.conformance.Fixtures.assertBytes;
import static dev.oriel.it.conformance.Fixtures.createLongs;
import static dev.oriel.it.conformance.Fixtures.hear;
import static dev.oriel.it.conformance.Fixtures.holdUntilTold;
import static dev.oriel.it.conformance.Fixtures.locked;
import static dev.oriel.it.conformance.Fixtures.longAt;
import static dev.oriel.it.conformance.Fixtures.noise;
import static dev.oriel.it.conformance.Fixtures.onRank;
import static dev.oriel.it.conformance.Fixtures.refused;
import static dev.oriel.it.conformance.Fixtures.tell;
import static dev.oriel.it.conformance.Fixtures.zeros;
import static org.assertj.core.api.Assertions.assertThat;

import dev.oriel.Datatype;
import dev.oriel.Epoch;
import dev.oriel.ErrorClass;
import dev.oriel.Op;
import dev.oriel.RmaException;
import dev.oriel.Window;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import org.junit.jupiter.api.Tag;

/** What becomes of updates when an interrupt or a closed buffer comes in their way. */
class GivingUpTest {
  @OnEveryFabric
  @Tag("N5")
  @Tag("L3")
  void anInterruptedEpochIsFinishedOnce(Fabric fabric) {
    fabric.run(
        2,
        world -> {
          MemorySegment data = noise(3 << 20, 1);
          Window window = world.allocateWindow(data.byteSize());
          onRank(
              world,
              1,
              () -> {
                try (Epoch _ = window.lock(EXCLUSIVE, 0)) {
                  Thread.currentThread().interrupt();
                  window.accumulate(0, 0, data, Datatype.LONG, Op.SUM);
                }
                assertThat(Thread.interrupted()).isTrue();
              });
          if (world.rank() == 0) {
            locked(window, 0, () -> assertBytes(window.memory(), data));
          }
          window.free();
        });
  }

  @OnEveryFabric
  @Tag("N5")
  @Tag("L3")
  void anInterruptWithdrawsAnEpochThatIsStillQueued(Fabric fabric) {
    fabric.run(
        2,
        world -> {
          Window window = createLongs(world, 1);
          if (world.rank() == 1) {
            holdUntilTold(world, window, 1);
            locked(window, 1, () -> assertThat(longAt(window, 0)).isZero());
          } else {
            hear(world, 1);
            window.lockLazily(EXCLUSIVE, 1);
            window.putLong(1, 0, 5);
            Thread.currentThread().interrupt();
            assertThat(refused(ErrorClass.INTERRUPTED, () -> window.unlock(1)).isInDoubt())
                .isFalse();
            assertThat(Thread.interrupted()).isTrue();
            tell(world, 1);
          }
          window.free();
        });
  }

  @OnEveryFabric
  @Tag("L9")
  void aSourceThatIsClosedInMidFlightLeavesThePartWholeOrPoisoned(Fabric fabric) {
    fabric.run(
        2,
        world -> {
          int bytes = 16 << 20;
          Window window = createLongs(world, bytes / Long.BYTES);
          onRank(
              world,
              0,
              () -> {
                try (Epoch _ = window.lock(SHARED, 1);
                    Arena arena = Arena.ofShared()) {
                  window.accumulate(
                      1, 0, arena.allocate(bytes).fill((byte) 1), Datatype.LONG, Op.SUM);
                } catch (RmaException e) {
                  assertThat(e.errorClass()).isEqualTo(ErrorClass.BUFFER);
                  refused(ErrorClass.LOCK_POISONED, () -> window.lock(SHARED, 1));
                  return;
                }
                locked(
                    window, 1, () -> assertThat(window.getInt(1, bytes - 4)).isEqualTo(0x01010101));
              });
          window.free();
        });
  }

  @OnEveryFabric
  @Tag("N6")
  void aCallbackMayBlockInOriel(Fabric fabric) {
    fabric.run(
        2,
        world -> {
          int other = 1 - world.rank();
          var arrived = world.ireceive(other, 0, zeros(1)).future();
          world.send(other, 0, zeros(1));
          var done = arrived.thenRun(world::barrier);
          assertThat(done.get()).isNull();
        });
  }
}
