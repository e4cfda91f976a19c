package dev.oriel.cli.bench;

import static dev.oriel.cli.bench.Fixture.pattern;
import static java.lang.Double.doubleToRawLongBits;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.MemorySegment;

/** What a scenario must leave in the memory that it writes to. Everything else there stays zero. */
enum Outcome {
  /** The target's first word holds the number of steps. */
  LAST_STEP,
  /** So does every eighth word, for a burst. */
  LAST_STEP_IN_COLUMN,
  /** So do its first two words: the data and the counter. */
  SIGNALLED,
  PATTERN_IN_COLUMN,
  PATTERN_AT_TARGET,
  PATTERN_AT_ORIGIN,
  /** The target holds the pattern, times the number of steps. */
  PATTERN_SUMMED,
  /** Nothing: the origin compared each value as it came. */
  FETCHED;

  private static final long STRIDE_WORDS = Fixture.STRIDE_BYTES / Long.BYTES;

  boolean isSource(Fixture f) {
    return f.isOrigin != (this == PATTERN_AT_ORIGIN || this == FETCHED);
  }

  /** Checks this rank's memory by plain loads, which share no code with what was measured. */
  void check(Fixture f, String scenario) {
    if (f.wrongBits != 0) {
      throw new IllegalStateException(scenario + " fetched a wrong value");
    }
    if (isSource(f)) {
      return;
    }
    f.window.sync();
    MemorySegment memory = f.memory();
    for (long word = 0; word < Fixture.WORDS; word++) {
      long found = memory.getAtIndex(JAVA_LONG, word);
      long expected = expected(word, f.steps);
      if (found != expected) {
        throw new IllegalStateException(
            "%s left %#x in word %d, not %#x".formatted(scenario, found, word, expected));
      }
    }
  }

  private long expected(long word, long steps) {
    long row = word / STRIDE_WORDS;
    boolean inColumn = word % STRIDE_WORDS == 0 && row < Fixture.BURST;
    return switch (this) {
      case LAST_STEP -> word == 0 ? steps : 0;
      case SIGNALLED -> word < 2 ? steps : 0;
      case LAST_STEP_IN_COLUMN -> inColumn ? steps : 0;
      case PATTERN_IN_COLUMN -> inColumn ? doubleToRawLongBits(pattern(row)) : 0;
      case PATTERN_AT_TARGET, PATTERN_AT_ORIGIN -> doubleToRawLongBits(pattern(word));
      case PATTERN_SUMMED -> doubleToRawLongBits(pattern(word) * (double) steps);
      case FETCHED -> 0;
    };
  }
}
