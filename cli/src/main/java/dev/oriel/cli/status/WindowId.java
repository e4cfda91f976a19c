package dev.oriel.cli.status;

import dev.oriel.wire.Snapshot;

/** Names a window alike on all its ranks, each of which has its own id and name for it. */
record WindowId(int firstRank, int firstContext) {
  static WindowId of(Snapshot.Part part) {
    return new WindowId(part.firstRank(), part.firstContext());
  }

  @Override
  public String toString() {
    return firstRank + "." + firstContext;
  }
}
