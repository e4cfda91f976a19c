package dev.oriel.cli.demo;

import dev.oriel.Communicator;
import dev.oriel.Op;
import dev.oriel.global.Codec;
import dev.oriel.global.GlobalMap;
import dev.oriel.global.MapFullException;
import java.util.IdentityHashMap;
import java.util.Iterator;
import java.util.Set;
import java.util.function.Consumer;

/** The counts of all ranks: a {@link GlobalMap} from words in UTF-8, which grows as it fills. */
final class Counts implements AutoCloseable {
  private static final int BATCH_WORDS = 4096;

  /** About what each of the cells holds that a long word takes. */
  private static final int CELL_BYTES = 50;

  private final Communicator world;
  private final GlobalMap<byte[], Long> map;

  /** Collective. */
  Counts(Communicator world) {
    this.world = world;
    map = GlobalMap.create(world, Codec.BYTES, Codec.LONG, BATCH_WORDS);
  }

  /** Adds every rank's tally. Collective. */
  void add(Tally tally) {
    // Most of a tally's words are usually in the others' too. If not, the map grows again below.
    long most = world.allReduce(tally.size(), Op.MAX);
    if (most > map.capacity()) {
      map.grow(most + most / 4);
    }
    Iterator<Entry> entries = tally.iterator();
    var batch = new IdentityHashMap<byte[], Long>(BATCH_WORDS);
    for (long lacking; (lacking = world.allReduce(addUntilFull(entries, batch), Op.MAX)) > 0; ) {
      map.grow(2 * map.capacity() + lacking * world.size());
    }
  }

  /** Returns 0, or else the cells for the words that were refused, which stay in the batch. */
  private long addUntilFull(Iterator<Entry> entries, IdentityHashMap<byte[], Long> batch) {
    while (entries.hasNext() || !batch.isEmpty()) {
      while (entries.hasNext() && batch.size() < BATCH_WORDS) {
        Entry entry = entries.next();
        batch.put(entry.utf8(), entry.count());
      }
      try {
        map.addAll(batch);
        batch.clear();
      } catch (MapFullException e) {
        batch.keySet().retainAll(Set.copyOf(e.keys()));
        return batch.keySet().stream().mapToLong(word -> 1 + word.length / CELL_BYTES).sum();
      }
    }
    return 0;
  }

  /** Gives an action the words that this rank owns. */
  void forEachLocal(Consumer<Entry> action) {
    map.forEachLocal((word, count) -> action.accept(Entry.of(word, count)));
  }

  @Override
  public void close() {
    map.close();
  }
}
