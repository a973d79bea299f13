// A nested dissection (George) of a rank's elements in two dimensions, as a binary tree that merges
// them into ever larger clusters. fronts.h turns it into an order of elimination.
#ifndef NEKADJ_SEM_SOLVERS_PLANAR_DISSECTION_H
#define NEKADJ_SEM_SOLVERS_PLANAR_DISSECTION_H

#include "sem/mesh/mesh.h"

// The tree in postfix form: push elements[i] on a stack, and merge the top two merges[i] times.
typedef struct {
  const Mesh *mesh;
  LocalIndex *elements;
  int *merges;
} Dissection;

// Collective. The dissection lives in the pool.
bool dissection_init(Dissection *dissection, Pool *pool, const Mesh *mesh, Error *error);

#endif
