package dev.oriel.cli.status;

import static java.util.Objects.requireNonNull;

import dev.oriel.wire.Snapshot;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.IntPredicate;

/**
 * The queued lock requests of a job, and what each is behind.
 *
 * <p>Ranks answer at different instants, so one survey can show a cycle that never existed. But
 * what two surveys in a row both show was all true at once, between them.
 */
final class WaitGraph {
  /** One request, in the queue of the part that rank {@code owner} has in a window. */
  record Wait(WindowId window, int owner, int rank, long sinceNanos) {}

  /** A request's obstacle: a rank that holds the lock, or else one that is ahead in the queue. */
  record Step(Wait waiter, int blocker, boolean held) {}

  private final Map<Wait, List<Step>> steps = new LinkedHashMap<>();
  private final Map<Integer, List<Wait>> byRank = new HashMap<>();

  /** Keeps what both surveys show. */
  WaitGraph(List<Snapshot> before, List<Snapshot> now) {
    Map<Wait, List<Step>> earlier = stepsIn(before);
    stepsIn(now)
        .forEach(
            (wait, current) -> {
              List<Step> old = earlier.get(wait);
              if (old != null) {
                current.retainAll(new HashSet<>(old));
                steps.put(wait, current);
                byRank.computeIfAbsent(wait.rank, _ -> new ArrayList<>()).add(wait);
              }
            });
  }

  private static Map<Wait, List<Step>> stepsIn(List<Snapshot> snapshots) {
    var steps = new LinkedHashMap<Wait, List<Step>>();
    for (Snapshot owner : snapshots) {
      for (Snapshot.Part part : owner.parts()) {
        for (int place = 0; place < part.waiters().size(); place++) {
          Snapshot.Lock request = part.waiters().get(place);
          if (request.byHandle()) {
            // It says nothing of whether its rank can go on.
            continue;
          }
          var wait =
              new Wait(WindowId.of(part), owner.rank(), request.rank(), request.sinceNanos());
          var own = new ArrayList<Step>();
          addConflicts(own, wait, request, part.holders(), true);
          addConflicts(own, wait, request, part.waiters().subList(0, place), false);
          steps.put(wait, own);
        }
      }
    }
    return steps;
  }

  private static void addConflicts(
      List<Step> into, Wait wait, Snapshot.Lock request, List<Snapshot.Lock> others, boolean held) {
    for (Snapshot.Lock other : others) {
      if (!other.byHandle()
          && other.rank() != wait.rank
          && (request.exclusive() || other.exclusive())) {
        into.add(new Step(wait, other.rank(), held));
      }
    }
  }

  /** Returns cycles that have no request in common, through the ranks that are accepted. */
  List<List<Step>> cycles(IntPredicate ranks) {
    var cycles = new ArrayList<List<Step>>();
    Set<Wait> seen = new HashSet<>();
    for (Wait start : steps.keySet()) {
      if (ranks.test(start.rank) && seen.add(start)) {
        search(start, ranks, seen, cycles);
      }
    }
    return cycles;
  }

  private record Edge(Step step, Wait to) {}

  private record Stop(Wait request, Iterator<Edge> edges) {}

  /** Depth first, with its own stack, because a chain can be as long as the job is large. */
  private void search(Wait start, IntPredicate ranks, Set<Wait> seen, List<List<Step>> cycles) {
    var path = new ArrayList<>(List.of(new Stop(start, edges(start))));
    // For each request on the path, the step by which the search has left it.
    var taken = new HashMap<Wait, Step>();
    while (!path.isEmpty()) {
      Stop last = path.getLast();
      if (!last.edges.hasNext()) {
        taken.remove(path.removeLast().request);
        continue;
      }
      Edge edge = last.edges.next();
      taken.put(last.request, edge.step);
      if (taken.containsKey(edge.to)) {
        var cycle = new ArrayList<Step>();
        while (taken.containsKey(edge.to)) {
          cycle.add(requireNonNull(taken.remove(path.removeLast().request)));
        }
        cycles.add(cycle.reversed());
      } else if (ranks.test(edge.to.rank) && seen.add(edge.to)) {
        path.add(new Stop(edge.to, edges(edge.to)));
      }
    }
  }

  /**
   * A holder is held up by any request of its rank, and a place in a queue by that request only.
   */
  private Iterator<Edge> edges(Wait from) {
    var edges = new ArrayList<Edge>();
    for (Step step : steps.getOrDefault(from, List.of())) {
      for (Wait to : byRank.getOrDefault(step.blocker, List.of())) {
        if (step.held || (to.window.equals(from.window) && to.owner == from.owner)) {
          edges.add(new Edge(step, to));
        }
      }
    }
    return edges.iterator();
  }
}
