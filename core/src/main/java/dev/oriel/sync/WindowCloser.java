package dev.oriel.sync;

import dev.oriel.RmaException;
import dev.oriel.epoch.Access;
import dev.oriel.epoch.Epochs;
import dev.oriel.progress.Call;
import dev.oriel.progress.Engine;
import dev.oriel.progress.TimeLimit;
import dev.oriel.support.Failures;
import dev.oriel.window.Attributes;
import dev.oriel.window.WindowOrigin;
import dev.oriel.window.WindowState;
import dev.oriel.wire.Fault;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;

/** The two ways to end a window: free, which waits for the other ranks, and close (W8). */
public final class WindowCloser {
  private final WindowState state;
  private final WindowOrigin window;
  private final Engine engine;
  private final TimeLimit timeLimit;
  private final Attributes attributes;
  private final Consumer<Failures> closeHandles;
  private final Runnable onEnd;
  private final AtomicBoolean closing = new AtomicBoolean();

  public WindowCloser(
      Engine engine,
      WindowState state,
      Attributes attributes,
      Consumer<Failures> closeHandles,
      Runnable onEnd) {
    this.closeHandles = closeHandles;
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
    var failures = new Failures();
    closeHandles.accept(failures);
    failures.throwFirst();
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
    var epochs = new EpochCloser(engine, window);
    engine.locked(epochs::endEpochs);
    attributes.discardAll(failures);
    closeHandles.accept(failures);
    engine.locked(
        () -> {
          epochs.endEpochs();
          if (!window.hasEnded()) {
            onEnd.run();
            state.close();
          }
        });
    failures.collect(() -> Fault.throwIfAny(epochs.loss()));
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
}
