// Fast diagonalization for a batch of elements, each with eigenvectors of its own. It inverts a sum
// of Kronecker products on every element's lattice. Schwarz's method calls it.
#ifndef NEKADJ_SEM_ELEMENT_LOCAL_SOLVE_H
#define NEKADJ_SEM_ELEMENT_LOCAL_SOLVE_H

#include "base/pool.h"
#include "sem/element/lanes.h"
#include "sem/element/read_ahead.h"

typedef struct {
  Lanes *to_modes;   // [mode][point]
  Lanes *from_modes; // [point][mode]
  Lanes *values;     // [mode]
} LocalAxis;

typedef struct {
  int dimension, size; // the latter along an axis, and at least 4
  LocalAxis axes[3];
  size_t bytes; // of all their arrays, which follow one another
} LocalSolve;

// Its matrices start as zeros, and its eigenvalues as ones. Check the pool after.
LocalSolve local_solve_create(Pool *pool, int dimension, int size);

// Solves in place, for one component. `spare` has the same layout. If the first modes' eigenvalues
// add up to zero, their product is dropped.
void local_solve_apply(const LocalSolve *solve, LaneField data, Lanes *spare, ReadAhead *ahead);

#endif
