package dev.oriel.it.property;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.oriel.Communicator;
import dev.oriel.Request;
import dev.oriel.Shares;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntUnaryOperator;
import java.util.function.LongBinaryOperator;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/**
 * One rank's part in a random collective call, and what a sequential model expects of it. All ranks
 * draw the same call from one seed, and each its own memory, offsets and form.
 */
@SuppressWarnings({"ArrayRecordComponent", "ReferenceEquality"}) // In place is the same buffer.
final class RandomCollective {
  enum Kind {
    BROADCAST,
    GATHER,
    SCATTER,
    ALL_GATHER,
    ALL_TO_ALL,
    REDUCE,
    ALL_REDUCE,
    REDUCE_SCATTER,
    SCAN,
    EXCLUSIVE_SCAN
  }

  private static final byte UNTOUCHED = 0x55;

  /** Where shares of items lie in a buffer. */
  private record Area(long[] counts, long[] offsets, long slots, boolean packed) {}

  private final Communicator world;
  private final int rank;
  private final int size;
  private final Kind kind;
  private final long seed;
  private final Item item;
  private final int root;
  private final boolean uneven;
  private final int most;
  private final Dice own;
  private final boolean inPlace;
  private final boolean blocks;
  private final Arena confined;

  private Object source;
  private Object result;
  private MemorySegment sourceMemory;
  private MemorySegment sourceBefore;
  private MemorySegment resultMemory;
  private MemorySegment expected;
  private Request request;

  /** A {@code large} call is past every size at which the algorithms change. */
  RandomCollective(Communicator world, Kind kind, long seed, boolean large, Arena confined) {
    this.world = world;
    this.kind = kind;
    this.seed = seed;
    this.confined = confined;
    rank = world.rank();
    size = world.size();
    var common = new Dice(seed);
    item = common.pick(Item.ALL);
    root = common.between(0, size - 1);
    uneven = common.oneIn(2);
    int largeBytes = kind == Kind.BROADCAST ? 270_000 : common.pick(List.of(34_000, 70_000));
    most =
        large
            ? largeBytes / item.stride(true) + common.between(0, 9)
            : common.pick(List.of(0, 1, 2, 5, 70));
    own = new Dice(seed * 31 + rank + 1);
    inPlace = own.oneIn(3);
    blocks = own.oneIn(2);
  }

  /** Makes the call, or starts it. */
  void start() {
    switch (kind) {
      case BROADCAST -> broadcast();
      case GATHER, ALL_GATHER -> gather();
      case SCATTER -> scatter();
      case ALL_TO_ALL -> allToAll();
      case REDUCE_SCATTER -> reduceScatter();
      default -> reduce();
    }
  }

  /** Waits for the call, and compares every byte of its buffers with the model. */
  void check() {
    if (request != null) {
      request.await();
    }
    if (result != null) {
      assertThat(resultMemory.mismatch(expected)).as("%s: first wrong byte", this).isEqualTo(-1);
    }
    if (source != null && source != result) {
      assertThat(sourceMemory.mismatch(sourceBefore)).as("%s: changed source", this).isEqualTo(-1);
    }
  }

  private void broadcast() {
    Area all = run(most, true);
    LongBinaryOperator data = (_, i) -> value(root, 0, i);
    if (rank == root) {
      source(all, data);
    } else {
      result(all, data, false);
    }
    Object buffer = rank == root ? source : result;
    call(() -> world.broadcast(root, buffer), () -> world.ibroadcast(root, buffer));
  }

