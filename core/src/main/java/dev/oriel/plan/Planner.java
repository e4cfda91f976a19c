package dev.oriel.plan;

import dev.oriel.Datatype;
import dev.oriel.ErrorClass;
import dev.oriel.Op;
import dev.oriel.RmaException;
import dev.oriel.collective.Blocks;
import dev.oriel.collective.Collective;
import dev.oriel.collective.Exchanges;
import dev.oriel.collective.Reductions;
import dev.oriel.collective.Schedule;
import dev.oriel.collective.Trees;
import dev.oriel.jit.Outlined;
import dev.oriel.support.Checks;

/** Checks a collective call's arguments, and has its algorithm write the schedule. */
@SuppressWarnings("ReferenceEquality") // One object as both buffers means in place.
public record Planner(int rank, int size) {
  public void plan(CollectiveCall call) {
    checkRoot(call.root);
    call.signature = call.kind.signature(call.root);
    call.size = 0;
    switch (call.kind) {
      case BARRIER -> Exchanges.barrier(call.schedule);
      case BROADCAST -> broadcast(call);
      case GATHER, GATHER_SHARES -> rooted(call, call.source, call.result);
      case SCATTER, SCATTER_SHARES -> rooted(call, call.result, call.source);
      case ALL_TO_ALL, ALL_TO_ALL_SHARES -> allToAll(call);
      case REDUCE, ALL_REDUCE, SCAN, EXCLUSIVE_SCAN -> reduce(call);
      case REDUCE_SCATTER, REDUCE_SCATTER_SHARES -> reduceScatter(call);
      // The calls that make a communicator or a window are all-gathers too.
      default -> allGather(call);
    }
    call.load();
  }

  /** Plans a broadcast of one word, which needs no buffer. */
  public void planBroadcast(CollectiveCall call, int root, long bits) {
    checkRoot(root);
    call.signature = Collective.BROADCAST.signature(root);
    Trees.broadcast(call.schedule, root, call.schedule.reserve(Long.BYTES), Long.BYTES);
    call.loadWord(bits);
  }

  /** Plans the reduction of one word. */
  @Outlined
  public void planAllReduce(CollectiveCall call, long bits, Datatype type, Op op) {
    call.combiner = call.combiner.with(type, op);
    call.signature = call.combiner.signature(Collective.ALL_REDUCE, 0);
    long word = call.schedule.reserve(Long.BYTES);
    Reductions.allReduce(call.schedule, word, word, 1, Long.BYTES);
    call.loadWord(bits);
  }

  private void broadcast(CollectiveCall call) {
    Operand data = rank == call.root ? call.source : call.result;
    long bytes = data.open("buffer");
    call.size = Collective.size(bytes, 0);
    Trees.broadcast(call.schedule, call.root, data.bytes(bytes), bytes);
  }

  /** A gather or a scatter, between {@code one} share at each rank and {@code all} at the root. */
  private void rooted(CollectiveCall call, Operand one, Operand all) {
    boolean listed =
        call.kind == Collective.GATHER_SHARES || call.kind == Collective.SCATTER_SHARES;
    long own = ownShare(call, one, all, rank == call.root, listed);
    long share = rank == call.root ? all.blocks.length(rank) : one.memory.byteSize();
    call.size = listed ? 0 : Collective.size(share, 0);
    switch (call.kind) {
      case GATHER -> Trees.gather(call.schedule, call.root, own, share, all.blocks);
      case SCATTER -> Trees.scatter(call.schedule, call.root, own, share, all.blocks);
      case GATHER_SHARES -> Trees.gatherDirectly(call.schedule, call.root, own, share, all.blocks);
      default -> Trees.scatterDirectly(call.schedule, call.root, own, share, all.blocks);
    }
  }

  private void allGather(CollectiveCall call) {
    boolean listed = call.kind == Collective.ALL_GATHER_SHARES;
    long own = ownShare(call, call.source, call.result, true, listed);
    Blocks all = call.result.blocks;
    call.size =
        listed
            ? Collective.size(all.length(0, size), all.digest())
            : Collective.size(all.length(0), 0);
    Exchanges.allGather(call.schedule, own, all);
  }

