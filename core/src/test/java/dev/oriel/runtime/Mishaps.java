package dev.oriel.runtime;

import java.time.Duration;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;

/**
 * One or two seeded faults. Each strikes some steps after the job has passed a milestone, so that
 * they spread over the whole of a run whose length is not known beforehand.
 */
final class Mishaps {
  static final Duration FAILURE_TIMEOUT = Duration.ofMillis(400);

  private enum Kind {
    CRASH,
    CUT,
    ISOLATION,
    LONG_PAUSE,
    SHORT_PAUSE
  }

  private static final class Mishap {
    Kind kind;
    int victim;
    int other;
    int milestone;
    int stepsLeft;

    @Override
    public String toString() {
      return kind + " of rank " + victim + (kind == Kind.CUT ? " from rank " + other : "");
    }
  }

  private final Simulation simulation;
  private final int size;
  private final List<Mishap> planned = new ArrayList<>();
  private final BitSet stricken = new BitSet();
  private int milestones;
  private boolean silenced;

  Mishaps(Simulation simulation, int size, int totalMilestones, SplittableRandom random) {
    this.simulation = simulation;
    this.size = size;
    int victim = random.nextInt(size);
    for (int count = random.nextInt(3) == 0 ? 2 : 1; count > 0; count--) {
      var mishap = new Mishap();
      mishap.kind = Kind.values()[Math.max(0, random.nextInt(-2, Kind.values().length))];
      mishap.victim = victim;
      if (mishap.kind == Kind.ISOLATION
          && IntStream.range(0, size).anyMatch(rank -> simulation.mayShare(rank, mishap.victim))) {
        // No fault of the network isolates a rank from those with which it shares memory.
        mishap.kind = Kind.CUT;
      }
      mishap.other = (victim + random.nextInt(1, size)) % size;
      mishap.milestone = random.nextInt(totalMilestones);
      mishap.stepsLeft = random.nextInt(1 << random.nextInt(3, 9));
      planned.add(mishap);
      victim = (victim + random.nextInt(1, size)) % size;
    }
    simulation.set("ORIEL_FAILURE_TIMEOUT", FAILURE_TIMEOUT.toMillis() + "ms");
    simulation.atEachStep(_ -> step());
  }

  void passMilestone() {
    milestones++;
  }

  /** Returns whether a rank has suffered something for which it may be declared failed. */
  boolean isStricken(int rank) {
    return stricken.get(rank);
  }

  boolean hasStruck() {
    return !stricken.isEmpty();
  }

  @Override
  public String toString() {
    return planned.toString();
  }

  private void step() {
    for (Mishap mishap : planned) {
      if (milestones >= mishap.milestone && mishap.stepsLeft-- == 0) {
        strike(mishap);
      }
    }
  }

  private void strike(Mishap mishap) {
    int victim = mishap.victim;
    switch (mishap.kind) {
      case CRASH -> simulation.crash(victim);
      case CUT -> {
        simulation.cut(victim, mishap.other);
        stricken.set(mishap.other);
      }
      case ISOLATION ->
          IntStream.range(0, size)
              .filter(rank -> rank != victim)
              .forEach(rank -> simulation.cut(victim, rank));
      case LONG_PAUSE -> {
        // A rank that maps a part holds its waiters up until it wakes.
        int tenths =
            9 + mishap.milestone % 12 * (simulation.mayShare(victim, mishap.other) ? 4 : 1);
        simulation.pause(victim, FAILURE_TIMEOUT.multipliedBy(tenths).dividedBy(10));
      }
      case SHORT_PAUSE -> simulation.pause(victim, FAILURE_TIMEOUT.dividedBy(2));
    }
    if (mishap.kind != Kind.SHORT_PAUSE) {
      stricken.set(victim);
      silenced |= mishap.kind != Kind.CRASH;
    }
    int twiceSound = 2 * (size - stricken.cardinality());
    if (silenced && (twiceSound < size || (twiceSound == size && stricken.get(0)))) {
      // The others may be left without a majority.
      stricken.set(0, size);
    }
  }
}
