package dev.oriel.it.mpi;

import dev.oriel.LockType;
import dev.oriel.Window;
import java.nio.LongBuffer;
import java.util.Arrays;
import mpi.MPI;
import mpi.MPIException;
import mpi.Win;

/**
 * Times lock, put and unlock through both APIs, on two ranks. docs/mpi-module.md has the method.
 */
final class LayerCost {
  private static final long WARM_UP_NANOS = 3_000_000_000L;
  private static final int ROUNDS = 200;
  private static final int STEPS = 500;
  private static final int TARGET = 1;

  private final LongBuffer value = MPI.newLongBuffer(1);
  private final Win win;
  private final Window window;
  private long steps;

  private LayerCost() throws MPIException {
    win = new Win(1, 1, MPI.INFO_NULL, MPI.COMM_WORLD, value, Win.FLAVOR_PRIVATE);
    window = win.getWindow();
  }

  public static void main(String[] args) throws MPIException {
    MPI.Init(args);
    var cost = new LayerCost();
    if (MPI.COMM_WORLD.getRank() == 0) {
      cost.measure();
    }
    MPI.COMM_WORLD.barrier();
    long[] steps = {cost.steps};
    MPI.COMM_WORLD.bcast(steps, 1, MPI.LONG, 0);
    if (MPI.COMM_WORLD.getRank() == TARGET && cost.win.getBuffer().getLong(0) != steps[0]) {
      throw new AssertionError("the last put did not arrive");
    }
    MPI.Finalize();
  }

  private void measure() throws MPIException {
    double[] own = new double[ROUNDS];
    double[] layered = new double[ROUNDS];
    double[] ratios = new double[ROUNDS];
    for (long start = System.nanoTime(); System.nanoTime() - start < WARM_UP_NANOS; ) {
      timeOwn();
      timeLayered();
    }
    for (int round = 0; round < ROUNDS; round++) {
      if (round % 2 == 0) {
        own[round] = timeOwn();
        layered[round] = timeLayered();
      } else {
        layered[round] = timeLayered();
        own[round] = timeOwn();
      }
      ratios[round] = layered[round] / own[round];
    }
    System.out.printf(
        "dev.oriel %.3f us, mpi %.3f us, ratio %.3f (quartiles %.3f and %.3f)%n",
        quartile(own, 2),
        quartile(layered, 2),
        quartile(ratios, 2),
        quartile(ratios, 1),
        quartile(ratios, 3));
  }

  private double timeOwn() {
    long start = System.nanoTime();
    for (int i = 0; i < STEPS; i++) {
      window.lock(LockType.EXCLUSIVE, TARGET);
      window.putLong(TARGET, 0, ++steps);
      window.unlock(TARGET);
    }
    return (System.nanoTime() - start) / 1e3 / STEPS;
  }

  private double timeLayered() throws MPIException {
    long start = System.nanoTime();
    for (int i = 0; i < STEPS; i++) {
      value.put(0, ++steps);
      win.lock(MPI.LOCK_EXCLUSIVE, TARGET, 0);
      win.put(value, 1, MPI.LONG, TARGET, 0, 1, MPI.LONG);
      win.unlock(TARGET);
    }
    return (System.nanoTime() - start) / 1e3 / STEPS;
  }

  private static double quartile(double[] samples, int which) {
    return Arrays.stream(samples).sorted().toArray()[samples.length * which / 4];
  }
}
