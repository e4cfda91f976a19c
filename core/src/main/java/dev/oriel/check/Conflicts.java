package dev.oriel.check;

import dev.oriel.ErrorClass;
import dev.oriel.RmaException;
import dev.oriel.Window;
import dev.oriel.check.Entry.Awaited;
import dev.oriel.check.Entry.Completed;
import dev.oriel.check.Entry.Issued;
import dev.oriel.check.Entry.Mode;
import dev.oriel.check.Ledger.Mark;
import dev.oriel.layout.Layout;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Finds the operations on one window that conflict (A5): those on the same byte that nothing
 * orders, unless both read or both are atomic.
 *
 * <p>An operation enters its target's {@link Ledger} before it is issued, and its completion does
 * before any other rank can hear of that. So of two that conflict, the later finds the earlier.
 */
public final class Conflicts {
  /** The size of each rank's part of the window that holds the ledgers. */
  public static final long PART_BYTES = Ledger.PART_BYTES;

  /** How many of a datatype's evenly spaced pieces are looked at. */
  private static final int MAX_PIECES = Ledger.CAPACITY / 4;

  private final Checker checker;
  private final Window books;
  private final int self;
  private final int size;
  private final boolean oneClock;
  private final IntPredicate hasFailed;

  // Guarded by the checker's lock.
  private final Map<Integer, Ledger> ledgers = new HashMap<>();
  private final Set<Integer> exclusive = new HashSet<>();
  private Mode mode = Mode.SHARED;
  private long fences;

  /** What this rank knew when its fence or start returned. */
  private long openedNanos;

  public Conflicts(
      Checker checker, Window books, int self, boolean oneClock, IntPredicate hasFailed) {
    this.checker = checker;
    this.books = books;
    this.self = self;
    this.oneClock = oneClock;
    this.hasFailed = hasFailed;
    size = books.group().size();
  }

  private Ledger ledger(int rank) {
    return ledgers.computeIfAbsent(rank, _ -> new Ledger(books, rank));
  }

  /**
   * Enters an operation on the first {@code length} bytes of a layout, or throws its conflict.
   *
   * @param waits whether it is complete when its call returns
   * @return what to run once its result is in. That may run under the engine lock.
   */
  public Runnable issue(int rank, Use use, long offset, Layout layout, long length, boolean waits) {
    var pieces = new ArrayList<Footprint>();
    layout.walk(
        offset,
        0,
        length,
        (start, bytes, stride, count) -> {
          if (pieces.size() < MAX_PIECES) {
            pieces.add(Footprint.of(start, bytes, stride, count));
          }
        });
    var issue = new Issue(rank, use, pieces, waits);
    checker.locked(() -> ledger(rank).visit(issue::enter));
    if (issue.conflict != null) {
      throw new RmaException(ErrorClass.RMA_CONFLICT, issue.conflict);
    }
    return () -> {
      if (use.isIn(Use.WITH_RESULT)) {
        checker.learn();
        if (!waits) {
          Completed done = issue.completion();
          checker.later(() -> ledger(rank).visit(() -> ledger(rank).append(done)));
        }
      }
    };
  }

  private final class Issue {
    final int rank;
    final Use use;
    final List<Footprint> pieces;
    final boolean waits;
    final String site = Site.current().toString();
    long id = -1;
    @Nullable String conflict;

    Issue(int rank, Use use, List<Footprint> pieces, boolean waits) {
      this.rank = rank;
      this.use = use;
      this.pieces = pieces;
      this.waits = waits;
    }

    void enter() {
      Ledger ledger = ledger(rank);
      Mode own = exclusive.contains(rank) ? Mode.EXCLUSIVE : mode;
      long known = checker.knownNanos();
      for (Mark mark : ledger.marks()) {
        if (!use.goesWith(mark.issued.use()) && !precedes(mark, own, known)) {
          for (Footprint piece : pieces) {
            long common = piece.commonByte(mark.issued.bytes());
            if (common != Long.MAX_VALUE && !hasFailed.test(mark.issued.origin())) {
              conflict = describe(mark, common);
              return;
            }
          }
        }
      }
      id = ledger.nextId();
      pieces.forEach(piece -> ledger.append(new Issued(self, id, use, own, fences, piece, site)));
      if (waits) {
        ledger.append(completion());
      } else {
        ledger.openUses |= use.bit();
      }
    }

