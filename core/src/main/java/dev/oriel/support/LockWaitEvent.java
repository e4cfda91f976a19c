package dev.oriel.support;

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
public final class LockWaitEvent extends Event {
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
  public static void load() {}

  public static LockWaitEvent start(int rank, String window, int target) {
    var event = new LockWaitEvent();
    event.rank = rank;
    event.window = window;
    event.target = target;
    event.begin();
    return event;
  }

  public void finish(boolean wasGranted, long waitedNanos) {
    granted = wasGranted;
    waited = waitedNanos;
    commit();
  }
}
