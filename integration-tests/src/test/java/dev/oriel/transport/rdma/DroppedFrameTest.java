package dev.oriel.transport.rdma;

import static dev.oriel.transport.rdma.Jobs.assertRefused;
import static dev.oriel.transport.rdma.Jobs.change;
import static org.assertj.core.api.Assertions.assertThat;

import dev.oriel.Communicator;
import dev.oriel.Datatype;
import dev.oriel.ErrorClass;
import dev.oriel.LockType;
import dev.oriel.Op;
import dev.oriel.Window;
import dev.oriel.transport.rdma.SimulatedFabric.Model;
import java.lang.foreign.Arena;
import java.time.Duration;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** A frame that would have been answered loses its source just before it leaves. */
class DroppedFrameTest {
  /** Too many for a delayed operation to keep a copy. */
  private static final int BYTES = 2048;

  @AutoClose private final SimulatedFabric fabric = new SimulatedFabric(Model.INFINIBAND);

  @Test
  void aFlushStillWaitsForTheTargetToApplyTheFramesBeforeIt() {
    fabric.builder().runLocal(2, this::rank);
  }

  private void rank(Communicator world) {
    Window window = world.allocateWindow(2 * BYTES);
    if (world.rank() == 0) {
      window.lock(LockType.SHARED, 1);
      fabric.adapter(1).setStopped(true);
      try {
        issueBehindARead(window);
        // A flush that went past the target's CPU would end now, with the sum not yet applied.
        window.setTimeLimit(Duration.ofMillis(300));
        assertRefused(ErrorClass.TIMEOUT, () -> window.flush(1));
      } finally {
        fabric.adapter(1).setStopped(false);
      }
      window.setTimeLimit(Duration.ofMinutes(1));
      assertRefused(ErrorClass.BUFFER, () -> window.flush(1));
      assertThat(window.getLong(1, 0)).isEqualTo(1);
      window.unlock(1);
    }
    window.free();
  }

  /** No frame leaves while the READ is held up. */
  private void issueBehindARead(Window window) {
    change(fabric, () -> fabric.outage = Duration.ofSeconds(1));
    try (Arena source = Arena.ofShared()) {
      window.get(1, 0, Arena.ofAuto().allocate(Long.BYTES));
      window.accumulateLong(1, 0, 1, Op.SUM);
      window.getAccumulate(
          1, BYTES, source.allocate(BYTES), Arena.ofAuto().allocate(BYTES), Datatype.LONG, Op.SUM);
    }
    change(fabric, () -> fabric.outage = Duration.ZERO);
  }
}
