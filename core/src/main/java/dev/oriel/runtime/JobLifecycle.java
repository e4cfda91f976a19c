package dev.oriel.runtime;

import dev.oriel.ErrorClass;
import dev.oriel.Group;
import dev.oriel.RmaException;
import dev.oriel.collective.ExitBarrier;
import dev.oriel.wire.Control;
import dev.oriel.wire.Control.Simple;
import dev.oriel.wire.Fault;
import dev.oriel.wire.Outbox;
import dev.oriel.wire.ProtocolViolation;
import dev.oriel.wire.Team;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The rank's windows, and what the coming and going of other ranks means for them. The caller holds
 * the engine lock.
 */
final class JobLifecycle {
  /** The context of messages about the job as a whole. */
  static final int JOB = 0;

  static final int WORLD = 1;
  static final int SELF = 2;

  private record Listener(int context, IntConsumer action) {}

  final Group everybody;

  private final Engine engine;
  private final int self;
  private final ExitBarrier exitBarrier;
  private final Map<Integer, WindowState> windows = new LinkedHashMap<>();
  private final List<Listener> listeners = new ArrayList<>();

  /** The calls of listeners for which no thread was to be had yet. */
  private final ArrayDeque<Runnable> unstarted = new ArrayDeque<>(0);

  private int lastContext = SELF;
  private boolean leaving;

  JobLifecycle(Engine engine) {
    this.engine = engine;
    this.self = engine.settings.rank();
    this.everybody = Group.of(IntStream.range(0, engine.settings.size()).toArray());
    this.exitBarrier =
        new ExitBarrier(engine.links, new Team(everybody, self, _ -> JOB), this::sayGoodbye);
  }

  int newContext() {
    if (lastContext == Integer.MAX_VALUE) {
      throw new Fault(
              ErrorClass.OTHER, "this rank has used up its ids for windows and communicators")
          .exception();
    }
    return ++lastContext;
  }

  @Nullable WindowState window(int context) {
    return windows.get(context);
  }

  List<WindowState> windows() {
    return List.copyOf(windows.values());
  }

  void add(WindowState window) {
    windows.put(window.context, window);
    for (int member = 0; member < window.team.size(); member++) {
      Fault failure = engine.membership.failure(window.team.worldRank(member));
      if (failure != null) {
        window.onFailed(member, failure);
      }
    }
  }

  void remove(WindowState window) {
    windows.remove(window.context);
  }

  /** Announces that this rank makes no more calls. */
  void leave() {
    leaving = true;
    listeners.clear();
    engine.messenger.shut();
    engine.links.linked().forEach(peer -> peer.outbox.send(JOB, Simple.LEAVING));
    exitBarrier.enter();
  }

  boolean isLeaving() {
    return leaving;
  }

  /** Returns whether every rank has left or failed. */
  boolean isOver() {
    return exitBarrier.isDone();
  }

  /** Spares the others from taking this rank's closing links for a failure. */
  private void sayGoodbye() {
    var goodbye = new Control.Departed(Control.Scope.EVERYBODY, 0, JOB);
    engine.links.linked().forEach(peer -> peer.outbox.send(JOB, goodbye));
  }

  void onLinked(Peer peer) {
    windows.values().forEach(window -> window.tellIfEnded(peer));
    if (leaving) {
      peer.outbox.send(JOB, Simple.LEAVING);
    }
    engine.membership.crashed().forEach(rank -> tellFailure(peer.outbox, rank));
    if (isOver()) {
      sayGoodbye();
    }
  }

  void onDeparted(int fromRank, int context, Control.Departed notice) {
    WindowState window = windows.get(context);
    if (context == JOB) {
      exitBarrier.onNotice(fromRank, notice);
    } else if (window != null) {
      window.exitBarrier.onNotice(window.team.memberOf(fromRank), notice);
    } else {
      ExitBarrier.answerLate(engine.links, fromRank, notice);
    }
  }

  /** Takes another rank's word that some rank has failed. */
  void onRumour(int fromRank, Control.Failed failed) {
    int rank = failed.rank();
    if (rank < 0 || rank >= everybody.size()) {
      throw new ProtocolViolation(
          "it reported the failure of rank " + rank + ", which does not exist");
    } else if (rank == self) {
      onExpelled(fromRank, failed.reason());
    } else if (engine.membership.failure(rank) == null
        && !(failed.hadLeft() && engine.links.isLinked(rank))) {
      // A rank that left in good order may have last words on its own link, which will end too.
      if (failed.hadLeft()) {
        engine.membership.onLeft(rank);
      }
      engine.links.suspect(rank, failed.reason());
    }
  }

