// Fast diagonalization, which inverts a sum of Kronecker products for one scalar on a box. The
// direct solver calls it for the pressure, and for each component of a field.
//
// With each axis's modes S, the inverse is S (shift + scale (lambda_x + lambda_y + lambda_z))^-1
// S'.
#ifndef NEKADJ_SEM_SOLVERS_DIRECT_SEPARABLE_H
#define NEKADJ_SEM_SOLVERS_DIRECT_SEPARABLE_H

#include "sem/solvers/direct/slab.h"
#include "sem/solvers/direct/transform.h"

// The change between points and modes along one axis, after a transpose if the axis is divided.
typedef struct {
  bool divided;
  Transpose transpose;
  Transform transform;
} Stage;

typedef struct {
  int stage_count;
  Stage stages[3];
  SlabSolver last_axis;    // in place of its stage, if it has a slab
  int extents[3];          // of this rank's block of modes
  const double *values[3]; // their eigenvalues; NULL for an axis without a stage
  size_t work_size;
} Separable;

// Along each axis of a scalar: the ranks, and its modes. A velocity component may instead have a
// slab, along the last axis that is divided, or the last of all if none is.
typedef struct {
  MPI_Comm ranks;
  const Modes *modes;
  const Slab *slab;
  ModesKind kind;
} SeparableAxis;

// Check the pool after.
Separable separable_plan(Pool *pool, int dimension, const SeparableAxis axes[3]);

// Collective. `in` and `out` are the rank's block of points, and may be one array. Each work array
// has work_size doubles. A mode whose divisor is zero is dropped.
void separable_solve(const Separable *separable, double shift, double scale, const double *in,
                     double *out, double *const work[2], Profiler *profiler);

#endif
