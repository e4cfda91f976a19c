package dev.oriel.it.failure;

import static dev.oriel.ErrorClass.PROC_FAILED;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import dev.oriel.RmaException;
import dev.oriel.Window;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;

/**
 * One role in one kind of epoch, on a window of its own, so that one victim can play all at once.
 * The steps run in this order, with the ranks in step between any two.
 */
abstract class Scene {
  static final int VICTIM = 0;
  static final int OWNER = 1;
  static final int GUEST = 2;

  final Round round;
  final Window window;
  final int self;

  private FutureTask<Void> background;

  Scene(Round round, String name) {
    this.round = round;
    self = round.team().rank();
    window = round.team().allocateWindow(4 * Long.BYTES);
    window.setName(name);
  }

  /** Runs on all ranks. */
  void prepare() {}

  /** Takes the victim to where it is struck. */
  void placeVictim() {}

  void placeSurvivor() {}

  /** Runs on the survivors once they know. A victim that was only stopped still exists. */
  abstract void afterFailure();

  /** Runs on the survivors once the victim's process has ended. */
  void afterExit() {}

  /** Makes calls on another thread, and returns once that has gone to sleep in them. */
  final void begin(Runnable calls) {
    background = new FutureTask<>(calls, null);
    Thread thread = Thread.ofPlatform().daemon().start(background);
    until(() -> background.isDone() || thread.getState() == Thread.State.TIMED_WAITING);
  }

  /** Waits for the calls of {@link #begin}, and throws what they threw. */
  final void finish() {
    until(background::isDone);
    if (background.state() == Future.State.FAILED) {
      Throwable thrown = background.exceptionNow();
      throw thrown instanceof RmaException e ? e : new IllegalStateException(thrown);
    }
  }

  final void assertNamesVictim(Runnable call) {
    assertThatExceptionOfType(RmaException.class)
        .isThrownBy(call::run)
        .withMessageContaining("rank " + round.victim() + " has failed")
        .satisfies(e -> assertThat(e.errorClass()).isEqualTo(PROC_FAILED));
  }

  static void until(BooleanSupplier condition) {
    while (!condition.getAsBoolean()) {
      pace();
    }
  }

  /** Keeps a loop from taking a whole core. */
  static void pace() {
    LockSupport.parkNanos(1_000_000);
  }
}
