package dev.oriel.it.mpi;

import static dev.oriel.it.mpi.Expect.direct;
import static dev.oriel.it.mpi.Expect.ints;
import static dev.oriel.it.mpi.Expect.refused;
import static mpi.MPI.INT;

import java.nio.IntBuffer;
import java.util.Arrays;
import java.util.function.IntBinaryOperator;
import java.util.function.IntUnaryOperator;
import mpi.Comm;
import mpi.Datatype;
import mpi.MPI;
import mpi.MPIException;

/** The collective calls that move data, each held to what it must leave in every buffer. */
final class MovementTour extends Collecting {
  /** Uneven shares lie in slots of this many items, in the reverse order of the ranks. */
  private final int slot = 2 * count + 1;

  private final int[] displs = ints(size, r -> (size - 1 - r) * slot);
  private final int[] counts = uneven(1);
  private final int own = counts[rank];
  private final int room = size * slot;

  MovementTour(int count, int stride, boolean blocks) throws MPIException {
    super(count, stride, blocks);
  }

  void run() throws MPIException {
    even();
    evenInPlace();
    gatherv();
    scatterv();
    allGatherv();
    allToAll();
    misuse();
  }

  private static int value(int owner, int index) {
    return 1_000_000 * owner + index;
  }

  /** Returns what uneven shares hold, by place in their buffer. */
  private IntUnaryOperator slots(int[] lengths, IntBinaryOperator value) {
    return i -> {
      int owner = size - 1 - i / slot;
      return i % slot < lengths[owner] ? value.applyAsInt(owner, i % slot) : UNTOUCHED;
    };
  }

  private IntBuffer onlyOwnShare() {
    return items(room, slots(counts, (r, i) -> r == rank ? value(r, i) : UNTOUCHED));
  }

  private void even() throws MPIException {
    call(world::barrier, world::iBarrier);
    IntBuffer data = items(count, i -> value(rank, i));
    call(() -> world.bcast(data, count, type, root), () -> world.iBcast(data, count, type, root));
    hasItems(data, count, i -> value(root, i));

    IntBuffer mine = direct(count, i -> rank * count + i);
    IntBuffer all = blank(size * count);
    call(
        () -> world.gather(mine, count, INT, all, count, type, root),
        () -> world.iGather(mine, count, INT, all, count, type, root));
    hasItems(all, rank == root ? size * count : 0, i -> i);
    call(
        () -> world.scatter(all, count, type, data, count, type, root),
        () -> world.iScatter(all, count, type, data, count, type, root));
    hasItems(data, count, mine::get);
    IntBuffer everywhere = blank(size * count);
    call(
        () -> world.allGather(data, count, type, everywhere, count, type),
        () -> world.iAllGather(data, count, type, everywhere, count, type));
    hasItems(everywhere, size * count, i -> i);
  }

  private void evenInPlace() throws MPIException {
    int total = size * count;
    IntUnaryOperator placed = i -> i / count == rank ? i : UNTOUCHED;
    IntUnaryOperator result = i -> rank == root ? i : rank * count + i;
    IntBuffer gathered = rank == root ? items(total, placed) : items(count, result);
    call(
        () -> world.gather(gathered, count, type, root),
        () -> world.iGather(gathered, count, type, root));
    hasItems(gathered, rank == root ? total : count, result);
    IntBuffer dealt = rank == root ? gathered.asReadOnlyBuffer() : blank(count);
    call(
        () -> world.scatter(dealt, count, type, root),
        () -> world.iScatter(dealt, count, type, root));
    hasItems(dealt, rank == root ? total : count, result);
    IntBuffer all = items(total, placed);
    call(() -> world.allGather(all, count, type), () -> world.iAllGather(all, count, type));
    hasItems(all, total, i -> i);
  }

  private void gatherv() throws MPIException {
    IntBuffer mine = items(own, i -> value(rank, i));
    IntBuffer all = blank(room);
    int[] atRoot = rank == root ? counts : null;
    call(
        () -> world.gatherv(mine, own, type, all, atRoot, displs, type, root),
        () -> world.iGatherv(mine, own, type, all, atRoot, displs, type, root));
    hasItems(all, rank == root ? room : 0, slots(counts, MovementTour::value));
    if (rank == root) {
      IntBuffer placed = onlyOwnShare();
      call(
          () -> world.gatherv(placed, counts, displs, type, root),
          () -> world.iGatherv(placed, counts, displs, type, root));
      hasItems(placed, room, slots(counts, MovementTour::value));
    } else {
      call(() -> world.gatherv(mine, own, type, root), () -> world.iGatherv(mine, own, type, root));
    }
  }

  private void scatterv() throws MPIException {
    IntBuffer all = rank == root ? items(room, slots(counts, MovementTour::value)) : null;
    IntBuffer mine = blank(own);
    call(
        () -> world.scatterv(all, counts, displs, type, mine, own, type, root),
        () -> world.iScatterv(all, counts, displs, type, mine, own, type, root));
    hasItems(mine, own, i -> value(rank, i));
    if (rank == root) {
      IntBuffer fixed = all.asReadOnlyBuffer();
      call(
          () -> world.scatterv(fixed, counts, displs, type, root),
          () -> world.iScatterv(fixed, counts, displs, type, root));
    } else {
      IntBuffer again = blank(own);
      call(
          () -> world.scatterv(again, own, type, root),
          () -> world.iScatterv(again, own, type, root));
      hasItems(again, own, i -> value(rank, i));
    }
  }

