// Combines the copies of nodes that several ranks hold.
#ifndef NEKADJ_SEM_MESH_HALO_H
#define NEKADJ_SEM_MESH_HALO_H

#include "sem/mesh/mesh.h"

typedef struct Halo Halo;

typedef enum {
  HALO_SUM,
  HALO_MAX,
  HALO_FIRST, // the copy of the lowest rank
} HaloOperation;

// A rank's nodes, and those of them that another rank may hold too.
typedef struct {
  const Mesh *mesh;
  LocalIndex count, border_count;
  const GlobalIndex *ids;
  const LocalIndex *border;
  int most_components;
} NodeSet;

// Collective. Finds who shares the border nodes: the mesh's, or a set's. The halo lives in the
// pool.
bool halo_create(Pool *pool, const Mesh *mesh, Halo **created, Error *error);
bool halo_create_for(Pool *pool, const NodeSet *set, Halo **created, Error *error);

// Collective. `values` is [component][node]. Every rank takes the copies in the order of the ranks,
// so that all get the same bits.
void halo_combine(const Halo *halo, HaloOperation operation, int components, double *values);

#endif
