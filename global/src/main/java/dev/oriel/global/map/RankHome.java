package dev.oriel.global.map;

import dev.oriel.Communicator;
import dev.oriel.ErrorClass;
import dev.oriel.Info;
import dev.oriel.RmaException;
import dev.oriel.Window;
import dev.oriel.global.support.Lockstep;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** A map at one of its ranks: the collective calls that make, grow and publish it. */
public final class RankHome extends MapHome {
  private final Communicator ranks;
  private final int rank;
  private final String keyCodec;
  private final String valueCodec;
  private @Nullable String name;
  private boolean readOnly;

  private RankHome(MapTable table, Communicator ranks, String keyCodec, String valueCodec) {
    super(table);
    this.ranks = ranks;
    this.rank = ranks.rank();
    this.keyCodec = keyCodec;
    this.valueCodec = valueCodec;
  }

  /** The ranks have made sure that they give the same arguments. */
  public static RankHome create(
      Communicator ranks,
      String keyCodec,
      String valueCodec,
      long capacity,
      int keyBytes,
      int valueBytes) {
    long seed = ranks.broadcast(0, ThreadLocalRandom.current().nextLong());
    MapLayout layout = MapLayout.of(ranks.size(), capacity, keyBytes, valueBytes, seed);
    Window window = allocate(ranks, layout);
    try {
      new MapPart(layout, window.memory()).open();
      window.sync();
      ranks.barrier();
    } catch (RmaException e) {
      window.close();
      throw e;
    }
    return new RankHome(new MapTable(window, layout, capacity), ranks, keyCodec, valueCodec);
  }

  private static Window allocate(Communicator ranks, MapLayout layout) {
    Window window = ranks.allocateWindow(layout.partLongs() * Long.BYTES);
    window.setName("GlobalMap");
    return window;
  }

  /** Gives an action the keys and values of this rank's part. */
  public void forEachLocal(BiConsumer<byte[], byte[]> action) {
    steadily(() -> BucketScan.forEach(this, rank, action));
  }

  /** A rank takes part in every move, so its table is gone only if its growth was cut short. */
  @Override
  MapTable successorOf(MapTable gone, RmaException cause) {
    throw cause;
  }

  public void grow(long capacity) {
    exclusively(
        () -> {
          MapTable old = openTable();
          new Lockstep(ranks, "GlobalMap.grow").requireSame("capacity", Long.toString(capacity));
          if (capacity > old.capacity()) {
            MapLayout layout = old.layout().withCapacity(capacity);
            despiteInterrupts(
                () -> moveTo(new MapTable(allocateEverywhere(layout), layout, capacity)));
          }
        });
  }

  /** A collective during which a rank dies may succeed on some others only, so they agree on it. */
  private Window allocateEverywhere(MapLayout layout) {
    Window window;
    try {
      window = allocate(ranks, layout);
    } catch (RmaException e) {
      var _ = ranks.agree(0);
      throw e;
    }
    boolean agreed = false;
    try {
      agreed = ranks.agree(1) == 1;
    } finally {
      if (!agreed) {
        window.close();
      }
    }
    if (!agreed) {
      throw new RmaException(ErrorClass.PROC_FAILED, "a rank failed while the map was to grow");
    }
    return window;
  }

  /** The ranks' calls are waiting by now. A client's find the part shut, and change nothing. */
  private void moveTo(MapTable next) {
    MapTable old = table();
    var from = (Window) old.window();
    var to = (Window) next.window();
    from.transact(rank, from.newTransaction().put(MapLayout.OPEN, 0));
    var part = new MapPart(next.layout(), to.memory());
    part.copyFrom(old.layout(), from.memory());
    part.open();
    to.sync();
    replace(next);
    // This waits for all ranks, whose new parts are then open.
    from.free();
    if (name != null) {
      announce(name, readOnly);
    }
  }

  public void publish(String newName, boolean onlyToRead) {
    exclusively(
        () -> {
          announce(newName, onlyToRead);
          name = newName;
          readOnly = onlyToRead;
        });
  }

  private void announce(String as, boolean onlyToRead) {
    MapTable table = openTable();
    Info info = ClientHome.describe(table, keyCodec, valueCodec);
    if (onlyToRead) {
      ((Window) table.window()).publishReadOnly(as, info);
    } else {
      ((Window) table.window()).publish(as, info);
    }
  }
}
