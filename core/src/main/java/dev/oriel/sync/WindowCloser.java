package dev.oriel.sync;

import dev.oriel.RmaException;
import dev.oriel.epoch.Access;
import dev.oriel.epoch.Epochs;
import dev.oriel.origin.Pipeline;
import dev.oriel.progress.Call;
import dev.oriel.progress.Engine;
import dev.oriel.progress.TimeLimit;
import dev.oriel.support.Failures;
import dev.oriel.support.Platform;
import dev.oriel.window.Attributes;
import dev.oriel.window.WindowOrigin;
import dev.oriel.window.WindowState;
import dev.oriel.wire.Fault;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** The two ways to end a window: free, which waits for the other ranks, and close (W8). */
public final class WindowCloser {
  private final WindowState state;
  private final WindowOrigin window;
  private final Engine engine;
  private final TimeLimit timeLimit;
  private final Attributes attributes;
  private final Runnable onEnd;
  private final AtomicBoolean closing = new AtomicBoolean();

  /** Why some operation of the epochs that a close ended was not applied. */
  private @Nullable Fault loss;

  public WindowCloser(Engine engine, WindowState state, Attributes attributes, Runnable onEnd) {
    this.engine = engine;
    this.state = state;
    this.attributes = attributes;
    this.onEnd = onEnd;
    window = state.origin;
    timeLimit = window.timeLimit;
  }

  public void free() {
    var call = new Call(engine);
    call.locked(this::checkFree);
    attributes.deleteAll();
    call.locked(
        () -> {
          // A callback may have opened an epoch, or ended the window.
          checkFree();
          onEnd.run();
          try {
            state.free();
          } catch (RmaException e) {
            throw TimeLimit.gaveUp(e)
                ? new RmaException(e.errorClass(), e.getMessage() + "; the window is closed")
                : e;
          }
        });
  }

  public void close() {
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
            onEnd.run();
            state.close();
          }
        });
    failures.collect(() -> Fault.throwIfAny(loss));
    failures.throwFirst();
  }

  private void checkFree() {
    do {
      window.check(Epochs::checkFree);
    } while (awaitDirectTransfers());
  }

  /**
   * An epoch can end with direct transfers in flight, and their keys die when the last rank has
   * ended the window. Returns whether it waited.
   */
  private boolean awaitDirectTransfers() {
    for (int rank = 0; rank < window.size; rank++) {
      Access access = window.accesses.existing(rank);
      long ticket = access == null ? 0 : access.pipeline().finishWithKeys();
      if (access != null && !access.isMet(ticket)) {
        timeLimit.await(access, ticket);

        return true;
      }
    }
    return false;
  }

  /** Needs only the other ranks' agents, and so is brief enough not to answer interruption. */
  private void endEpochs() {
    timeLimit.set(Platform.FOREVER);
    List<Access> open = List.copyOf(window.epochs.open());
    try {
      while (window.isLive() && !endEpochsOnce()) {
        // Another thread has opened one meanwhile.
      }
    } catch (RmaException _) {
      // The rank has stopped.
    }
    if (window.hasStoppedUnnoticed()) {
      open.forEach(access -> noteLoss(access.completion().peekFault()));
    }
  }

  private boolean endEpochsOnce() {
    window.epochs.endAll();
    engine.changed();
    List<Access> all = new ArrayList<>();
    window.accesses.forEach(all::add);
    var completions = Completions.of(all, Pipeline::flush);
    TimeLimit.despiteInterrupts(
        () -> {
          completions.await(timeLimit);
          completions.awaitOperations(timeLimit);
        });
    for (Access access : all) {
      // Left in place, for a thread that may still be waiting in an unlock.
      Fault fault = access.completion().peekFault();
      // A failed target's whole part is lost, which its own failure says.
      noteLoss(access.completion().isDead() ? null : fault);
    }
    return window.epochs.isQuiet();
  }

  private void noteLoss(@Nullable Fault fault) {
    if (loss == null && fault != null) {
      loss =
          new Fault(
              fault.errorClass(),
              "the window is closed, but not all of its operations were applied: "
                  + fault.reason());
    }
  }
}
