package dev.oriel.cli.demo;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.oriel.Communicator;
import dev.oriel.Epoch;
import dev.oriel.LockType;
import dev.oriel.Op;
import dev.oriel.Window;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;

/** The most frequent of the words that it is shown, and the totals of all of them. */
final class Ranking {
  private final int limit;
  private final List<Entry> best = new ArrayList<>();
  private long words;
  private long distinctWords;

  private Ranking(int top) {
    limit = top == 0 ? Integer.MAX_VALUE : top;
  }

  /**
   * Ranks the words of all parts, and keeps the first {@code top}, or all if that is 0. Collective.
   * Every rank gets the totals, and rank 0 the entries.
   */
  static Ranking of(Communicator world, Counts counts, int top) {
    Ranking ranking = new Ranking(top);
    counts.forEachLocal(ranking::add);
    ranking.words = world.allReduce(ranking.words, Op.SUM);
    ranking.distinctWords = world.allReduce(ranking.distinctWords, Op.SUM);

    // A word has one owner, so the best of all are among the best of each part.
    try (Window window = world.createWindow(ranking.takeBest())) {
      if (world.rank() == 0) {
        for (int rank = 0; rank < world.size(); rank++) {
          ranking.fetch(window, rank);
        }
        ranking.sortAndTrim();
      }
      // Unlike close, free waits for all ranks, so each array stays exposed until rank 0 has it.
      window.free();
    }
    return ranking;
  }

  /** Writes a line of count, tab and word for each entry, in UTF-8 whatever the locale. */
  void writeTo(OutputStream destination) throws IOException {
    OutputStream out = new BufferedOutputStream(destination, 1 << 16);
    for (Entry entry : best) {
      out.write(Long.toString(entry.count()).getBytes(US_ASCII));
      out.write('\t');
      out.write(entry.utf8());
      out.write('\n');
    }
    out.flush();
  }

  long words() {
    return words;
  }

  long distinctWords() {
    return distinctWords;
  }

  private void add(Entry entry) {
    words += entry.count();
    distinctWords++;
    best.add(entry);
    if (best.size() / 2 > limit) {
      sortAndTrim();
    }
  }

  private MemorySegment takeBest() {
    sortAndTrim();
    long[] packed = new long[Math.toIntExact(best.stream().mapToLong(Entry::length).sum())];
    int index = 0;
    for (Entry entry : best) {
      entry.copyTo(packed, index);
      index += entry.length();
    }
    best.clear();
    return MemorySegment.ofArray(packed);
  }

  private void fetch(Window window, int rank) {
    long[] packed = new long[Math.toIntExact(window.byteSize(rank) / Long.BYTES)];
    try (Epoch _ = window.lock(LockType.SHARED, rank)) {
      window.get(rank, 0, packed);
    }
    for (int index = 0; index < packed.length; index += best.getLast().length()) {
      best.add(Entry.at(packed, index));
    }
  }

  private void sortAndTrim() {
    best.sort(Entry.RANKING);
    best.subList(Math.min(limit, best.size()), best.size()).clear();
  }
}
