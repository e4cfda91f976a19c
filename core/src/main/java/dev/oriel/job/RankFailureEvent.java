package dev.oriel.job;

import jdk.jfr.Category;
import jdk.jfr.Description;
import jdk.jfr.Event;
import jdk.jfr.Label;
import jdk.jfr.Name;
import jdk.jfr.StackTrace;

/** Use it only if {@link Recordings#mayRun}. */
@Name("dev.oriel.RankFailure")
@Label("Rank Failure")
@Category("Oriel")
@Description("A rank has learnt that another, or itself, counts as failed.")
@StackTrace(false)
final class RankFailureEvent extends Event {
  @Label("Rank")
  int rank;

  @Label("Failed Rank")
  int failedRank;

  @Label("Reason")
  String reason = "";

  static void emit(int rank, int failedRank, String reason) {
    var event = new RankFailureEvent();
    event.rank = rank;
    event.failedRank = failedRank;
    event.reason = reason;
    event.commit();
  }
}
