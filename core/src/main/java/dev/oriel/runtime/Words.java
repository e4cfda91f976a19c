package dev.oriel.runtime;

import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;
import static java.util.Objects.requireNonNull;

import dev.oriel.Op;
import dev.oriel.layout.Element;
import dev.oriel.memory.AccumulateLocks;
import dev.oriel.origin.Access;
import dev.oriel.origin.Accesses;
import java.lang.foreign.MemorySegment;

/**
 * The short way for the commonest operations on one 64-bit word of a mapped part, which take only
 * nanoseconds. Two comparisons show that every check would pass. All else, every error included,
 * goes the long way through {@link Operations}.
 */
final class Words {
  private final Accesses accesses;
  private final Tally tally;
  private final Operations operations;

  Words(WindowState window, Operations operations) {
    this.accesses = window.accesses;
    this.tally = window.engine.tally;
    this.operations = operations;
  }

  void put(int rank, long displacement, Element element, long bits) {
    Access access = accesses.existing(rank);
    if (access == null || !access.admitsWord(displacement)) {
      operations.putScalar(rank, displacement, element, bits);
      return;
    }
    access.data().set(JAVA_LONG_UNALIGNED, displacement * access.unit(), bits);
    tally.addWord();
  }

  long get(int rank, long displacement, Element element) {
    Access access = accesses.existing(rank);
    if (access == null || !access.admitsWord(displacement)) {
      return operations.getScalar(rank, displacement, element);
    }
    tally.addWord();
    return access.data().get(JAVA_LONG_UNALIGNED, displacement * access.unit());
  }

  long update(int rank, long displacement, Op op, long operand, boolean fetches) {
    Access access = accesses.existing(rank);
    if (op == Op.SUM && access != null && access.admitsWord(displacement)) {
      long offset = displacement * access.unit();
      MemorySegment data = access.data();
      AccumulateLocks stripes = requireNonNull(access.part()).stripes();
      int stripe = AccumulateLocks.stripeAt(offset);
      if (stripes.tryLock(stripe)) {
        try {
          long old = data.get(JAVA_LONG_UNALIGNED, offset);
          data.set(JAVA_LONG_UNALIGNED, offset, old + operand);
          tally.addWord();
          return old;
        } finally {
          stripes.unlock(stripe);
        }
      }
    }
    return operations.updateScalar(rank, displacement, Element.LONG, op, operand, fetches);
  }
}
