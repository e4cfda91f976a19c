package dev.oriel.global.map;

import static dev.oriel.Transaction.HERE;
import static dev.oriel.global.map.MapLayout.FORM;
import static dev.oriel.global.map.MapLayout.KEY;

import dev.oriel.Transaction;
import dev.oriel.global.support.Longs;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;

/** Reads the entries of one bucket at one moment, so that none is missed or seen twice. */
final class BucketScan implements MapTask {
  private static final int BUCKETS_AT_ONCE = 4096;

  /** Enough for any key. Values that end beyond this are fetched one by one. */
  private static final int MAX_CELL_LONGS = 40;

  private final int owner;
  private final long bucket;
  private final List<long[]> cells;
  private int depth = 2;

  private BucketScan(int owner, long bucket, List<long[]> cells) {
    this.owner = owner;
    this.bucket = bucket;
    this.cells = cells;
  }

  /** Gives the bytes of a part's keys and values to an action. The table must stay the same. */
  static void forEach(MapHome home, int owner, BiConsumer<byte[], byte[]> action) {
    MapLayout layout = home.layout();
    for (long first = 0; first < layout.cells(); first += BUCKETS_AT_ONCE) {
      var cells = new ArrayList<long[]>();
      var scans = new ArrayList<BucketScan>();
      for (long i = first; i < Math.min(first + BUCKETS_AT_ONCE, layout.cells()); i++) {
        scans.add(new BucketScan(owner, layout.bucket(i), cells));
      }
      home.run(scans);
      for (long[] cell : cells) {
        long[] identity = MapLayout.identityIn(cell);
        int at = KEY + identity.length;
        if (cell[FORM] >= 0 && at + Longs.needed((int) cell[FORM]) <= cell.length) {
          action.accept(MapLayout.keyOf(identity), Longs.unpack(cell, at, (int) cell[FORM]));
        } else {
          var get = new MapCall(layout, MapCall.Kind.GET, new byte[0], identity, null, true);
          home.run(List.of(get));
          byte[] value = get.old();
          if (value != null) {
            action.accept(get.storedKey(), value);
          }
        }
      }
    }
  }

  private static int cellLongs(MapLayout layout) {
    return Math.min(layout.cellLongs(), MAX_CELL_LONGS);
  }

  @Override
  public int owner() {
    return owner;
  }

  @Override
  public int longs(MapLayout layout) {
    return 2 + depth * (1 + cellLongs(layout));
  }

  @Override
  public void write(MapLayout layout, Transaction steps) {
    steps.follow(bucket);
    for (int i = 0; i < depth; i++) {
      steps.get(HERE, cellLongs(layout)).follow(HERE);
    }
  }

  @Override
  public Progress read(MapTable table, Transaction.Outcome outcome) {
    if (outcome.isComplete()) {
      depth *= 4;
      return Progress.AGAIN;
    }
    while (outcome.next() != 0) {
      long[] cell = new long[cellLongs(table.layout())];
      outcome.next(cell, 0, cell.length);
      cells.add(cell);
    }
    return Progress.DONE;
  }
}
