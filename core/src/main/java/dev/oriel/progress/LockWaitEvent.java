package dev.oriel.progress;

import dev.oriel.epoch.Access;
import jdk.jfr.Category;
import jdk.jfr.Description;
import jdk.jfr.Event;
import jdk.jfr.Label;
import jdk.jfr.Name;
import jdk.jfr.Timespan;

/** Use it only if {@link Recordings#mayRun}. */
@Name("dev.oriel.LockWait")
@Label("Lock Wait")
@Category("Oriel")
@Description("A long wait for a window's lock. The event starts 10 ms into the wait.")
final class LockWaitEvent extends Event {
  @Label("Rank")
  int rank;

  @Label("Window")
  String window = "";

  @Label("Target Rank")
  int target;

  @Label("Granted")
  boolean granted;

  @Label("Whole Wait")
  @Timespan
  long waited;

  /** Does nothing but have the class loaded. */
  static void load() {}

  static LockWaitEvent start(int rank, String window, int target) {
    var event = new LockWaitEvent();
    event.rank = rank;
    event.window = window;
    event.target = target;
    event.begin();
    return event;
  }

  void finish(Access access, long waitedNanos) {
    granted =
        !access.isQueued()
            && !access.completion().isDead()
            && access.completion().peekFault() == null;
    waited = waitedNanos;
    commit();
  }
}
