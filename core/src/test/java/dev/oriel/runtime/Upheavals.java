package dev.oriel.runtime;

import java.time.Duration;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;

/**
 * Up to three seeded faults of processes and of the network. Each strikes some steps after one of
 * the program's calls has begun, and may hit a newcomer too.
 */
final class Upheavals {
  static final Duration FAILURE_TIMEOUT = Duration.ofMillis(400);

  enum Kind {
    CRASH,
    LONG_PAUSE,
    SHORT_PAUSE,
    CUT,
    ONE_WAY_CUT,
    /**
     * All others pause for less than the timeout, about when the ends of a cut accuse each other.
     */
    CUT_WHILE_OTHERS_PAUSE,
    /** One process loses its paths to two others or more. */
    BAD_HOST,
    PARTITION,
    NO_DESCRIPTORS
  }

  private static final class Plan {
    Kind kind;
    int milestone;
    int stepsLeft;
  }

  final List<Kind> struck = new ArrayList<>();

  /** The processes that the faults were aimed at, and those among them that were paused. */
  final BitSet victims = new BitSet();

  final BitSet paused = new BitSet();

  private final Simulation simulation;
  private final SplittableRandom random;
  private final List<Plan> plans = new ArrayList<>();
  private final List<String> story = new ArrayList<>();
  private int milestones;

  Upheavals(Simulation simulation, int totalMilestones, SplittableRandom random) {
    this.simulation = simulation;
    this.random = random;
    for (int count = Math.max(1, random.nextInt(4)); count > 0; count--) {
      var plan = new Plan();
      plan.kind = Kind.values()[Math.max(0, random.nextInt(-3, Kind.values().length))];
      plan.milestone = random.nextInt(totalMilestones);
      plan.stepsLeft = random.nextInt(1 << random.nextInt(2, 10));
      plans.add(plan);
    }
    simulation.set("ORIEL_FAILURE_TIMEOUT", FAILURE_TIMEOUT.toMillis() + "ms");
    simulation.atEachStep(_ -> step());
  }

  void passMilestone() {
    milestones++;
  }

  @Override
  public String toString() {
    return story.toString();
  }

  private void step() {
    for (Plan plan : plans) {
      if (milestones >= plan.milestone && plan.stepsLeft-- == 0) {
        strike(plan.kind);
      }
    }
  }

  private void strike(Kind kind) {
    int[] running =
        IntStream.range(0, simulation.processes())
            .filter(
                process -> !simulation.hasExited(process) && simulation.network(process) != null)
            .toArray();
    if (running.length < 2) {
      return;
    }
    int at = random.nextInt(3) == 0 ? 0 : random.nextInt(running.length);
    int victim = running[at];
    int other = running[(at + random.nextInt(1, running.length)) % running.length];
    var others = new ArrayList<>(List.of(other));
    IntStream.of(running)
        .filter(each -> each != victim && each != other && random.nextBoolean())
        .forEach(others::add);
    victims.set(victim);
    switch (kind) {
      case CRASH -> simulation.crash(victim);
      case LONG_PAUSE -> pause(victim, random.nextInt(90, 400));
      case SHORT_PAUSE -> pause(victim, random.nextInt(10, 70));
      case CUT -> simulation.cut(victim, other);
      case CUT_WHILE_OTHERS_PAUSE -> {
        simulation.cut(victim, other);
        int length = random.nextInt(30, 70);
        simulation.after(
            percent(random.nextInt(50, 120)),
            () ->
                IntStream.of(running)
                    .filter(each -> each != victim && each != other)
                    .forEach(each -> pause(each, length)));
      }
      case ONE_WAY_CUT -> simulation.cutOneWay(victim, other);
      case BAD_HOST -> others.forEach(each -> simulation.cut(victim, each));
      case PARTITION -> {
        for (int process = 0; process < running.length; process++) {
          for (int each : others.contains(running[process]) ? List.<Integer>of() : others) {
            simulation.cut(running[process], each);
          }
        }
      }
      case NO_DESCRIPTORS ->
          simulation.network(victim).withoutDescriptorsUntil =
              simulation.now().plus(percent(random.nextInt(20, 200))).toNanos();
    }
    if (kind == Kind.CUT
        || kind == Kind.ONE_WAY_CUT
        || kind == Kind.CUT_WHILE_OTHERS_PAUSE
        || (kind == Kind.BAD_HOST && others.size() < 2)) {
      victims.set(other);
    }
    struck.add(kind);
    story.add(
        "%s of %d (%s) at %d ms".formatted(kind, victim, others, simulation.now().toMillis()));
    if (random.nextInt(4) == 0) {
      Duration time = percent(random.nextInt(10, 300));
      story.add("healed after " + time.toMillis() + " ms");
      simulation.after(time, simulation::heal);
    }
  }

  private void pause(int process, int percent) {
    paused.set(process);
    story.add("for " + percent(percent).toMillis() + " ms");
    simulation.pause(process, percent(percent));
  }

  private static Duration percent(int percent) {
    return FAILURE_TIMEOUT.multipliedBy(percent).dividedBy(100);
  }
}
