package dev.oriel.it.property;

import static org.assertj.core.api.Assertions.assertThat;

import dev.oriel.Cluster;
import dev.oriel.Communicator;
import dev.oriel.Op;
import java.lang.foreign.Arena;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/**
 * A legal program on one window, which checks itself against a sequential model.
 *
 * <p>It is a pure function of its seed. Writing it runs the model, so each step holds the bytes
 * that it expects, and the ranks share nothing: they can be threads, simulated, or processes.
 */
final class RandomProgram implements Cluster.Program {
  static final int MAX_RANKS = 6;

  private final long seed;
  private final List<Script> scripts;

  /** Whether the window's ranks run against the world's, so that groups need translating. */
  private final boolean reversed;

  RandomProgram(long seed) {
    this.seed = seed;
    var job = new Job(new Dice(seed), sizeOf(seed));
    reversed = job.dice.oneIn(3);
    for (int left = job.dice.between(2, 5); left > 0; left--) {
      switch (job.dice.between(0, 6)) {
        case 0 -> new Rounds(job).fences();
        case 1 -> new Rounds(job).postsAndStarts();
        case 2 -> new Rounds(job).flushes();
        case 3, 4 -> Exchange.write(job);
        default -> Locks.write(job);
      }
    }
    long tickets =
        job.parts.stream()
            .filter(part -> !part.isEmpty())
            .mapToLong(part -> part.count(Part.TICKETS))
            .map(drawn -> drawn * (drawn - 1) / 2)
            .sum();
    job.onAll(
        "check that the tickets add up to " + tickets,
        rank -> assertThat(rank.team.allReduce(rank.tickets, Op.SUM)).isEqualTo(tickets));
    job.onAll("free", rank -> rank.window.free());
    job.onAll("check that no complete buffer was written", Rank::checkReleasedBuffers);
    scripts = job.scripts;
  }

  static int sizeOf(long seed) {
    return 1 + Math.floorMod(seed, MAX_RANKS);
  }

  int size() {
    return sizeOf(seed);
  }

  /** Hands this program to a runner, and adds the seed and the listing to any failure. */
  void check(Consumer<RandomProgram> runner) {
    try {
      runner.accept(this);
    } catch (RuntimeException | AssertionError e) {
      throw new AssertionError(
          "%s%nReplay with -Doriel.seed=%d. The program:%n%s".formatted(e.getMessage(), seed, this),
          e);
    }
  }

  @Override
  public void run(Communicator world) {
    try (Arena confined = Arena.ofConfined()) {
      var rank = new Rank(reversed ? world.split(0, world.size() - world.rank()) : world, confined);
      try {
        scripts.get(rank.team.rank()).run(rank);
      } catch (RuntimeException | AssertionError e) {
        throw new AssertionError(
            "seed %d, rank %d, %s: %s".formatted(seed, rank.team.rank(), rank.step, e), e);
      }
    }
  }

  @Override
  public String toString() {
    return scripts.stream()
        .map(Script::toString)
        .collect(Collectors.joining("", reversed ? "(the world's ranks in reverse)\n" : "", ""));
  }
}