  /** Cuts a rank off, and only then frees its locks and fails the calls that need it. */
  void onFailed(int rank, String reason) {
    if (rank == self) {
      recordFailure(self, reason);
      engine.stop(new Fault(ErrorClass.OTHER, "this rank cannot go on: " + reason));
      return;
    }
    Fault fault = engine.membership.onFailed(rank, reason);
    if (fault == null || engine.isStopped()) {
      return;
    }
    if (!isOver()) {
      // A rank that is cut off but alive, and has no room for this news, blames this one for the
      // closed link. So the others must hear first.
      engine.links.linked().forEach(peer -> tellFailureNow(peer.outbox, rank));
    }
    engine.links.close(rank);
    engine.messenger.onFailed(rank);
    if (isOver()) {
      return;
    }
    if (!engine.membership.hasLeft(rank)) {
      recordFailure(rank, reason);
    }
    closeRing();
    for (WindowState window : windows()) {
      window.team.group().rankOf(rank).ifPresent(member -> window.onFailed(member, fault));
    }
    exitBarrier.account(rank);
    engine.agent.runTimersSoon();
    if (!engine.membership.hasLeft(rank) && !leaving) {
      listeners.forEach(listener -> notify(listener.action, rank));
    }
  }

  /** Links to the nearest live rank on each side. The ring keeps all watched, and all informed. */
  void closeRing() {
    int size = everybody.size();
    for (int direction : new int[] {1, size - 1}) {
      int rank = (self + direction) % size;
      while (engine.membership.failure(rank) != null) {
        rank = (rank + direction) % size;
      }
      engine.links.peer(rank);
    }
  }

  /** Tells a listener the world rank of each crash, past and future. */
  void listen(int context, IntConsumer listener) {
    listeners.add(new Listener(context, listener));
    engine.membership.crashed().forEach(rank -> notify(listener, rank));
  }

  void dropListeners(int context) {
    listeners.removeIf(listener -> listener.context == context);
  }

  private void notify(IntConsumer listener, int rank) {
    unstarted.add(
        () -> engine.platform.start("oriel-failure-" + rank, () -> listener.accept(rank)));
    startListeners();
  }

  void startListeners() {
    try {
      for (; !unstarted.isEmpty(); unstarted.remove()) {
        unstarted.element().run();
      }
    } catch (RmaException _) {
      // The agent's timer tries again.
    }
  }

  /** Looks after failed ranks that share memory, and returns whether to do so again soon. */
  boolean checkLocalMembers() {
    boolean undecided = false;
    if (!engine.membership.crashed().isEmpty()) {
      for (WindowState window : windows()) {
        undecided |= window.checkLocalMembers();
      }
    }
    return undecided;
  }

  /** Sends the news of a failure, as far as the link takes it without a wait. */
  void tellFailureNow(Outbox outbox, int rank) {
    tellFailure(outbox, rank);
    while (outbox.write()) {
      // A link may take less than it has room for.
    }
  }

  private void tellFailure(Outbox outbox, int rank) {
    outbox.send(
        JOB,
        new Control.Failed(rank, engine.membership.reason(rank), engine.membership.hasLeft(rank)));
  }

  private void recordFailure(int rank, String reason) {
    if (!engine.isStopped() && Recordings.mayRun()) {
      RankFailureEvent.emit(self, rank, reason);
    }
  }

  void onExpelled(int byRank, String reason) {
    recordFailure(self, reason);
    engine.stop(
        new Fault(
            ErrorClass.PROC_FAILED,
            "this rank has been declared failed, as rank %d reports: %s"
                .formatted(byRank, reason)));
  }

  void onAbort(int byRank, int status) {
    String reason = "rank %d aborted the job with status %d".formatted(byRank, status);
    // The system keeps the low eight bits, which must not turn a failure into success.
    engine.platform.halt(status != 0 && (status & 0xFF) == 0 ? 1 : status, reason);
    engine.stop(new Fault(ErrorClass.PROC_FAILED, reason));
  }

  void onStopped(Fault fault) {
    windows.values().forEach(window -> window.stop(fault));
  }
}