  /**
   * Returns the address of this rank's {@code own} share, and lays out the blocks of {@code all} if
   * the rank has those.
   */
  private long ownShare(
      CollectiveCall call, Operand own, Operand all, boolean hasAll, boolean listed) {
    boolean packed = call.kind == Collective.ALL_GATHER_SHARES;
    if (!hasAll) {
      return own.bytes(own.open());
    } else if (own.given == all.given) {
      long bytes = all.open();
      call.inPlace = true;
      return (listed
              ? all.listedShares(size, packed)
              : all.equalShares(shareOf(bytes, "bytes"), size))
          .at(rank);
    }
    long share = own.open();
    all.open();
    call.source.setAside(own.overlaps(all));
    checkOwnShare(
        share,
        (listed ? all.listedShares(size, packed) : all.equalShares(share, size)).length(rank));
    return own.bytes(share);
  }

  private void allToAll(CollectiveCall call) {
    long bytes = call.source.open();
    call.result.open();
    call.source.setAside(call.source.overlaps(call.result));
    if (call.kind == Collective.ALL_TO_ALL) {
      long share = shareOf(bytes, "bytes");
      call.size = Collective.size(bytes, 0);
      Exchanges.allToAll(
          call.schedule,
          call.source.equalShares(share, size),
          call.result.equalShares(share, size));
    } else {
      Blocks sent = call.source.listedShares(size, false);
      Blocks received = call.result.listedShares(size, false);
      checkOwnShare(sent.length(rank), received.length(rank));
      Exchanges.pairwise(call.schedule, sent, received);
    }
  }

  private void reduce(CollectiveCall call) {
    boolean hasResult =
        call.kind == Collective.REDUCE
            ? rank == call.root
            : call.kind != Collective.EXCLUSIVE_SCAN || rank > 0;
    Combiner combiner = openReduction(call, hasResult);
    long items = Checks.items(call.source.memory, combiner.map);
    long result = hasResult ? call.result.items(combiner.map, items) : Schedule.RESULT;
    call.inPlace = call.kind == Collective.ALL_REDUCE && call.source.given == call.result.given;
    call.source.setAside(hasResult && !call.inPlace && call.source.overlaps(call.result));
    long source = call.inPlace ? result : call.source.items(combiner.map, items);
    long item = combiner.itemBytes();
    call.size = Collective.size(items * item, combiner.digest());
    if (call.kind == Collective.ALL_REDUCE) {
      Reductions.allReduce(call.schedule, source, result, items, item);
    } else if (call.kind == Collective.REDUCE) {
      Reductions.reduce(call.schedule, call.root, source, result, items, item);
    } else {
      Reductions.scan(call.schedule, source, result, items * item, call.kind != Collective.SCAN);
    }
  }

  private void reduceScatter(CollectiveCall call) {
    boolean listed = call.kind == Collective.REDUCE_SCATTER_SHARES;
    call.type = listed ? call.source.checkedShares(size).type() : call.type;
    Combiner combiner = openReduction(call, true);
    call.source.setAside(call.source.overlaps(call.result));
    Blocks shares = call.source.blocks;
    long own;
    if (listed) {
      own = call.source.checkedShares(size).count(rank);
      call.source.listedShares(size, true);
    } else {
      own = shareOf(Checks.items(call.source.memory, combiner.map), "items");
      shares.even(
          call.source.items(combiner.map, own * size), size, own * combiner.itemBytes(), size);
    }
    call.size = Collective.size(shares.length(0, size), shares.digest() + combiner.digest());
    Reductions.reduceScatter(call.schedule, shares, call.result.items(combiner.map, own));
  }

  /**
   * The program's operator gets only scratch, which is native and aligned, and which it may spoil.
   */
  private static Combiner openReduction(CollectiveCall call, boolean hasResult) {
    Combiner combiner = call.combiner.with(call.type, call.operator);
    call.combiner = combiner;
    call.signature = combiner.signature(call.kind, call.root);
    call.source.open();
    call.source.setAside(combiner.isOwn());
    if (hasResult) {
      call.result.open();
      call.result.setAside(combiner.isOwn());
    }
    return combiner;
  }

  private void checkRoot(int root) {
    if (root < 0 || root >= size) {
      throw Checks.badRank(ErrorClass.ROOT, root, size);
    }
  }

  private long shareOf(long total, String unit) {
    if (total % size != 0) {
      throw new RmaException(
          ErrorClass.COUNT, "%d %s do not make %d equal shares".formatted(total, unit, size));
    }
    return total / size;
  }

  private void checkOwnShare(long bytes, long listed) {
    if (bytes != listed) {
      throw new RmaException(
          ErrorClass.COUNT,
          "rank %d has %d bytes of its own, but the shares give it %d"
              .formatted(rank, bytes, listed));
    }
  }
}
