package dev.oriel.global.array;

import dev.oriel.Communicator;
import dev.oriel.Datatype;
import dev.oriel.Request;
import dev.oriel.WindowAccess;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;

/** Turns a call on a rectangular patch into one operation for each rank that owns some of it. */
public final class Patches {
  /** Issues the operation on one owner's piece, whose shapes there and here are given. */
  @FunctionalInterface
  public interface Move {
    void issue(int rank, long displacement, Datatype there, MemorySegment buffer, Datatype here);
  }

  /** The same with a request. */
  @FunctionalInterface
  public interface Start {
    Request issue(int rank, long displacement, Datatype there, MemorySegment buffer, Datatype here);
  }

  private final WindowAccess window;
  private final Grid grid;
  private final Datatype element;

  public Patches(ArrayAccess array) {
    window = array.window();
    grid = array.grid();
    element = array.type().datatype();
  }

  public void run(long[] from, long[] to, MemorySegment values, Move move) {
    var owners = new Owners(window);
    owners.run(() -> issue(owners, from, to, values, move));
  }

  public Request start(long[] from, long[] to, MemorySegment values, Start start) {
    var requests = new ArrayList<Request>();
    Move move =
        (rank, displacement, there, buffer, here) ->
            requests.add(start.issue(rank, displacement, there, buffer, here));
    var owners = new Owners(window);
    owners.start(() -> issue(owners, from, to, values, move));
    return Request.allOf(requests.toArray(Request[]::new));
  }

  private void issue(Owners owners, long[] from, long[] to, MemorySegment values, Move move) {
    long[] lengths = grid.patch(from, to);
    MemorySegment buffer = ArrayChecks.values(values, Grid.product(lengths));
    if (buffer.byteSize() == 0) {
      // This still checks the window and the op, and gives a request.
      move.issue(Communicator.PROC_NULL, 0, element, buffer, element);
    } else {
      split(owners, from, to, buffer, Grid.strides(lengths), move);
    }
  }

  /** Issues a patch that is not empty, and that starts where the buffer does. */
  void split(
      Owners owners, long[] from, long[] to, MemorySegment buffer, long[] strides, Move move) {
    long[] corner = from.clone();
    long[] lengths = new long[from.length];
    while (true) {
      Grid.Block block = grid.blockOf(corner, 0);
      long skipped = 0;
      for (int d = 0; d < corner.length; d++) {
        lengths[d] = Math.min(to[d], block.to()[d]) - corner[d];
        skipped += (corner[d] - from[d]) * strides[d];
      }
      // The place is in the displacement, so that the owner need learn each shape only once.
      long displacement = block.placeOf(corner, 0);
      Datatype there = box(lengths, block.strides());
      Datatype here = box(lengths, strides);
      MemorySegment piece = buffer.asSlice(skipped * Long.BYTES);
      owners.issue(block.rank(), () -> move.issue(block.rank(), displacement, there, piece, here));

      int d = corner.length - 1;
      for (; d >= 0 && block.to()[d] >= to[d]; d--) {
        corner[d] = from[d];
      }
      if (d < 0) {
        return;
      }
      corner[d] = block.to()[d];
    }
  }

  private Datatype box(long[] lengths, long[] strides) {
    Datatype box = element;
    for (int d = lengths.length - 1; d >= 0; d--) {
      if (lengths[d] > 1) {
        box = box.hvector(lengths[d], 1, strides[d] * Long.BYTES);
      }
    }
    return box;
  }
}
