// The eigenvectors and eigenvalues along one axis of a box, laid out for its ranks. The direct
// solver makes them once, and separable.h transforms with them.
#ifndef NEKADJ_SEM_SOLVERS_DIRECT_MODES_H
#define NEKADJ_SEM_SOLVERS_DIRECT_MODES_H

#include "sem/solvers/line.h"

// The rows are the points along the axis of each rank in turn, so a node that two ranks hold has
// two equal rows: a product with the transpose sums its parts, and a product serves both copies. A
// fixed node's row is zero.
typedef struct {
  int rows, count;
  int *row_starts; // [ranks along the axis + 1]
  double *vectors; // [count][rows]
  double *values;  // a constant mode comes first, and its value is exactly zero
  // Where the rows mirror one another, the last `pairs` of them are the images of as many from
  // `first_paired` on. Then the first `even_count` modes are even, and the others odd.
  int first_paired, pairs, even_count;
} Modes;

// Collective. `transfers` are those of a Line. The modes live in the pool.
bool modes_init(Modes *modes, Pool *pool, const Boundary *boundary, int axis,
                const double transfers[2], ModesKind kind, Error *error);

// Not collective. Those of the velocity along a line that this rank has to itself.
bool modes_init_locally(Modes *modes, Pool *pool, const Line *line, Error *error);

#endif
