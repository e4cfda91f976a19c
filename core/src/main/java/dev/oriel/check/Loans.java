package dev.oriel.check;

import dev.oriel.ErrorClass;
import dev.oriel.RmaException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.SequencedSet;
import java.util.Set;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;

/**
 * The buffers that one window's operations own, which go back to the program no sooner than the
 * rules promise.
 *
 * <p>A request ends its loans under the engine lock, so nothing here takes that inside the monitor.
 */
public final class Loans {
  /** As a rank: all of them. */
  public static final int ALL = Integer.MIN_VALUE;

  /** How many of the latest loans a new one is compared with. */
  private static final int COMPARED = 256;

  private final boolean findsClashes;
  private final Map<Integer, Set<Loan>> byTarget = new HashMap<>();
  private final SequencedSet<Loan> open = new LinkedHashSet<>();

  /** Those of the open ones for which no data is still to arrive. */
  private final Set<Loan> ready = new LinkedHashSet<>();

  public Loans(boolean findsClashes) {
    this.findsClashes = findsClashes;
  }

  /** Throws if an operation would use a buffer that an earlier one may write, or the reverse. */
  public synchronized void checkFree(List<Loan> wanted) {
    int left = findsClashes ? COMPARED : 0;
    for (var earlier = open.reversed().iterator(); left > 0 && earlier.hasNext(); left--) {
      Loan other = earlier.next();
      for (Loan loan : wanted) {
        if (loan.clashesWith(other)) {
          throw new RmaException(
              ErrorClass.RMA_CONFLICT, loan + " overlaps " + other + ", which is not complete");
        }
      }
    }
  }

  /** Enters an operation's loans. On a mapped part its result has arrived already. */
  public synchronized void add(int target, List<Loan> loans, boolean mapped) {
    for (Loan loan : loans) {
      byTarget.computeIfAbsent(target, _ -> new LinkedHashSet<>()).add(loan);
      open.add(loan);
      if (mapped) {
        ready.add(loan);
      }
    }
  }

  /** Ends the loans of a request that is over, and throws if one was misused. */
  public synchronized void end(int target, List<Loan> loans) {
    var batch = new Batch(Map.of(target, loans));
    batch.end();
    batch.throwMisuse();
  }

  /** Begins a call that completes the operations on a rank, or on {@link #ALL}. */
  public synchronized Batch completing(int target) {
    var covered = new HashMap<Integer, List<Loan>>();
    for (int rank : target == ALL ? byTarget.keySet() : Set.of(target)) {
      covered.put(rank, new ArrayList<>(byTarget.getOrDefault(rank, Set.of())));
    }
    return new Batch(covered);
  }

  /**
   * The loans that one call ends. They are examined, and filled if they can be, before the call:
   * once that has let other ranks go on, those may rightly use a buffer that lies in the window.
   */
  public final class Batch {
    private final Map<Integer, List<Loan>> covered;
    private @Nullable RmaException misuse;

    private Batch(Map<Integer, List<Loan>> covered) {
      this.covered = covered;
      for (List<Loan> loans : covered.values()) {
        for (Loan loan : loans) {
          misuse = misuse == null && open.contains(loan) ? loan.misuse() : misuse;
        }
      }
      covered.forEach(
          (target, loans) -> loans.stream().filter(ready::contains).forEach(l -> end(target, l)));
    }

    /** Ends them ahead of the call, after a wait for each target that owes a result. */
    public void endEarly(IntConsumer awaitResults) {
      covered.forEach(
          (target, loans) -> {
            if (loans.stream().anyMatch(Loan::isResult)) {
              awaitResults.accept(target);
            }
          });
      end();
    }

    /** Another thread's call may have ended some, and the program have used them again since. */
    public void end() {
      synchronized (Loans.this) {
        covered.forEach((target, loans) -> loans.forEach(loan -> end(target, loan)));
      }
    }

    private void end(int target, Loan loan) {
      if (open.remove(loan)) {
        ready.remove(loan);
        byTarget.computeIfPresent(
            target, (_, loans) -> loans.remove(loan) && loans.isEmpty() ? null : loans);
        loan.fill();
      }
    }

    public void throwMisuse() {
      if (misuse != null) {
        throw misuse;
      }
    }
  }
}
