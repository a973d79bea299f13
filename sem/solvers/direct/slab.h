// The solve along an axis that is divided among ranks, by static condensation. separable.c calls it
// in place of that axis's transform.
//
// A rank diagonalizes the inside of its own slab of the axis. That leaves a system in the slabs'
// end nodes for each line, so only a few planes travel, where a transpose would move them all. It
// needs a diagonal mass matrix: the velocity has one, and the pressure has not.
#ifndef NEKADJ_SEM_SOLVERS_DIRECT_SLAB_H
#define NEKADJ_SEM_SOLVERS_DIRECT_SLAB_H

#include "sem/solvers/direct/transform.h"
#include "sem/solvers/direct/transpose.h"

typedef struct {
  MPI_Comm comm;                   // the ranks along the axis
  BoundaryKind ends[2];            // of the whole axis
  Modes inside;                    // zero at both ends of the slab
  double *couplings[2];            // [mode]: the stiffness between an end and a mode
  double stiffness[2][2], mass[2]; // of the ends
} Slab;

// Collective on the mesh. The slab lives in the pool.
bool slab_init(Slab *slab, Pool *pool, const Boundary *boundary, int axis,
               const double transfers[2], MPI_Comm comm, Error *error);

// For one scalar, as [outer][axis][inner], which is in modes along the other axes.
typedef struct {
  const Slab *slab;
  bool fixed[2];        // ends of the slab
  const double *across; // [outer][inner]: the sum of a line's eigenvalues along the other axes
  Transform transform;
  Transpose systems, solutions;
  double *planes[2];
} SlabSolver;

// Check the pool after.
SlabSolver slab_plan(Pool *pool, const Slab *slab, ModesKind kind, int outer, int inner,
                     const double *across);

// Collective on the slab's ranks. Inverts (shift + scale across) mass + scale stiffness, in
// buffers->data. The shift is positive.
void slab_solve(const SlabSolver *solver, double shift, double scale, Profiler *profiler,
                const Buffers *buffers);

#endif
