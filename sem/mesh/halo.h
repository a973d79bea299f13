// The halo exchange, which combines the copies of nodes that several ranks hold. With a sum it is
// the part of gather-scatter, or direct stiffness summation, that crosses ranks. Spaces and solvers
// call it.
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
  int most_components; // in one message, and at least 1; more take several
} NodeSet;

// Finds which ranks share the mesh's border nodes. The halo lives in the pool. Collective.
bool halo_create(Pool *pool, const Mesh *mesh, Halo **created, Error *error);

// Does the same for any set of nodes. Collective.
bool halo_create_for(Pool *pool, const NodeSet *set, Halo **created, Error *error);

// Replaces each copy of a shared node by the sum, the largest or the first of all its copies.
// `values` is [component][node], with any number of components. Every rank takes the copies in the
// same order, so that all get the same bits. Collective.
void halo_combine(const Halo *halo, HaloOperation operation, int components, double *values);

#endif
