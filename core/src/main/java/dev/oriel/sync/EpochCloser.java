package dev.oriel.sync;

import dev.oriel.RmaException;
import dev.oriel.epoch.Access;
import dev.oriel.origin.Pipeline;
import dev.oriel.progress.Engine;
import dev.oriel.progress.TimeLimit;
import dev.oriel.support.Platform;
import dev.oriel.window.WindowOrigin;
import dev.oriel.wire.Fault;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Ends whatever epochs a window or a handle has open when it is closed. */
public final class EpochCloser {
  private final Engine engine;
  private final WindowOrigin window;
  private final TimeLimit timeLimit;
  private @Nullable Fault loss;

  public EpochCloser(Engine engine, WindowOrigin window) {
    this.engine = engine;
    this.window = window;
    timeLimit = window.timeLimit;
  }

  /** Returns why some operation of those epochs was not applied. */
  public @Nullable Fault loss() {
    return loss;
  }

  /** Needs only the other ranks' agents, and so is brief enough not to answer interruption. */
  public void endEpochs() {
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
      // A failed target's whole part is lost, which its own failure says. Not so a client's link.
      boolean news =
          !access.completion().isDead()
              || (window.isClient() && access.completion().hasDiedUnnoticed());
      noteLoss(news ? fault : null);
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
