// The same few nodes of every element, such as its corners, numbered compactly and with a halo of
// their own. The pressure's preconditioners exchange values through them.
#ifndef NEKADJ_SEM_SPACE_SUBSET_H
#define NEKADJ_SEM_SPACE_SUBSET_H

#include "sem/mesh/halo.h"

typedef struct {
  LocalIndex count;
  LocalIndex *slots; // [element][point]: which of them is there
  Halo *halo;        // for one component
} Subset;

// Collective. `points` are indices in an element, and the same set however it is turned. The subset
// lives in the pool.
bool subset_init(Subset *subset, Pool *pool, const Mesh *mesh, int point_count, const int *points,
                 Error *error);

#endif
