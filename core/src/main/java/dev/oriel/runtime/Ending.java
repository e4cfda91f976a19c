package dev.oriel.runtime;

import dev.oriel.ErrorClass;
import dev.oriel.RmaException;
import dev.oriel.origin.Access;
import dev.oriel.origin.Pipeline;
import dev.oriel.target.Keys;
import dev.oriel.wire.Fault;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** The two ways to end a window: free, which waits for the other ranks, and close (W8). */
final class Ending {
  private final WindowState window;
  private final Engine engine;
  private final Patience patience;
  private final Attributes attributes;
  private final Handles handles;
  private final AtomicBoolean closing = new AtomicBoolean();
  private boolean reported;

  Ending(WindowState window, Attributes attributes, Handles handles) {
    this.window = window;
    this.engine = window.engine;
    this.patience = window.patience;
    this.attributes = attributes;
    this.handles = handles;
  }

  void free() {
    long waited;
    engine.lock();
    try {
      checkFree();
    } finally {
      waited = engine.suspend();
    }
    attributes.deleteAll();
    engine.resume(waited);
    try {
      // A callback may have opened an epoch, or ended the window.
      checkFree();
      endAndAwaitOthers();
    } finally {
      engine.unlock();
    }
  }

  private void endAndAwaitOthers() {
    end();
    try {
      patience.await(
          _ -> window.isReleased(),
          Engine.ANYBODY,
          () -> window.departure.missing() + " to free or close it");
    } finally {
      withdrawUserMemory();
      awaitKeys();
    }
  }

  void close() {
    if (window.hasEnded() || closing.getAndSet(true)) {
      return;
    }
    var failures = new Failures();
    engine.locked(this::endEpochs);
    attributes.discardAll(failures);
    engine.locked(
        () -> {
          endEpochs();
          if (!window.hasEnded()) {
            withdrawUserMemory();
            end();
            awaitKeys();
          }
        });
    failures.throwFirst();
  }

  private void checkFree() {
    do {
      window.checkLive();
      window.epochs.checkFree();
    } while (patience.awaitGrants(null) || awaitDirectTransfers());
  }

  /**
   * An interrupted unlock leaves its transfers in flight, and their keys die when the last rank has
   * ended the window. Returns whether it waited.
   */
  private boolean awaitDirectTransfers() {
    for (int rank = 0; rank < window.size; rank++) {
      Access access = window.accesses.existing(rank);
      if (access != null && !access.pipeline().isDoneWithKeys()) {
        patience.await(
            _ -> access.pipeline().isDoneWithKeys(),
            access.worldRank(),
            () -> "transfers to rank " + access.rank());
        return true;
      }
    }
    return false;
  }

  /** Waits until no adapter can reach withdrawn memory. That needs only the other ranks' agents. */
  private void awaitKeys() {
    Keys keys = window.exposure.keys();
    boolean interrupted = false;
    while (window.isUserMemory() && !keys.areDestroyed()) {
      interrupted |= Thread.interrupted();
      try {
        engine.await(_ -> keys.areDestroyed(), 0, Engine.ANYBODY);
      } catch (RmaException _) {
        if (engine.isStopped()) {
          keys.destroy();
        }
      }
    }
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
  }

  private void end() {
    handles.remove(window.context);
    window.end();
  }

  private void withdrawUserMemory() {
    if (window.isUserMemory()) {
      window.exposure.withdraw();
    }
  }

  /** Needs only the other ranks' agents, and so is brief enough not to answer interruption. */
  private void endEpochs() {
    patience.setLimit(Waits.FOREVER);
    boolean interrupted = Thread.interrupted();
    List<Access> all = new ArrayList<>();
    boolean settled = false;
    while (!settled && window.isLive()) {
      window.epochs.endAll();
      engine.waits.changed();
      all.clear();
      window.accesses.forEach(all::add);
      try {
        var completions = Completions.of(all, Pipeline::flush);
        completions.await(engine, patience);
        completions.awaitOperations(patience);
        // Left in place, for a thread that may still be waiting in an unlock.
        all.forEach(access -> report(access.completion().peekFault()));
        settled = window.epochs.isQuiet();
      } catch (RmaException _) {
        interrupted |= Thread.interrupted();
      }
    }
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
  }

  private void report(@Nullable Fault fault) {
    if (!reported && fault != null && fault.errorClass() != ErrorClass.PROC_FAILED) {
      reported = true;
      Log.warn(
          "a window was closed in mid-epoch, and not all operations were applied: "
              + fault.reason());
    }
  }
}
