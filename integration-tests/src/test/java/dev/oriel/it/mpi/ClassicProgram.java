package dev.oriel.it.mpi;

import java.nio.DoubleBuffer;
import java.nio.IntBuffer;
import mpi.Comm;
import mpi.Datatype;
import mpi.Group;
import mpi.MPI;
import mpi.MPIException;
import mpi.Request;
import mpi.Win;

/** Three familiar programs in one file, which uses only what Open MPI's bindings also had. */
public final class ClassicProgram {
  private static final Comm WORLD = MPI.COMM_WORLD;
  private static final int ROUNDS = 50;
  private static final int ROWS = 16;
  private static final int COLUMNS = 6;

  private ClassicProgram() {}

  public static void main(String[] args) throws MPIException {
    check("the arguments", MPI.Init(args).length, args.length);
    run();
    System.out.println("rank " + WORLD.getRank() + " of " + WORLD.getSize() + " is right");
    MPI.Finalize();
  }

  static void run() throws MPIException {
    counterUnderLocks();
    haloExchange();
    requests();
  }

  private static void counterUnderLocks() throws MPIException {
    IntBuffer counter = MPI.newIntBuffer(1);
    IntBuffer value = MPI.newIntBuffer(1);
    Win win = new Win(counter, WORLD.getRank() == 0 ? 1 : 0, 1, MPI.INFO_NULL, WORLD);
    for (int i = 0; i < ROUNDS; i++) {
      win.lock(MPI.LOCK_EXCLUSIVE, 0, 0);
      win.get(value, 1, MPI.INT, 0, 0, 1, MPI.INT);
      win.flush(0);
      value.put(0, value.get(0) + 1);
      win.put(value, 1, MPI.INT, 0, 0, 1, MPI.INT);
      win.unlock(0);
    }
    win.free();
    check("the counter", counter.get(0), WORLD.getRank() == 0 ? ROUNDS * WORLD.getSize() : 0);
  }

  private static void haloExchange() throws MPIException {
    int rank = WORLD.getRank();
    int left = rank > 0 ? rank - 1 : MPI.PROC_NULL;
    int right = rank < WORLD.getSize() - 1 ? rank + 1 : MPI.PROC_NULL;
    int[] present =
        java.util.stream.IntStream.of(left, right).filter(r -> r != MPI.PROC_NULL).toArray();
    Group neighbours = WORLD.getGroup().incl(present);
    DoubleBuffer grid = MPI.newDoubleBuffer(ROWS * COLUMNS);
    Datatype column = Datatype.createVector(ROWS, 1, COLUMNS, MPI.DOUBLE);
    column.commit();
    Win win = new Win(grid, ROWS * COLUMNS, 1, MPI.INFO_NULL, WORLD);
    for (int step = 0; step < 6; step++) {
      boolean fenced = step % 2 == 0;
      for (int i = 0; i < grid.capacity(); i++) {
        grid.put(i, cell(step, rank, i));
      }
      if (fenced) {
        win.fence(MPI.MODE_NOPRECEDE);
      } else {
        win.post(neighbours, 0);
        win.start(neighbours, 0);
      }
      win.put(MPI.slice(grid, 1), 1, column, left, COLUMNS - 1, 1, column);
      win.put(MPI.slice(grid, COLUMNS - 2), 1, column, right, 0, 1, column);
      if (fenced) {
        win.fence(MPI.MODE_NOSTORE | MPI.MODE_NOPUT | MPI.MODE_NOSUCCEED);
      } else {
        win.complete();
        win.waitFor();
      }
      for (int i = 0; i < grid.capacity(); i++) {
        int expected = cell(step, rank, i);
        if (i % COLUMNS == 0 && left != MPI.PROC_NULL) {
          expected = cell(step, left, i + COLUMNS - 2);
        } else if (i % COLUMNS == COLUMNS - 1 && right != MPI.PROC_NULL) {
          expected = cell(step, right, i - COLUMNS + 2);
        }
        check("cell " + i + " in step " + step, grid.get(i), expected);
      }
    }
    win.free();
    column.free();
  }

  private static int cell(int step, int rank, int index) {
    return 100_000 * step + 1000 * rank + index;
  }

  private static void requests() throws MPIException {
    int rank = WORLD.getRank();
    int size = WORLD.getSize();
    Win win = new Win(size, 1, MPI.INFO_NULL, WORLD, MPI.newIntBuffer(0), Win.FLAVOR_PRIVATE);
    IntBuffer mine = MPI.newIntBuffer(1).put(0, rank + 1);
    IntBuffer seen = MPI.newIntBuffer(size);
    Request[] requests = new Request[size];
    win.lockAll(0);
    for (int target = 0; target < size; target++) {
      requests[target] = win.rPut(mine, 1, MPI.INT, target, rank, 1, MPI.INT);
    }
    Request.waitAll(requests);
    win.flushAll();
    WORLD.barrier();
    for (int target = 0; target < size; target++) {
      requests[target] = win.rGet(MPI.slice(seen, target), 1, MPI.INT, target, target, 1, MPI.INT);
    }
    for (int i = 0; i < size; i++) {
      int target = Request.waitAny(requests);
      check("the value from rank " + target, seen.get(target), target + 1);
    }
    check("the requests left", Request.waitAny(requests), MPI.UNDEFINED);
    win.unlockAll();
    win.free();
  }

  private static void check(String what, double actual, double expected) {
    if (actual != expected) {
      throw new AssertionError(what + ": " + actual + " instead of " + expected);
    }
  }
}
