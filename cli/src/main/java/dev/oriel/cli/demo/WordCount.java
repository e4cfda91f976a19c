package dev.oriel.cli.demo;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.oriel.Communicator;
import dev.oriel.Op;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.function.DoubleConsumer;
import org.jspecify.annotations.Nullable;

/**
 * What each rank does: tally its share of the text, and add the tally to the shared counts.
 *
 * <p>The calls are collective. If any rank cannot read its share, all throw with its message.
 */
final class WordCount {
  /** A step that reads text, and so may fail on some ranks and not on others. */
  @FunctionalInterface
  interface Reading<T> {
    T run() throws BadTextException;
  }

  private final Communicator world;
  private final long tallyBytes;
  private final DoubleConsumer progressListener;

  /** Prepares a count that merges whenever a rank's tally has reached {@code tallyBytes}. */
  WordCount(Communicator world, long tallyBytes, DoubleConsumer progressListener) {
    this.world = world;
    this.tallyBytes = tallyBytes;
    this.progressListener = progressListener;
  }

  /** Counts the words of a text, and ranks the first {@code top}, or all if that is 0. */
  Ranking count(Text text, int top) throws BadTextException {
    // The ranks must cut the same bytes into shares, even if the file is still growing.
    long size = world.broadcast(0, text.size());
    Share share = together(() -> new Share(text, size, world.rank(), world.size()));

    try (Counts counts = new Counts(world);
        Progress progress = new Progress(world, size, progressListener)) {
      do {
        counts.add(together(() -> tally(share, progress)));
      } while (world.allReduce(share.isFinished() ? 1 : 0, Op.LAND) == 0);
      return Ranking.of(world, counts, top);
    }
  }

  private Tally tally(Share share, Progress progress) throws BadTextException {
    Tally tally = new Tally();
    while (!share.isFinished()) {
      progress.advance(share.readChunk(tally));
      if (tally.byteSize() >= tallyBytes) {
        break;
      }
    }
    return tally;
  }

  /** Runs a step on all ranks. A rank that threw alone would leave the rest in a collective. */
  <T> T together(Reading<T> step) throws BadTextException {
    T result;
    try {
      result = step.run();
    } catch (BadTextException e) {
      throwFirstFailure(e.getMessage());
      throw e;
    }
    throwFirstFailure(null);
    return result;
  }

  private void throwFirstFailure(@Nullable String failure) throws BadTextException {
    int first = (int) world.allReduce(failure == null ? world.size() : world.rank(), Op.MIN);
    if (first < world.size()) {
      byte[] own = String.valueOf(failure).getBytes(UTF_8);
      byte[] message = Arrays.copyOf(own, (int) world.broadcast(first, own.length));
      world.broadcast(first, MemorySegment.ofArray(message));
      throw new BadTextException(new String(message, UTF_8));
    }
  }
}
