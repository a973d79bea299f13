// The distribution of an input mesh's elements from rank 0 to all ranks, with what
// mesh_unstructured.c needs to number their nodes.
//
// Each element has a lattice of four points an axis: one point on a corner, two inside an edge and
// four inside a face. Points that joined faces lay on one another form a class. The order of the
// classes on an edge or a face orients it alike for all its elements, even where a periodic mesh is
// so thin that corners alone could not.
#ifndef NEKADJ_SEM_MESH_INPUT_INPUT_MESH_DEAL_H
#define NEKADJ_SEM_MESH_INPUT_INPUT_MESH_DEAL_H

#include "sem/mesh/input/input_mesh.h"

typedef struct {
  int number; // in the file, from 0
  InputElement element;
  int classes[64];
  uint64_t shared; // a bit for each lattice point whose class another rank holds too
} DealtElement;

// Gives this rank its elements, by ascending number, in the pool. Rank 0's mesh must be joined.
// Collective.
bool input_mesh_deal(MPI_Comm comm, const InputMesh *mesh, Pool *pool, int *count,
                     DealtElement **elements, Error *error);

#endif
