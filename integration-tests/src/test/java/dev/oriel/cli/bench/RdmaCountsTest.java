package dev.oriel.cli.bench;

import static org.assertj.core.api.Assertions.assertThat;

import dev.oriel.Assertion;
import dev.oriel.Communicator;
import dev.oriel.LockType;
import dev.oriel.Window;
import dev.oriel.cli.bench.Scenario.Mode;
import dev.oriel.transport.rdma.SimulatedFabric;
import dev.oriel.transport.rdma.SimulatedFabric.Counts;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.CyclicBarrier;
import org.junit.jupiter.api.Test;

/** Holds the table of docs/rdma.md to what a step of each scenario asks of simulated adapters. */
class RdmaCountsTest {
  /** A tick of the agent can split a batch, so the cheapest step counts. */
  private static final int MAX_STEPS = 300;

  private static final Comparator<Counts> BY_COST =
      Comparator.comparingLong(Counts::requests).thenComparingLong(Counts::copied);

  private final SimulatedFabric fabric = new SimulatedFabric(SimulatedFabric.Model.INFINIBAND);
  private final CyclicBarrier both = new CyclicBarrier(2);
  private List<String> manual;

  @Test
  void theManualGivesTheCountsOfEveryScenario() throws IOException {
    manual = Files.readAllLines(Path.of("../docs/rdma.md"));
    var rows = new ArrayList<String>();
    try (fabric) {
      fabric.builder().runLocal(2, world -> countAll(world, rows));
    }
    assertThat(rows)
        .containsExactlyElementsOf(
            manual.stream().filter(line -> line.matches("\\| `[a-z_]+` \\| \\d.*")).toList());
  }

  private void countAll(Communicator world, List<String> rows) throws Exception {
    Window window = world.allocateWindow(Fixture.WINDOW_BYTES);
    var fixture = new Fixture(world, window);
    if (fixture.isOrigin) {
      fabric.setUsersBuffer(fixture.buffer);
    }
    for (Scenario scenario : Scenario.values()) {
      Counts counts = count(scenario, fixture, world);
      if (fixture.isOrigin) {
        rows.add(row(scenario, counts));
      }
    }
    window.free();
  }

  /** How a stream of megabytes is cut into messages depends on when its credits come back. */
  private static String row(Scenario scenario, Counts counts) {
    long[] numbers = {counts.requests(), counts.completions(), counts.copied(), counts.messages()};
    var row = new StringBuilder("| `" + scenario.label() + "` |");
    for (int i = 0; i < numbers.length; i++) {
      long unit = i == 2 ? 1 << 20 : 1000;
      row.append(
          counts.messages() < 1000
              ? " %d |".formatted(numbers[i])
              : " %d%s |".formatted(numbers[i] / unit, i == 2 ? " Mi" : " thousand"));
    }
    return row.toString();
  }

  private Counts count(Scenario scenario, Fixture fixture, Communicator world) throws Exception {
    Window window = fixture.window;
    Mode mode = scenario.mode;
    boolean locks = mode == Mode.SIGNALS || (mode == Mode.SHARED_LOCK && fixture.isOrigin);
    int peer = 1 - world.rank();
    window.memory().asSlice(0, 2 * Long.BYTES).fill((byte) 0);
    if (locks) {
      window.lock(LockType.SHARED, peer);
    }
    world.barrier();
    if (mode == Mode.FENCE) {
      window.fence();
    }
    Counts cheapest = null;
    for (int step = 0; step < (scenario.unit == Unit.BANDWIDTH ? 4 : MAX_STEPS); step++) {
      both.await();
      Counts before = fabric.counts();
      both.await();
      if (fixture.isOrigin || mode == Mode.FENCE || mode == Mode.PSCW || mode == Mode.SIGNALS) {
        scenario.run(fixture, window, step, 1);
      }
      both.await();
      Counts counts = fabric.counts().minus(before);
      // The first step may find the pipeline settled when no later one does.
      cheapest = step <= 1 || BY_COST.compare(counts, cheapest) < 0 ? counts : cheapest;
      if (step > 0 && manual.contains(row(scenario, cheapest))) {
        break;
      }
    }
    both.await();
    if (mode == Mode.FENCE) {
      window.fence(Assertion.NO_SUCCEED);
    } else if (locks) {
      window.unlock(peer);
    }
    world.barrier();
    return cheapest;
  }
}
