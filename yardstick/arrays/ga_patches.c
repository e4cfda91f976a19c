/* The twin of ArrayPatches.java on Global Arrays. Prints "scenario,microseconds" lines. */
#include <ga.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

enum { SIDE = 1500, PLACES = 8 };
static const double WARM_S = 0.1, TIMED_S = 0.3;
static int array;

/* The corner of a step's patch, in rank 1's block. */
static int top(long step) { return SIDE + step % PLACES * 59; }
static int left(long step) { return step % PLACES * 61; }

static void move(int accumulates, int side, long step, double *values) {
  int lo[] = {top(step), left(step)}, hi[] = {lo[0] + side - 1, lo[1] + side - 1};
  double one = 1;
  if (accumulates) NGA_Acc(array, lo, hi, values, &side, &one);
  else NGA_Get(array, lo, hi, values, &side);
}

/* NGA_Acc need not wait for the owner, so only the fence after the last one does. */
static double run(int accumulates, int side, double seconds, long *steps, double *values) {
  long first = *steps;
  double start = MPI_Wtime();
  GA_Init_fence();
  do {
    for (int i = 0; i < PLACES; i++) move(accumulates, side, (*steps)++, values);
  } while (MPI_Wtime() - start < seconds);
  GA_Fence();
  return (MPI_Wtime() - start) * 1e6 / (*steps - first);
}

static void scenario(int accumulates, int side) {
  int shape[] = {2 * SIDE, SIDE}, chunk[] = {SIDE, SIDE}, lo[2], hi[2], stride;
  array = NGA_Create(C_DBL, 2, shape, "patches", chunk);
  double *block, *values = malloc(sizeof(double) * side * side), us = 0, gain = 0;
  NGA_Distribution(array, GA_Nodeid(), lo, hi);
  if (lo[0] != GA_Nodeid() * SIDE || hi[1] != SIDE - 1) GA_Error("the blocks are not whole rows", 1);
  NGA_Access(array, lo, hi, &block, &stride);
  for (int i = 0; i < SIDE * SIDE; i++) block[i] = i;
  NGA_Release_update(array, lo, hi);
  GA_Sync();

  long steps = 0;
  if (GA_Nodeid() == 0) {
    for (int i = 0; i < side * side; i++) values[i] = 1;
    run(accumulates, side, WARM_S, &steps, values);
    us = run(accumulates, side, TIMED_S, &steps, values);
    for (int i = 0; i < side * side && !accumulates; i++) {
      if (values[i] != (top(steps - 1) - SIDE + i / side) * SIDE + left(steps - 1) + i % side) GA_Error("wrong get", i);
    }
  }
  GA_Sync();
  NGA_Access(array, lo, hi, &block, &stride);
  for (int i = 0; i < SIDE * SIDE; i++) gain += block[i] - i;
  NGA_Release(array, lo, hi);
  GA_Dgop(&gain, 1, "+");
  if (GA_Nodeid() == 0) {
    if (gain != (accumulates ? (double)steps * side * side : 0)) GA_Error("wrong sum", 1);
    printf("%s_%d,%f\n", accumulates ? "accumulate" : "get", side, us);
    fflush(stdout);
  }
  free(values);
  GA_Destroy(array);
}

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  GA_Initialize();
  for (int side = 64; side <= 1024; side *= 16) {
    scenario(0, side);
    scenario(1, side);
  }
  GA_Terminate();
  MPI_Finalize();
}
