package dev.oriel.runtime;

import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;

import java.lang.foreign.MemorySegment;
import java.util.Arrays;

/**
 * What one rank's part must hold whatever fails, checked against its memory. The part has a pair of
 * numbers that writers keep equal, and then a counter for each origin.
 */
final class Ledger {
  static final long FIRST = 0;
  static final long SECOND = Long.BYTES;

  enum Hold {
    NONE,
    SHARED,
    EXCLUSIVE,
    RECOVERY
  }

  private final Simulation simulation;
  private final int owner;
  private final Hold[] holds;
  private final long[] promised;
  private final long[] issued;
  private final long[] atFailure;
  private MemorySegment memory;

  Ledger(Simulation simulation, int owner, int size) {
    this.simulation = simulation;
    this.owner = owner;
    holds = new Hold[size];
    promised = new long[size];
    issued = new long[size];
    atFailure = new long[size];
    Arrays.fill(holds, Hold.NONE);
    Arrays.fill(atFailure, -1);
  }

  static long counter(int origin) {
    return (2L + origin) * Long.BYTES;
  }

  void watch(MemorySegment part) {
    memory = part;
  }

  /** Notes that an origin has seen proof of its grant, and checks it against the other holders. */
  void acquired(int origin, Hold hold) {
    // A rank that wakes may read a grant which has long been revoked.
    if (isCutOff(origin)) {
      return;
    }
    for (int other = 0; other < holds.length; other++) {
      boolean writes = holds[other] == Hold.EXCLUSIVE || holds[other] == Hold.RECOVERY;
      if (isCutOff(other) && hold == Hold.RECOVERY) {
        holds[other] = Hold.NONE;
      } else if (writes
          || (holds[other] == Hold.SHARED && hold != Hold.SHARED && !isCutOff(other))) {
        throw new AssertionError(
            "rank %d got part %d as %s, which rank %d has as %s"
                .formatted(origin, owner, hold, other, holds[other]));
      }
    }
    holds[origin] = hold;
  }

  void releasing(int origin) {
    holds[origin] = Hold.NONE;
  }

  void issuing(int origin) {
    issued[origin]++;
  }

  /** Notes that the origin's last increment must be there. */
  void completed(int origin) {
    promised[origin]++;
    check();
  }

  /** Notes that the origin's last increment must never be applied. */
  void refused(int origin) {
    issued[origin]--;
    check();
  }

  void check() {
    for (int origin = 0; origin < holds.length && isReadable(); origin++) {
      long count = memory.get(JAVA_LONG, counter(origin));
      if (count < promised[origin] || count > issued[origin]) {
        assertThat(count)
            .as("rank %d's updates on part %d", origin, owner)
            .isBetween(promised[origin], issued[origin]);
      }
      if (atFailure[origin] >= 0 && count != atFailure[origin]) {
        throw new AssertionError(
            "rank %d changed part %d after it was declared failed".formatted(origin, owner));
      } else if (isCutOff(origin)) {
        atFailure[origin] = count;
      }
    }
  }

  private boolean isReadable() {
    return memory != null && memory.scope().isAlive();
  }

  private boolean isCutOff(int origin) {
    return simulation.hasDeclaredFailed(owner, origin);
  }
}
