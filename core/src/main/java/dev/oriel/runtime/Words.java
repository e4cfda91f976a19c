package dev.oriel.runtime;

import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;
import static java.util.Objects.requireNonNull;

import dev.oriel.Op;
import dev.oriel.layout.Element;
import dev.oriel.memory.AccumulateLocks;
import dev.oriel.origin.Access;
import dev.oriel.origin.Accesses;
import dev.oriel.origin.Pipeline;
import dev.oriel.wire.Frame;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/**
 * The short way for the commonest operations on one 64-bit word, which take only nanoseconds. Two
 * comparisons show that every check would pass. All else, every error included, goes the long way
 * through {@link Operations}.
 */
final class Words {
  private final Accesses accesses;
  private final EngineLock lock;

  private final OperationCounters counters;
  private final Operations operations;

  Words(WindowState window, Operations operations) {
    this.accesses = window.accesses;
    this.lock = window.engine.lock;

    this.counters = window.engine.counters;
    this.operations = operations;
  }

  void put(int rank, long displacement, Element element, long bits) {
    Access access = accesses.existing(rank);
    if (access != null && access.admitsWord(displacement)) {
      access.data().set(JAVA_LONG_UNALIGNED, displacement * access.unit(), bits);
      counters.addWord();
    } else if (!joinsSeries(access, displacement, Frame.PUT_SERIES, Op.REPLACE, element, bits)) {
      operations.putScalar(rank, displacement, element, bits);
    }
  }

  long get(int rank, long displacement, Element element) {
    Access access = accesses.existing(rank);
    if (access == null || !access.admitsWord(displacement)) {
      return operations.getScalar(rank, displacement, element);
    }
    counters.addWord();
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
          counters.addWord();
          return old;
        } finally {
          stripes.unlock(stripe);
        }
      }
    }
    if (!fetches
        && op == Op.SUM
        && joinsSeries(access, displacement, Frame.ACCUMULATE_SERIES, op, Element.LONG, operand)) {
      return 0;
    }
    return operations.updateScalar(rank, displacement, Element.LONG, op, operand, fetches);
  }

  private boolean joinsSeries(
      @Nullable Access access, long displacement, int kind, Op op, Element element, long bits) {
    if (access == null || !access.admitsRemoteWord(displacement)) {
      return false;
    }
    Pipeline pipeline = access.pipeline();
    long head = pipeline.seriesHead(kind, op, element);
    long offset = displacement * access.unit();
    boolean joined = pipeline.mayHaveSeries() && extend(access, head, offset, bits);

    if (joined) {
      counters.addWord();
    }
    return joined;
  }

  /**
   * The series' first entry has told the agent that a batch waits, so this only takes and drops the
   * bare lock. If it fails, the long way follows, which tells the agent of what it has collected.
   */
  private boolean extend(Access access, long head, long offset, long bits) {
    lock.lock();
    try {
      return access.isOpen() && access.pipeline().extendSeries(head, offset, bits);

    } finally {
      lock.unlock();
    }
  }
}
