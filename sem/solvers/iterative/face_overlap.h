// The layer of pressure points behind each face of an element, and their trade between neighbors,
// which gives schwarz.c its overlap.
//
// A face has as many inner nodes as there are pressure points behind it. Neighbors meet at those
// nodes as they do for a sum of loads: each adds its value, and the rest of the sum is the other's.
#ifndef NEKADJ_SEM_SOLVERS_ITERATIVE_FACE_OVERLAP_H
#define NEKADJ_SEM_SOLVERS_ITERATIVE_FACE_OVERLAP_H

#include "sem/space/subset.h"

typedef struct {
  LocalIndex element_count;
  int count, on_side; // on an element, where they go side by side; and on one side
  int *nodes,
      *pressures; // [point]: the indices, in an element, of the node and the point behind it
  Subset faces;
  double *sent; // [element][point]
  double *sums;
} FaceOverlap;

// Collective. They live in the pool.
bool face_overlap_init(FaceOverlap *overlap, Pool *pool, const Mesh *mesh, Error *error);

// Collective. Trades what `sent` holds.
void face_overlap_trade(const FaceOverlap *overlap);

// What the neighbor sent to the place `at` of `sent`, to rounding; zero on the boundary.
static inline double face_overlap_received(const FaceOverlap *overlap, size_t at) {
  return overlap->sums[overlap->faces.slots[at]] - overlap->sent[at];
}

#endif