  private void gather() {
    boolean hasAll = kind == Kind.ALL_GATHER || rank == root;
    Area all = shares(from -> count(from, 0), true);
    LongBinaryOperator data = (from, i) -> value(from, 0, i);
    if (hasAll && inPlace) {
      source(only(all, rank), data);
    } else {
      source(run(count(rank, 0), true), (_, i) -> value(rank, 0, i));
    }
    if (hasAll) {
      result(all, data, inPlace);
    }
    Shares shares = hasAll ? asShares(all) : null;
    if (kind == Kind.ALL_GATHER && uneven) {
      call(
          () -> world.allGather(source, result, shares),
          () -> world.iallGather(source, result, shares));
    } else if (kind == Kind.ALL_GATHER) {
      call(() -> world.allGather(source, result), () -> world.iallGather(source, result));
    } else if (uneven) {
      call(
          () -> world.gather(root, source, result, shares),
          () -> world.igather(root, source, result, shares));
    } else {
      call(() -> world.gather(root, source, result), () -> world.igather(root, source, result));
    }
  }

  private void scatter() {
    Area all = shares(to -> count(0, to), true);
    LongBinaryOperator data = (to, i) -> value(root, to, i);
    if (rank == root) {
      source(all, data);
    }
    if (rank == root && inPlace) {
      result(all, data, true);
    } else {
      result(run(count(0, rank), true), (_, i) -> value(root, rank, i), false);
    }
    Shares shares = rank == root ? asShares(all) : null;
    if (uneven) {
      call(
          () -> world.scatter(root, source, shares, result),
          () -> world.iscatter(root, source, shares, result));
    } else {
      call(() -> world.scatter(root, source, result), () -> world.iscatter(root, source, result));
    }
  }

  private void allToAll() {
    Area sent = shares(to -> count(rank, to), true);
    Area received = shares(from -> count(from, rank), true);
    long slots = inPlace ? Math.max(sent.slots, received.slots) : sent.slots;
    source(new Area(sent.counts, sent.offsets, slots, sent.packed), (to, i) -> value(rank, to, i));
    result(received, (from, i) -> value(from, rank, i), inPlace);
    if (uneven) {
      call(
          () -> world.allToAll(source, asShares(sent), result, asShares(received)),
          () -> world.iallToAll(source, asShares(sent), result, asShares(received)));
    } else {
      call(() -> world.allToAll(source, result), () -> world.iallToAll(source, result));
    }
  }

  private void reduceScatter() {
    Area all = shares(to -> count(0, to), false);
    source(all, (to, i) -> value(rank, to, i));
    result(run(count(0, rank), false), (_, i) -> combined(size, rank, i), inPlace);
    if (uneven) {
      call(
          () -> world.reduceScatter(source, asShares(all), result, item.op()),
          () -> world.ireduceScatter(source, asShares(all), result, item.op()));
    } else {
      call(
          () -> world.reduceScatter(source, result, item.type(), item.op()),
          () -> world.ireduceScatter(source, result, item.type(), item.op()));
    }
  }

  private void reduce() {
    int ranks = kind == Kind.SCAN ? rank + 1 : kind == Kind.EXCLUSIVE_SCAN ? rank : size;
    source(run(most, false), (_, i) -> value(rank, 0, i));
    if (kind != Kind.REDUCE || rank == root) {
      Area written = new Area(new long[] {ranks == 0 ? 0 : most}, new long[1], most + 1, false);
      result(written, (_, i) -> combined(ranks, 0, i), inPlace);
    }
    var type = item.type();
    var op = item.op();
    switch (kind) {
      case REDUCE ->
          call(
              () -> world.reduce(root, source, result, type, op),
              () -> world.ireduce(root, source, result, type, op));
      case ALL_REDUCE ->
          call(
              () -> world.allReduce(source, result, type, op),
              () -> world.iallReduce(source, result, type, op));
      case SCAN ->
          call(
              () -> world.scan(source, result, type, op),
              () -> world.iscan(source, result, type, op));
      default ->
          call(
              () -> world.exclusiveScan(source, result, type, op),
              () -> world.iexclusiveScan(source, result, type, op));
    }
  }

  private void call(Runnable blocking, Supplier<Request> nonblocking) {
    if (blocks) {
      blocking.run();
    } else {
      request = nonblocking.get();
    }
  }

