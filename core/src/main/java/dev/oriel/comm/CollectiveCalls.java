package dev.oriel.comm;

import dev.oriel.Datatype;
import dev.oriel.ErrorClass;
import dev.oriel.Op;
import dev.oriel.RmaException;
import dev.oriel.collective.Collective;
import dev.oriel.collective.Trees;
import dev.oriel.layout.Element;
import dev.oriel.layout.Layout;
import dev.oriel.layout.Packing;
import dev.oriel.layout.TypeMap;
import dev.oriel.support.Checks;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/** Checks the arguments of the collectives that move data, and gives the trees their buffers. */
public record CollectiveCalls(CollectiveSequence sequence, int rank, int size) {
  public void broadcast(int root, MemorySegment data) {
    checkRoot(root);
    Checks.buffer(data, "buffer", rank != root);
    sequence.run(
        Collective.BROADCAST.signature(root), root, tree -> broadcast(tree, data, rank == root));
  }

  public void gather(int root, MemorySegment source, @Nullable MemorySegment result) {
    checkRoot(root);
    long share = Checks.buffer(source, "source", false).byteSize();
    MemorySegment all = rank == root ? allShares(result, share, "result", true) : null;
    sequence.run(Collective.GATHER.signature(root), root, tree -> gather(tree, root, source, all));
  }

  public void allGather(Collective kind, MemorySegment source, MemorySegment result) {
    long share = Checks.buffer(source, "source", false).byteSize();
    MemorySegment all = allShares(result, share, "result", true);
    sequence.run(
        kind.signature(0),
        0,
        tree -> {
          gather(tree, 0, source, rank == 0 ? all : null);
          broadcast(tree, all, rank == 0);
        });
  }

  /** Returns every rank's numbers, one rank after another. */
  public long[] allGather(Collective kind, long... numbers) {
    long[] all = new long[size * numbers.length];
    allGather(kind, MemorySegment.ofArray(numbers), MemorySegment.ofArray(all));
    return all;
  }

  public void scatter(int root, @Nullable MemorySegment source, MemorySegment result) {
    checkRoot(root);
    long share = Checks.buffer(result, "result", true).byteSize();
    MemorySegment all = rank == root ? allShares(source, share, "source", false) : null;
    sequence.run(
        Collective.SCATTER.signature(root),
        root,
        tree -> {
          try (var shares = ScratchBuffer.of(tree.subtreeSize() * share)) {
            if (all != null) {
              rotate(all, shares.memory(), root * share);
            }
            tree.scatter(shares.memory());
            result.copyFrom(shares.memory().asSlice(0, share));
          }
        });
  }

  /** Reduces to a root, and with {@code toAll} hands its result to everybody. */
  public void reduce(
      int root,
      boolean toAll,
      MemorySegment source,
      @Nullable MemorySegment result,
      Datatype type,
      Op op) {
    checkRoot(root);
    if (Checks.given(op, ErrorClass.OP, "op") == Op.REPLACE || op == Op.NO_OP) {
      throw new RmaException(ErrorClass.OP, op + " is not a reduction");
    }
    TypeMap map = Checks.type(type, "type");
    Element element = Checks.predefined(map);
    Checks.opSuits(op, element);
    Layout layout = Checks.filling(Checks.buffer(source, "source", false), map);
    MemorySegment into =
        toAll || rank == root ? Checks.buffer(result, layout, "result", true) : null;
    sequence.run(
        (toAll ? Collective.ALL_REDUCE : Collective.REDUCE).signature(root, element, op),
        root,
        tree -> {
          try (var total = ScratchBuffer.of(layout.size());
              var scratch = ScratchBuffer.of(tree.subtreeSize() > 1 ? layout.size() : 0)) {
            Packing.pack(source, 0, layout, 0, total.memory(), 0, layout.size());
            tree.reduce(total.memory(), scratch.memory(), element, op);
            if (toAll) {
              tree.broadcast(total.memory());
            }
            if (into != null) {
              Packing.unpack(total.memory(), 0, into, 0, layout, 0, layout.size());
            }
          }
        });
  }

  private static void broadcast(Trees tree, MemorySegment data, boolean isRoot) {
    try (var shared = ScratchBuffer.standIn(data, isRoot)) {
      tree.broadcast(shared.memory());
      if (!isRoot) {
        shared.copyBack(data, data.byteSize());
      }
    }
  }

  private void gather(Trees tree, int root, MemorySegment source, @Nullable MemorySegment all) {
    try (var shares = ScratchBuffer.of(tree.subtreeSize() * source.byteSize())) {
      tree.gather(shares.memory().copyFrom(source));
      if (all != null) {
        rotate(shares.memory(), all, (size - root) * source.byteSize());
      }
    }
  }

  /** Converts between rank order and the tree's order, which starts at the root. */
  private static void rotate(MemorySegment from, MemorySegment to, long firstByte) {
    long rest = from.byteSize() - firstByte;
    MemorySegment.copy(from, firstByte, to, 0, rest);
    MemorySegment.copy(from, 0, to, rest, firstByte);
  }

  private MemorySegment allShares(
      @Nullable MemorySegment buffer, long share, String role, boolean written) {
    Layout all = Layout.block(share * size);
    return Checks.buffer(buffer, all, role, written).asSlice(0, all.size());
  }

  private void checkRoot(int root) {
    if (root < 0 || root >= size) {
      throw Checks.badRank(ErrorClass.ROOT, root, size);
    }
  }
}
