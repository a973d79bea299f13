// Orthogonal projectors at some nodes, which take from a vector the directions that a constraint
// holds there. They are the blocks of M that are not diagonal. Boundaries make and apply them.
// Nothing here communicates, and equal copies of a node stay equal.
#ifndef NEKADJ_SEM_SPACE_PROJECTORS_H
#define NEKADJ_SEM_SPACE_PROJECTORS_H

#include "sem/mesh/matrix.h"
#include "sem/mesh/mesh.h"

// Directions within this angle count as one, since mesh files may hold single precision.
#define SAME_DIRECTION 2e-3

typedef struct {
  LocalIndex node;
  Matrix matrix;
} Projector;

// A zeroed list changes nothing.
typedef struct {
  int64_t count, capacity;
  Projector *items;
} Projectors;

// Returns the projector that removes some unit directions n, given the sum of their n n'.
Matrix projector_without(Matrix held);

// Check the pool after.
void projectors_add(Projectors *self, Pool *pool, Projector projector);

// Projects a vector field, or a load, in place.
void projectors_apply(const Projectors *self, const Mesh *mesh, double *field);

#endif
