package dev.oriel.cli.status;

import dev.oriel.cli.status.Survey.Answer;
import dev.oriel.cli.status.WaitGraph.Step;
import dev.oriel.wire.Control.Failed;
import dev.oriel.wire.Snapshot;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * All that the command shows of a job.
 *
 * @param deadlock whether the cycles are among ranks that issue no operations
 */
record View(
    String job,
    int size,
    List<Rank> ranks,
    Map<WindowId, Window> windows,
    List<Lock> locks,
    List<List<Step>> cycles,
    boolean deadlock) {

  /** A rank, with a problem if it has no snapshot, and with rates if it has answered twice. */
  record Rank(
      int rank,
      String state,
      String problem,
      InetSocketAddress address,
      @Nullable Snapshot snapshot,
      @Nullable Rates rates) {}

  /** For each second. */
  record Rates(double operations, double bytes) {}

  /** A window, with the parts of the ranks that have answered. */
  record Window(WindowId id, int members, SortedMap<Integer, Snapshot.Part> parts) {
    long bytes() {
      return parts.values().stream().mapToLong(Snapshot.Part::bytes).sum();
    }

    List<String> names() {
      return parts.values().stream()
          .map(Snapshot.Part::name)
          .filter(name -> !name.isEmpty())
          .distinct()
          .toList();
    }

    /** Returns the name that a rank has given it, or else any rank's, or else an empty one. */
    String nameAt(int rank) {
      Snapshot.Part own = parts.get(rank);
      return own == null || own.name().isEmpty()
          ? names().stream().findFirst().orElse("")
          : own.name();
    }
  }

  /** A part's lock that is held or asked for. */
  record Lock(
      WindowId window,
      int owner,
      List<Snapshot.Lock> holders,
      List<Snapshot.Lock> waiters,
      long nowNanos) {
    double waitedSeconds(Snapshot.Lock waiter) {
      return (nowNanos - waiter.sinceNanos()) / 1e9;
    }
  }

  static View of(Survey before, Survey now) {
    List<Snapshot> snapshots = now.snapshots();
    List<Rank> ranks = ranks(before, now);
    Set<Integer> moving =
        ranks.stream()
            .filter(rank -> rank.rates != null && rank.rates.operations > 0)
            .map(Rank::rank)
            .collect(Collectors.toSet());
    var graph = new WaitGraph(before.snapshots(), snapshots);
    List<List<Step>> deadlocks = graph.cycles(rank -> !moving.contains(rank));
    return new View(
        snapshots.isEmpty() ? "" : snapshots.getFirst().job(),
        snapshots.isEmpty() ? ranks.size() : snapshots.getFirst().size(),
        ranks,
        windows(snapshots),
        locks(snapshots),
        deadlocks.isEmpty() ? graph.cycles(_ -> true) : deadlocks,
        !deadlocks.isEmpty());
  }

  String nameOf(WindowId id, int owner) {
    Window window = windows.get(id);
    return window == null ? "" : window.nameAt(owner);
  }

  private static List<Rank> ranks(Survey before, Survey now) {
    var earlier = new HashMap<Integer, Snapshot>();
    before.snapshots().forEach(snapshot -> earlier.put(snapshot.rank(), snapshot));
    var absences = new HashMap<Integer, Failed>();
    for (Snapshot witness : now.snapshots()) {
      witness.absences().forEach(absence -> absences.putIfAbsent(absence.rank(), absence));
    }
    var stopped = new HashMap<Integer, Failed>();
    now.snapshots()
        .forEach(
            witness -> witness.stopped().forEach(each -> stopped.putIfAbsent(each.rank(), each)));
    return now.answers().stream()
        .map(
            answer ->
                rank(
                    answer,
                    earlier.get(answer.rank()),
                    absences.get(answer.rank()),
                    stopped.get(answer.rank())))
        .toList();
  }

  private static Rank rank(
      Answer answer, @Nullable Snapshot earlier, @Nullable Failed absence, @Nullable Failed stop) {
    Snapshot snapshot = answer.snapshot();
    String state = answer.timedOut() ? "silent" : "unreachable";
    String problem = answer.problem();
    if (snapshot != null) {
      state = snapshot.phase().name().toLowerCase(Locale.ROOT);
    } else if (stop != null) {
      state = "stopped";
      problem = stop.reason() + "; it keeps its locks until its process is ended or continued";
    } else if (absence != null) {
      state = absence.hadLeft() ? "left" : "failed";
      problem = absence.reason();
    }
    Rates rates = snapshot == null || earlier == null ? null : rates(earlier, snapshot);
    return new Rank(answer.rank(), state, problem, answer.address(), snapshot, rates);
  }

  private static Rates rates(Snapshot earlier, Snapshot later) {
    double seconds = Math.max(1, later.clockNanos() - earlier.clockNanos()) / 1e9;
    // Threads that lose a count can even set the total back.
    return new Rates(
        Math.max(0, later.operations() - earlier.operations()) / seconds,
        Math.max(0, later.bytes() - earlier.bytes()) / seconds);
  }

  private static Map<WindowId, Window> windows(List<Snapshot> snapshots) {
    var windows = new LinkedHashMap<WindowId, Window>();
    for (Snapshot snapshot : snapshots) {
      for (Snapshot.Part part : snapshot.parts()) {
        windows
            .computeIfAbsent(
                WindowId.of(part), id -> new Window(id, part.members(), new TreeMap<>()))
            .parts
            .put(snapshot.rank(), part);
      }
    }
    return windows;
  }

  private static List<Lock> locks(List<Snapshot> snapshots) {
    var locks = new ArrayList<Lock>();
    for (Snapshot owner : snapshots) {
      for (Snapshot.Part part : owner.parts()) {
        if (!part.holders().isEmpty() || !part.waiters().isEmpty()) {
          List<Snapshot.Lock> holders =
              part.holders().stream().sorted(Comparator.comparingInt(Snapshot.Lock::rank)).toList();
          locks.add(
              new Lock(
                  WindowId.of(part), owner.rank(), holders, part.waiters(), owner.clockNanos()));
        }
      }
    }
    return locks;
  }

  /** Names whoever has asked for a lock. */
  static String asker(Snapshot.Lock request) {
    return request.client() != 0
        ? "client " + request.client()
        : (request.byHandle() ? "a handle of rank " : "rank ") + request.rank();
  }

  static String mode(Snapshot.Lock request) {
    return request.exclusive() ? "exclusive" : "shared";
  }

  static String transport(Snapshot.Link link) {
    return link.transport().toLowerCase(Locale.ROOT);
  }
}
