// Combines the copies of nodes that several ranks hold.
#ifndef NEKADJ_SEM_HALO_H
#define NEKADJ_SEM_HALO_H

#include "sem/mesh.h"

typedef struct Halo Halo;

typedef enum {
  HALO_SUM,
  HALO_MAX,
  HALO_FIRST, // the copy of the lowest rank
} HaloOperation;

// Collective. Finds who shares the mesh's border nodes. The halo lives in the pool.
bool halo_create(Pool *pool, const Mesh *mesh, Halo **created, Error *error);

// Collective. `values` is [component][node], with at most `dimension` components. Every rank takes
// the copies in the order of the ranks, so that all get the same bits.
void halo_combine(const Halo *halo, HaloOperation operation, int components, double *values);

#endif
