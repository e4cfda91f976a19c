package dev.oriel.cli.status;

import dev.oriel.cli.status.Survey.Answer;
import dev.oriel.cli.status.WaitGraph.Step;
import dev.oriel.proto.Snapshot;
import dev.oriel.proto.Snapshot.Absence;
import dev.oriel.proto.Snapshot.Claim;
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
      return parts.values().stream().mapToLong(Snapshot.Part::getBytes).sum();
    }

    List<String> names() {
      return parts.values().stream()
          .map(Snapshot.Part::getName)
          .filter(name -> !name.isEmpty())
          .distinct()
          .toList();
    }

    /** Returns the name that a rank has given it, or else any rank's, or else an empty one. */
    String nameAt(int rank) {
      String own = parts.getOrDefault(rank, Snapshot.Part.getDefaultInstance()).getName();
      return own.isEmpty() ? names().stream().findFirst().orElse("") : own;
    }
  }

  /** A part's lock that is held or asked for. */
  record Lock(WindowId window, int owner, List<Claim> holders, List<Claim> waiters, long nowNanos) {
    double waitedSeconds(Claim waiter) {
      return (nowNanos - waiter.getSinceNanos()) / 1e9;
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
        snapshots.isEmpty() ? "" : snapshots.getFirst().getJob(),
        snapshots.isEmpty() ? ranks.size() : snapshots.getFirst().getSize(),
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
    before.snapshots().forEach(snapshot -> earlier.put(snapshot.getRank(), snapshot));
    var absences = new HashMap<Integer, Absence>();
    for (Snapshot witness : now.snapshots()) {
      witness
          .getAbsencesList()
          .forEach(absence -> absences.putIfAbsent(absence.getRank(), absence));
    }
    return now.answers().stream()
        .map(answer -> rank(answer, earlier.get(answer.rank()), absences.get(answer.rank())))
        .toList();
  }

  private static Rank rank(Answer answer, @Nullable Snapshot earlier, @Nullable Absence absence) {
    Snapshot snapshot = answer.snapshot();
    String state = answer.timedOut() ? "silent" : "unreachable";
    String problem = answer.problem();
    if (snapshot != null) {
      state = snapshot.getPhase().name().toLowerCase(Locale.ROOT);
    } else if (absence != null) {
      state = absence.getHadLeft() ? "left" : "failed";
      problem = absence.getReason();
    }
    Rates rates = snapshot == null || earlier == null ? null : rates(earlier, snapshot);
    return new Rank(answer.rank(), state, problem, answer.address(), snapshot, rates);
  }

  private static Rates rates(Snapshot earlier, Snapshot later) {
    double seconds = Math.max(1, later.getClockNanos() - earlier.getClockNanos()) / 1e9;
    // Threads that lose a count can even set the total back.
    return new Rates(
        Math.max(0, later.getOperations() - earlier.getOperations()) / seconds,
        Math.max(0, later.getBytes() - earlier.getBytes()) / seconds);
  }

  private static Map<WindowId, Window> windows(List<Snapshot> snapshots) {
    var windows = new LinkedHashMap<WindowId, Window>();
    for (Snapshot snapshot : snapshots) {
      for (Snapshot.Part part : snapshot.getPartsList()) {
        windows
            .computeIfAbsent(
                WindowId.of(part), id -> new Window(id, part.getMembers(), new TreeMap<>()))
            .parts
            .put(snapshot.getRank(), part);
      }
    }
    return windows;
  }

  private static List<Lock> locks(List<Snapshot> snapshots) {
    var locks = new ArrayList<Lock>();
    for (Snapshot owner : snapshots) {
      for (Snapshot.Part part : owner.getPartsList()) {
        if (part.getHoldersCount() + part.getWaitersCount() > 0) {
          List<Claim> holders =
              part.getHoldersList().stream()
                  .sorted(Comparator.comparingInt(Claim::getRank))
                  .toList();
          locks.add(
              new Lock(
                  WindowId.of(part),
                  owner.getRank(),
                  holders,
                  part.getWaitersList(),
                  owner.getClockNanos()));
        }
      }
    }
    return locks;
  }

  static String mode(Claim claim) {
    return claim.getExclusive() ? "exclusive" : "shared";
  }

  static String transport(Snapshot.Link link) {
    return link.getTransport().toLowerCase(Locale.ROOT);
  }
}
