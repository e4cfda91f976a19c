package dev.oriel.it.global;

import java.util.ArrayDeque;
import java.util.BitSet;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;

/**
 * Searches for an order of a history's calls that keeps to real time and that a sequential object
 * would have answered alike. This is Wing and Gong's search, with Lowe's memory of what was tried.
 */
final class Linearizability {
  /** The end of a call whose caller died. It took effect at some time after its start, or never. */
  static final long UNFINISHED = Long.MAX_VALUE;

  /** One call: when it began and ended, what it asked, and what it returned if it ended. */
  record Call(long start, long end, int kind, long key, long first, long second, long result) {}

  record Outcome<S>(S state, long result) {}

  /** The sequential object. Its states are values. */
  interface Model<S> {
    Outcome<S> apply(S state, Call call);
  }

  private record Position<S>(BitSet done, S state) {}

  private Linearizability() {}

  static <S> boolean holds(List<Call> history, S initial, Model<S> model) {
    List<Call> calls = history.stream().sorted(Comparator.comparingLong(Call::start)).toList();
    var seen = new HashSet<Position<S>>();
    var open = new ArrayDeque<>(List.of(new Position<>(new BitSet(), initial)));
    while (!open.isEmpty()) {
      Position<S> position = open.pop();
      // A call may come next if none of the others had ended before it began.
      long firstEnd = UNFINISHED;
      for (int i = position.done.nextClearBit(0);
          i < calls.size() && calls.get(i).start <= firstEnd;
          i = position.done.nextClearBit(i + 1)) {
        Call call = calls.get(i);
        firstEnd = Math.min(firstEnd, call.end);
        Outcome<S> outcome = model.apply(position.state, call);
        if (call.end == UNFINISHED || outcome.result == call.result) {
          var done = (BitSet) position.done.clone();
          done.set(i);
          var next = new Position<>(done, outcome.state);
          if (seen.add(next)) {
            open.push(next);
          }
        }
      }
      if (firstEnd == UNFINISHED) {
        return true;
      }
    }
    return false;
  }
}
