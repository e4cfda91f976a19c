package dev.oriel.global.map;

import dev.oriel.Transaction;

/** Reads the number of one part's entries. */
final class PartSize implements MapTask {
  private final int owner;
  long entries;

  PartSize(int owner) {
    this.owner = owner;
  }

  @Override
  public int owner() {
    return owner;
  }

  @Override
  public int longs(MapLayout layout) {
    return 2;
  }

  @Override
  public void write(MapLayout layout, Transaction steps) {
    steps.get(MapLayout.SIZE, 1);
  }

  @Override
  public Progress read(MapTable table, Transaction.Outcome outcome) {
    entries = outcome.next();
    return Progress.DONE;
  }
}