    /** An atomic call's result also proves that those before it have taken effect (A3). */
    Completed completion() {
      return use.isIn(Use.ATOMIC)
          ? new Completed(self, Use.ATOMIC, 0, id, checker.now())
          : new Completed(self, use.bit(), id, id, checker.now());
    }

    String describe(Mark mark, long common) {
      Issued other = mark.issued;
      return "rank %d's %s conflicts with rank %d's %s on byte %d of rank %d's part: %s"
          .formatted(
              self,
              site,
              other.origin(),
              other.site(),
              common,
              rank,
              mark.complete ? "nothing orders the two" : "that one is not complete");
    }
  }

  /** Returns whether an earlier entry may be ordered before what this rank issues now. */
  private boolean precedes(Mark mark, Mode own, long known) {
    Issued other = mark.issued;
    if (other.fences() != fences) {
      return true;
    } else if (other.origin() == self) {
      return mark.complete;
    } else if (own == Mode.EXCLUSIVE || other.mode() == Mode.EXCLUSIVE) {
      return true;
    }
    // The call that opens an epoch says nothing of the operations within it.
    boolean noNews = own != Mode.SHARED && own == other.mode() && known == openedNanos;
    return mark.complete && !noNews && (!oneClock || mark.completeNanos <= known);
  }

  /**
   * Enters that a call is about to complete some uses on a rank, or on {@link Loans#ALL}. Returns
   * whether that brings results.
   */
  public boolean completing(int target, int uses) {
    boolean[] results = {false};
    checker.locked(
        () -> {
          for (int rank : target == Loans.ALL ? Set.copyOf(ledgers.keySet()) : Set.of(target)) {
            Ledger ledger = ledgers.get(rank);
            if (ledger != null && (ledger.openUses & uses) != 0) {
              results[0] |= (ledger.openUses & Use.WITH_RESULT) != 0;
              var done = new Completed(self, uses, 0, Long.MAX_VALUE, checker.now());
              if (ledger.visit(() -> ledger.append(done))) {
                ledger.openUses &= ~uses;
              }
            }
          }
        });
    return results[0];
  }

  /** Follows the call that {@link #completing} preceded. */
  public void completed(boolean results) {
    if (results) {
      checker.learn();
    }
  }

  /** Follows a lock on a rank, or on {@link Loans#ALL}. */
  public void locked(int target, boolean exclusively) {
    checker.locked(
        () -> {
          mode = Mode.SHARED;
          if (exclusively) {
            exclusive.add(target);
          }
          if (exclusively || !oneClock) {
            checker.learn();
          } else {
            (target == Loans.ALL ? IntStream.range(0, size) : IntStream.of(target))
                .forEach(this::learnFromLastWriter);
          }
        });
  }

  /** A shared lock follows the exclusive ones before it, and no other shared one. */
  private void learnFromLastWriter(int rank) {
    Ledger ledger = ledger(rank);
    if (!ledger.visit(() -> checker.learn(ledger.releasedNanos()))) {
      checker.learn();
    }
  }

  /** Precedes an unlock of a rank, or of {@link Loans#ALL}, and follows {@link #completing}. */
  public void unlocking(int target) {
    checker.locked(
        () -> {
          for (int rank : target == Loans.ALL ? Set.copyOf(exclusive) : Set.of(target)) {
            if (exclusive.remove(rank)) {
              var _ = ledger(rank).visit(() -> ledger(rank).release(checker.now()));
            }
          }
        });
  }

  public void fenced() {
    checker.locked(
        () -> {
          fences++;
          open(Mode.FENCED);
        });
  }

  public void started() {
    checker.locked(() -> open(Mode.STARTED));
  }

  private void open(Mode opened) {
    mode = opened;
    checker.learn();
    openedNanos = checker.knownNanos();
  }

  /** Follows the end of this rank's exposure epoch. */
  public void awaited() {
    checker.learn();
    checker.locked(() -> ledger(self).visit(() -> ledger(self).append(new Awaited())));
  }
}
