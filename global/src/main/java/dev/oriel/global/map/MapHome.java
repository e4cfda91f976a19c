package dev.oriel.global.map;

import dev.oriel.ErrorClass;
import dev.oriel.RmaException;
import java.util.AbstractList;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Gives this process's calls the map's present table, and keeps them out while that changes. */
public abstract sealed class MapHome permits RankHome, ClientHome {
  private final ReentrantReadWriteLock lock = new ReentrantReadWriteLock();
  private volatile MapTable table;
  private boolean closed;

  MapHome(MapTable table) {
    this.table = table;
  }

  /** Returns the table that has replaced one, or throws the cause if none has. */
  abstract MapTable successorOf(MapTable gone, RmaException cause);

  final MapTable table() {
    return table;
  }

  /** Growth changes only the number of cells. */
  final MapLayout layout() {
    return table.layout();
  }

  public final long capacity() {
    return table.capacity();
  }

  /** Prepares a call. It {@code answers} if its caller wants the old value. */
  public final MapCall call(
      MapCall.Kind kind, byte[] key, byte @Nullable [] operand, boolean answers) {
    MapLayout layout = layout();
    return new MapCall(layout, kind, key, layout.identify(key), operand, answers);
  }

  public final long size() {
    var counts = IntStream.range(0, layout().parts()).mapToObj(PartSize::new).toList();
    run(counts);
    return counts.stream().mapToLong(count -> count.entries).sum();
  }

  public final String describeFull(int owner) {
    MapLayout layout = layout();
    return "rank %d's %d cells of %d bytes have no room for an entry"
        .formatted(owner, layout.cells(), layout.cellLongs() * Long.BYTES);
  }

  /**
   * Runs calls to their end. Each is prepared only when its turn comes, so that the owners work on
   * the first meanwhile.
   */
  public final MapCall[] make(int count, IntFunction<MapCall> prepare) {
    var calls = new MapCall[count];
    var lazily =
        new AbstractList<MapTask>() {
          @Override
          public int size() {
            return count;
          }

          @Override
          public MapTask get(int index) {
            if (calls[index] == null) {
              calls[index] = prepare.apply(index);
            }
            return calls[index];
          }
        };
    run(lazily).forEach(call -> ((MapCall) call).refuse());
    return calls;
  }

  /** Runs tasks to their end, and returns those that found no room. */
  final List<MapTask> run(List<? extends MapTask> tasks) {
    var refused = new ArrayList<MapTask>(0);
    RuntimeException failure = null;
    List<? extends MapTask> left = tasks;
    do {
      MapTable used;
      MapBatch batch;
      lock.readLock().lock();
      try {
        used = openTable();
        batch = new MapBatch(used);
        batch.run(left);
      } finally {
        lock.readLock().unlock();
      }
      refused.addAll(batch.refused);
      failure = failure != null ? failure : batch.failure();
      left = batch.moved;
      RmaException move = batch.move();
      if (move != null) {
        follow(used, move);
        left.forEach(task -> task.restart(layout()));
      }
    } while (!left.isEmpty());
    if (failure != null) {
      throw failure;
    }
    return refused;
  }

  private void follow(MapTable gone, RmaException cause) {
    if (lock.getReadHoldCount() > 0) {
      throw cause;
    }
    exclusively(
        () -> {
          if (openTable().equals(gone)) {
            despiteInterrupts(() -> replace(successorOf(gone, cause)));
            gone.window().close();
          }
        });
  }

  /** Runs calls on a thread that no interrupt reaches, since not all can be taken up again. */
  static void despiteInterrupts(Runnable calls) {
    try {
      CompletableFuture.runAsync(calls, Thread.ofPlatform().name("oriel-grow")::start).join();
    } catch (CompletionException e) {
      if (e.getCause() instanceof Error error) {
        throw error;
      }
      throw e.getCause() instanceof RuntimeException cause ? cause : e;
    }
  }

  /** Runs an action during which the table stays the same. */
  final void steadily(Runnable action) {
    lock.readLock().lock();
    try {
      var _ = openTable();
      action.run();
    } finally {
      lock.readLock().unlock();
    }
  }

  /** Runs an action once the calls that are under way have ended, and before any more begin. */
  final void exclusively(Runnable action) {
    if (lock.getReadHoldCount() > 0) {
      throw new RmaException(
          ErrorClass.RMA_SYNC, "the action of forEachLocal cannot grow, publish or close its map");
    }
    lock.writeLock().lock();
    try {
      action.run();
    } finally {
      lock.writeLock().unlock();
    }
  }

  final MapTable openTable() {
    if (closed) {
      throw new RmaException(ErrorClass.WIN, "the map has been closed");
    }
    return table;
  }

  final void replace(MapTable next) {
    table = next;
  }

  public final void close() {
    exclusively(
        () -> {
          closed = true;
          table.window().close();
        });
  }
}
