package dev.oriel.runtime;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.fail;

import dev.oriel.Communicator;
import dev.oriel.Epoch;
import dev.oriel.LockType;
import dev.oriel.Window;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** No table of a rank's is bound to the size with which its job began. */
class SimulatedGrowthTest {
  private static final int FOUNDERS = 2;

  private final List<Long> found = new ArrayList<>();

  @ParameterizedTest
  @EnumSource
  void aPeerWithAnIdBeyondTheJobsSizeLocksAndPuts(Fabric fabric) {
    var simulation = new Simulation(1, FOUNDERS, fabric);
    simulation.run(
        world -> {
          if (world.rank() == 0) {
            simulation.startLate(FOUNDERS, FOUNDERS + 1, this::work, e -> fail("refused", e));
          }
          work(world.grow(FOUNDERS + 1));
        });
    assertThat(found).containsExactlyInAnyOrder(40L, 41L, 42L);
  }

  private void work(Communicator all) {
    Window window = all.allocateWindow(Long.BYTES);
    for (int target = 0; all.rank() == FOUNDERS && target < all.size(); target++) {
      try (Epoch _ = window.lock(LockType.EXCLUSIVE, target)) {
        window.putLong(target, 0, 40 + target);
      }
    }
    all.barrier();
    try (Epoch _ = window.lock(LockType.SHARED, all.rank())) {
      found.add(window.getLong(all.rank(), 0));
    }
    window.free();
  }
}