  private void allGatherv() throws MPIException {
    IntBuffer mine = IntBuffer.wrap(ints(own, i -> value(rank, i)));
    IntBuffer all = blank(room);
    call(
        () -> world.allGatherv(mine, own, INT, all, counts, displs, type),
        () -> world.iAllGatherv(mine, own, INT, all, counts, displs, type));
    hasItems(all, room, slots(counts, MovementTour::value));
    IntBuffer placed = onlyOwnShare();
    call(
        () -> world.allGatherv(placed, counts, displs, type),
        () -> world.iAllGatherv(placed, counts, displs, type));
    hasItems(placed, room, slots(counts, MovementTour::value));
    int[] none = new int[size];
    int[] anywhere = ints(size, _ -> -5);
    call(
        () -> world.allGatherv(null, 0, type, null, none, anywhere, type),
        () -> world.iAllGatherv(null, 0, type, null, none, anywhere, type));
  }

  private void allToAll() throws MPIException {
    IntBuffer out = items(size * count, i -> value(rank, i));
    IntBuffer in = blank(size * count);
    call(
        () -> world.allToAll(out, count, type, in, count, type),
        () -> world.iAllToAll(out, count, type, in, count, type));
    hasItems(in, size * count, i -> value(i / count, rank * count + i % count));

    int[] sent = uneven(2 * rank + 1);
    int[] received = ints(size, r -> uneven(2 * r + 1)[rank]);
    IntBuffer shares = items(room, slots(sent, (to, i) -> value(rank * size + to, i)));
    IntUnaryOperator result = slots(received, (from, i) -> value(from * size + rank, i));
    IntBuffer uneven = blank(room);
    call(
        () -> world.allToAllv(shares, sent, displs, type, uneven, received, displs, type),
        () -> world.iAllToAllv(shares, sent, displs, type, uneven, received, displs, type));
    hasItems(uneven, room, result);

    // Each share leaves as one item of a type of its own.
    int[] ones = ints(size, _ -> 1);
    int[] bytes = ints(size, r -> displs[r] * stride * 4);
    var wholes = new Datatype[size];
    var types = new Datatype[size];
    for (int r = 0; r < size; r++) {
      wholes[r] = Datatype.createVector(sent[r], 1, stride, INT);
      wholes[r].commit();
      types[r] = received[r] == 0 ? null : type;
    }
    IntBuffer mixed = blank(room);
    call(
        () -> world.allToAllw(shares, ones, bytes, wholes, mixed, received, bytes, types),
        () -> world.iAllToAllw(shares, ones, bytes, wholes, mixed, received, bytes, types));
    hasItems(mixed, room, result);
  }

  private void misuse() throws MPIException {
    IntBuffer all = blank(size);
    int[] ones = ints(size, _ -> 1);
    int[] places = ints(size, r -> r);
    refusesShares(MPI.ERR_COUNT, "-7", all, ints(size, _ -> -7), places);
    refusesShares(MPI.ERR_ARG, "only " + (size - 1) + " counts", all, new int[size - 1], places);
    refusesShares(MPI.ERR_ARG, "displacements", all, ones, null);
    refusesShares(MPI.ERR_BUFFER, "offset 99", all, ones, ints(size, r -> 99 + r));
    refusesShares(MPI.ERR_BUFFER, "offset -1", all, ones, ints(size, r -> r - 1));
    refusesShares(MPI.ERR_BUFFER, "null", null, ones, places);
    refusesShares(MPI.ERR_BUFFER, "read-only", all.asReadOnlyBuffer(), ones, places);
    refused(
        MPI.ERR_COUNT,
        "8 bytes",
        () -> world.allGatherv(new int[2], 2, INT, all, ones, places, type));
    refused(
        MPI.ERR_TRUNCATE,
        "8 bytes to send, but 4",
        () -> world.allToAll(new int[2 * size], 2, INT, all, 1, type));
    refused(MPI.ERR_ROOT, "the other ranks", () -> world.gatherv(all, 1, type, rank));
    if (size > 1) {
      int[] same = new int[size];
      var types = new Datatype[size];
      Arrays.fill(types, type);
      refusesShares(MPI.ERR_ARG, "overlap: " + Arrays.toString(ones), all, ones, same);
      refused(
          MPI.ERR_ARG,
          "overlap: " + Arrays.toString(ones),
          () -> world.allToAllw(blank(1), ones, same, types, all, ones, same, types));
      refused(MPI.ERR_ROOT, "for the root", () -> world.scatterv(all, ones, places, type, next));

      Comm spoilt = world.dup();
      int[] mine = ints(size, r -> r == 0 && rank == 0 ? 0 : 1);
      refused(
          MPI.ERR_NOT_SAME,
          "has " + 4 * size,
          () ->
              call(
                  () -> spoilt.allGatherv(all, mine, places, type),
                  () -> spoilt.iAllGatherv(all, mine, places, type)));
      spoilt.free();
    }
    hasItems(all, 0, null);
  }

  private void refusesShares(int error, String words, IntBuffer all, int[] counts, int[] displs) {
    refused(
        error,
        words,
        () ->
            call(
                () -> world.allGatherv(all, counts, displs, type),
                () -> world.iAllGatherv(all, counts, displs, type)));
  }
}
