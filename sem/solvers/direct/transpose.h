// A pencil transpose, for separable.c and slab.c: the ranks along one axis trade pieces, so that
// each holds the whole of that axis and a share of another.
#ifndef NEKADJ_SEM_SOLVERS_DIRECT_TRANSPOSE_H
#define NEKADJ_SEM_SOLVERS_DIRECT_TRANSPOSE_H

#include "base/profiler.h"

// An array that moves to and fro between two buffers.
typedef struct {
  double *data, *spare;
} Buffers;

static inline void buffers_swap(Buffers *buffers) {
  *buffers = (Buffers){buffers->spare, buffers->data};
}

// A rank's array, with x fastest, cut along one axis into a piece for each rank.
typedef struct {
  int extents[3];
  int axis;
  int *starts;           // along the axis: [ranks + 1]
  int *counts, *offsets; // of the pieces, once packed
} Cut;

typedef struct {
  MPI_Comm comm;
  int ranks;
  Cut before, after;
} Transpose;

// `starts` says which part of the `gathered` axis each rank holds before. The `shared` axis is
// whole before, and dealt evenly after. Check the pool after.
Transpose transpose_plan(Pool *pool, MPI_Comm comm, const int extents[3], int gathered, int *starts,
                         int shared);

// Collective.
void transpose_forward(const Transpose *transpose, Profiler *profiler, Buffers *buffers);
void transpose_backward(const Transpose *transpose, Profiler *profiler, Buffers *buffers);

#endif
