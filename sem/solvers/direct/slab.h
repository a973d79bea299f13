// The solve along one axis of a box by static condensation. separable.c calls it in place of that
// axis's transform.
//
// Each element's inside is diagonalized, which leaves a tridiagonal system in the elements' ends
// for each line. That costs far less than a transform of the whole axis. A rank condenses its own
// slab of the axis down to two ends, so only a few planes travel, where a transpose would move them
// all. It needs a diagonal mass matrix: the velocity has one, and the pressure has not.
#ifndef NEKADJ_SEM_SOLVERS_DIRECT_SLAB_H
#define NEKADJ_SEM_SOLVERS_DIRECT_SLAB_H

#include "sem/element/product.h"
#include "sem/solvers/direct/modes.h"
#include "sem/solvers/direct/transpose.h"

// The element from -1 to 1.
typedef struct {
  int count;                       // of the modes inside it, and of the nodes there
  double *analysis, *synthesis;    // [mode][node] and [node][mode]
  const double *values;            // [mode]
  double couplings[2][MAX_POINTS]; // [mode]: the stiffness between an end and a mode
  double mass, stiffness[2];       // of an end; the latter with itself and with the other
  Product product;                 // of a batch of lines with either matrix
} SlabElement;

typedef struct {
  MPI_Comm comm;        // the ranks along the axis
  BoundaryKind ends[2]; // of the whole axis
  double transfers[2];  // at the ends of the slab
  int elements, rows;   // on a periodic axis with one rank, the last end is the first row again
  const double *edges;
  SlabElement reference;
} Slab;

// Collective on the mesh. The slab lives in the pool.
bool slab_init(Slab *slab, Pool *pool, const Boundary *boundary, int axis,
               const double transfers[2], MPI_Comm comm, Error *error);

// For one scalar, as [outer][axis][inner], which is in modes along the other axes.
typedef struct {
  const Slab *slab;
  bool fixed[2]; // ends of the slab
  size_t inner, lines;
  const double *across; // [outer][inner]: the sum of a line's eigenvalues along the other axes
  size_t spare_size;    // the doubles that a solve needs besides its data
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
