package dev.oriel.global.map;

import dev.oriel.ErrorClass;
import dev.oriel.RmaException;
import dev.oriel.Transaction;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Takes tasks through their rounds. The blocks for one owner share a transaction, and a full one
 * leaves at once, so that the owner works while the next is written.
 */
final class MapBatch {
  /** With each block's search and short chain, this stays below {@link Transaction#MAX_RECORDS}. */
  private static final int MAX_BLOCKS = 256;

  private static final int MAX_UNDER_WAY = 16;
  private static final int MAX_RECLAIMS = 32;

  private static final class Gathering {
    final Transaction steps;
    List<MapTask> tasks = new ArrayList<>();

    Gathering(Transaction steps) {
      this.steps = steps;
    }
  }

  private record Sent(List<MapTask> tasks, Transaction.Outcome outcome) {}

  /** The tasks that found no room. */
  final List<MapTask> refused = new ArrayList<>(0);

  /** The tasks that found the table gone. */
  final List<MapTask> moved = new ArrayList<>(0);

  private final MapTable table;
  private final ArrayDeque<Sent> underWay = new ArrayDeque<>(1);
  private final List<MapTask> crowded = new ArrayList<>(0);
  private List<MapTask> again = new ArrayList<>(0);
  private @Nullable RuntimeException failure;
  private @Nullable RmaException move;

  MapBatch(MapTable table) {
    this.table = table;
  }

  void run(List<? extends MapTask> tasks) {
    finish(tasks);
    for (int tries = 0; tries < MAX_RECLAIMS && !crowded.isEmpty(); tries++) {
      List<MapTask> waiting = List.copyOf(crowded);
      crowded.clear();
      waiting.stream().mapToInt(MapTask::owner).distinct().forEach(this::reclaim);
      finish(waiting);
    }
    refused.addAll(crowded);
  }

  /** Returns why a task has failed for good, if one has. The others have gone on. */
  @Nullable RuntimeException failure() {
    return failure;
  }

  /** Returns what the tasks that have {@link #moved} were told. */
  @Nullable RmaException move() {
    return move;
  }

  private void reclaim(int owner) {
    try {
      LooseSpills.reclaim(table, owner);
    } catch (RmaException _) {
      // The tasks will meet the same failure.
    }
  }

  private void finish(List<? extends MapTask> tasks) {
    for (List<? extends MapTask> round = tasks; !round.isEmpty(); ) {
      if (round.size() == 1) {
        send(stepsOf(round.getFirst()), List.of(round.getFirst()));
      } else {
        sendAll(round);
      }
      while (!underWay.isEmpty()) {
        read(underWay.removeFirst());
      }
      round = again;
      again = new ArrayList<>(0);
    }
  }

  private Transaction stepsOf(MapTask task) {
    Transaction steps = table.begin();
    task.write(table.layout(), steps.block());
    return steps;
  }

  private void sendAll(List<? extends MapTask> tasks) {
    MapLayout layout = table.layout();
    var byOwner = new @Nullable Gathering[layout.parts()];
    for (MapTask task : tasks) {
      Gathering next = byOwner[task.owner()];
      if (next == null) {
        next = new Gathering(table.begin());
        byOwner[task.owner()] = next;
      } else if (next.tasks.size() == MAX_BLOCKS || next.steps.room() < task.longs(layout)) {
        send(next.steps, next.tasks);
        MapTable.begin(next.steps);
        next.tasks = new ArrayList<>(MAX_BLOCKS);
      }
      task.write(layout, next.steps.block());
      next.tasks.add(task);
    }
    for (Gathering last : byOwner) {
      if (last != null) {
        send(last.steps, last.tasks);
      }
    }
  }

  private void send(Transaction steps, List<MapTask> tasks) {
    try {
      underWay.addLast(new Sent(tasks, table.window().submit(tasks.getFirst().owner(), steps)));
    } catch (RmaException e) {
      fail(tasks, e);
    }
    if (underWay.size() > Math.max(MAX_UNDER_WAY, table.layout().parts())) {
      read(underWay.removeFirst());
    }
  }

  private void read(Sent sent) {
    try {
      MapTable.checkOpen(sent.outcome);
    } catch (RmaException e) {
      fail(sent.tasks, e);
      return;
    }
    for (MapTask task : sent.tasks) {
      try {
        sent.outcome.nextBlock();
        MapTask.Progress progress = task.read(table, sent.outcome);
        while (progress == MapTask.Progress.AGAIN && task.holdsRoom()) {
          progress = task.read(table, table.transact(task.owner(), stepsOf(task)));
        }
        switch (progress) {
          case DONE -> {}
          case AGAIN -> again.add(task);
          case CROWDED -> crowded.add(task);
          case FULL -> refused.add(task);
        }
      } catch (RmaException e) {
        fail(List.of(task), e);
      }
    }
  }

  /** An owner answers all that it has applied before it says that its window is gone. */
  private void fail(List<MapTask> tasks, RmaException e) {
    if (e.errorClass() == ErrorClass.WIN) {
      moved.addAll(tasks);
      move = e;
    } else if (failure == null) {
      failure = e;
    }
  }
}
