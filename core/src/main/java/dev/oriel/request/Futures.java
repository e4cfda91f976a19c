package dev.oriel.request;

import dev.oriel.RmaException;
import dev.oriel.epoch.Access;
import dev.oriel.membership.Membership;
import dev.oriel.message.Messenger;
import dev.oriel.progress.Engine;
import dev.oriel.progress.Waiter;
import dev.oriel.support.CallbackExecutor;
import dev.oriel.support.Platform;
import dev.oriel.wire.Fault;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The requests of one rank whose futures are pending.
 *
 * <p>While there are any, one thread is parked for them all, so the rest of the engine needs to
 * know nothing of futures. It never polls, which would take the core and the links from the
 * program's own calls. Nor does it search: of an access's operations only the earliest can be next,
 * and a message says when it has moved.
 */
public final class Futures {
  private record Queued(long ticket, PendingRequest request) {}

  public final Workers workers;

  private final Engine engine;
  private final Platform platform;

  private final Waiter waiter;
  private final Messenger messenger;
  private final Membership membership;
  private final CallbackExecutor callbacks;
  private final Map<Access, PriorityQueue<Queued>> operations = new LinkedHashMap<>();
  private final Set<PendingRequest> messages = new LinkedHashSet<>();
  private final ArrayDeque<PendingRequest> moved = new ArrayDeque<>();

  private boolean watching;
  private boolean added;
  private int absencesSeen;

  public Futures(
      Engine engine, Platform platform, Waiter waiter, Messenger messenger, Membership membership) {

    this.engine = engine;
    this.platform = platform;

    this.waiter = waiter;
    this.messenger = messenger;
    this.membership = membership;
    this.callbacks = new CallbackExecutor(platform);
    this.workers = new Workers(engine, platform, waiter);
  }

  /**
   * Sees to it that the future of a request that is not over will be completed, or throws NO_MEM
   * and changes nothing.
   */
  void add(PendingRequest request) {
    assert engine.isHeld();
    if (!watching) {
      // Not a virtual thread: to wake one may take a new carrier, which may not be had.
      platform.startDaemon("oriel-futures", () -> engine.locked(this::watch));
      watching = true;
    }
    switch (request.work) {
      case Work.Operation work ->
          operations
              .computeIfAbsent(
                  work.access(), _ -> new PriorityQueue<>(Comparator.comparingLong(Queued::ticket)))
              .add(new Queued(work.ticket(), request));
      case Work.Message work -> {
        messages.add(request);
        work.onProgress(() -> moved.add(request));
      }
      default -> throw new AssertionError("this work is always over: " + request.work);
    }
    // The watcher sends the batch, which so gathers what is issued while it wakes.
    added = true;
    engine.changed();
  }

  private void watch() {
    while (!operations.isEmpty() || !messages.isEmpty()) {
      if (added) {
        added = false;
        waiter.flush();
      }
      if (hasNews()) {
        RmaException end = end();
        if (end != null) {
          workers.await();
        }
        var over = new ArrayList<Runnable>();
        collectOperations(over, end);
        collectMessages(over, end);
        if (!callbacks.deliver(over)) {
          engine.unlocked(callbacks::run);
        }
      } else {
        waiter.watch(_ -> added || hasNews());
      }
    }
    moved.clear();
    watching = false;
  }

  private boolean hasNews() {
    if (engine.isStopped()
        || messenger.isShut()
        || !moved.isEmpty()
        || absencesSeen != membership.absences()) {
      return true;
    }
    for (PriorityQueue<Queued> queue : operations.values()) {
      if (queue.element().request.isOver()) {
        return true;
      }
    }
    return false;
  }

  /** Returns why this rank waits for nothing any more, if that is so. */
  private @Nullable RmaException end() {
    try {
      engine.checkRunning();
      return messenger.isShut() ? Fault.CLOSED.exception() : null;
    } catch (RmaException e) {
      return e;
    }
  }

  private void collectOperations(List<Runnable> over, @Nullable RmaException end) {
    for (var queues = operations.values().iterator(); queues.hasNext(); ) {
      PriorityQueue<Queued> queue = queues.next();
      while (!queue.isEmpty() && collect(queue.element().request, over, end)) {
        queue.remove();
      }
      if (queue.isEmpty()) {
        queues.remove();
      }
    }
  }

  private void collectMessages(List<Runnable> over, @Nullable RmaException end) {
    if (end != null || absencesSeen != membership.absences()) {
      absencesSeen = membership.absences();
      moved.addAll(messages);
    }
    for (PendingRequest request = moved.poll(); request != null; request = moved.poll()) {
      if (messages.contains(request) && collect(request, over, end)) {
        messages.remove(request);
      }
    }
  }

  private boolean collect(PendingRequest request, List<Runnable> over, @Nullable RmaException end) {
    if (!request.isOver()) {
      if (end == null) {
        return false;
      }
      request.abandon(end);
      engine.changed();
    }
    over.add(request.completion());
    return true;
  }
}
