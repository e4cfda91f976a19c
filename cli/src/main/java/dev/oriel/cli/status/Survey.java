package dev.oriel.cli.status;

import dev.oriel.wire.Snapshot;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** What came of asking each rank once, in rank order. While a job is joining, only of rank 0. */
record Survey(List<Answer> answers) {
  /**
   * One rank's snapshot, or the reason why there is none.
   *
   * @param timedOut whether the rank kept silent, as one that is stopped does
   */
  record Answer(
      int rank,
      InetSocketAddress address,
      @Nullable Snapshot snapshot,
      String problem,
      boolean timedOut) {}

  List<Snapshot> snapshots() {
    return answers.stream().map(Answer::snapshot).filter(Objects::nonNull).toList();
  }

  boolean findsNobody() {
    return snapshots().isEmpty() && answers.stream().noneMatch(Answer::timedOut);
  }
}