  /** Returns an item that one rank has for another. */
  private long value(long from, long to, long index) {
    long bits = (seed + (from << 50) + (to << 40) + index) * 0x9E3779B97F4A7C15L;
    return item.valid().applyAsLong(((bits ^ (bits >>> 29)) * 0xBF58476D1CE4E5B9L) >> 3);
  }

  /** The model of a reduction: the first ranks' items, combined one after another. */
  private long combined(int ranks, long to, long index) {
    long total = value(0, to, index);
    for (int from = 1; from < ranks; from++) {
      total = item.model().applyAsLong(total, value(from, to, index));
    }
    return total;
  }

  private int count(int from, int to) {
    var dice = new Dice(seed + 1 + 100L * from + to);
    return !uneven ? most : dice.oneIn(3) ? 0 : dice.between(0, most);
  }

  private static Area run(long count, boolean packed) {
    return new Area(new long[] {count}, new long[1], count, packed);
  }

  /**
   * Uneven shares may lie in any order, with holes between. Even ones are bytes, if they may be.
   */
  private Area shares(IntUnaryOperator count, boolean mayPack) {
    long[] counts = IntStream.range(0, size).map(count).asLongStream().toArray();
    long[] offsets = new long[size];
    boolean scattered = uneven && own.oneIn(2);
    long end = uneven ? own.between(0, 1) : 0;
    for (int share : scattered ? own.shuffled(size) : IntStream.range(0, size).boxed().toList()) {
      offsets[share] = end;
      end += counts[share] + (scattered ? own.between(0, 2) : 0);
    }
    return new Area(counts, offsets, end, mayPack && !uneven);
  }

  private static Area only(Area all, int share) {
    long[] counts = new long[all.counts.length];
    counts[share] = all.counts[share];
    return new Area(counts, all.offsets, all.slots, all.packed);
  }

  private Shares asShares(Area area) {
    return Shares.of(item.type(), area.counts).at(area.offsets);
  }

  private void source(Area area, LongBinaryOperator values) {
    sourceBefore = fill(blank(area), area, values);
    source = hold(sourceBefore);
    sourceMemory = view(source);
  }

  private void result(Area area, LongBinaryOperator values, boolean isSource) {
    MemorySegment before = isSource ? sourceBefore : blank(area);
    result = isSource ? source : hold(before);
    resultMemory = view(result);
    expected = fill(MemorySegment.ofArray(before.toArray(JAVA_BYTE)), area, values);
  }

  private MemorySegment blank(Area area) {
    return MemorySegment.ofArray(new byte[(int) area.slots * item.stride(area.packed)])
        .fill(UNTOUCHED);
  }

  private MemorySegment fill(MemorySegment memory, Area area, LongBinaryOperator values) {
    for (int share = 0; share < area.counts.length; share++) {
      for (long i = 0; i < area.counts[share]; i++) {
        item.put(memory, area.offsets[share] + i, values.applyAsLong(share, i), area.packed);
      }
    }
    return memory;
  }

  private Object hold(MemorySegment contents) {
    return switch (own.between(0, 4)) {
      case 0 -> contents.toArray(JAVA_BYTE);
      case 1 ->
          MemorySegment.ofArray(new byte[(int) contents.byteSize() + 3])
              .asSlice(3)
              .copyFrom(contents);
      case 2 -> confined.allocate(contents.byteSize()).copyFrom(contents);
      default -> Arena.ofAuto().allocate(contents.byteSize()).copyFrom(contents);
    };
  }

  private static MemorySegment view(Object buffer) {
    return buffer instanceof byte[] array ? MemorySegment.ofArray(array) : (MemorySegment) buffer;
  }

  @Override
  public String toString() {
    return "rank %d of %d in %s%s"
        .formatted(
            rank,
            size,
            kind,
            Arrays.asList(
                item,
                "root " + root,
                (uneven ? "up to " : "") + most + " items",
                "in place: " + inPlace,
                "blocking: " + blocks));
  }
}
