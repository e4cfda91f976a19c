package dev.oriel.it.conformance;

import static dev.oriel.it.conformance.Fixtures.until;
import static org.assertj.core.api.Assertions.assertThat;

/** A call that must wait, which another thread or rank can watch doing so. */
final class Blocking {
  private volatile Thread caller;
  private volatile boolean returned;

  void run(Runnable call) {
    caller = Thread.currentThread();
    try {
      call.run();
    } finally {
      returned = true;
    }
  }

  /** Returns once the caller is parked inside the call, and fails if the call has returned. */
  void awaitParked() {
    until(() -> returned || (caller != null && caller.getState() != Thread.State.RUNNABLE));
    assertThat(returned).as("the call returned without waiting").isFalse();
  }
}
