// The partitioning of an input mesh among ranks, by METIS's recursive bisection of the graph of
// elements that share a face. input_mesh_deal.c calls it on rank 0.
#ifndef NEKADJ_SEM_MESH_INPUT_INPUT_MESH_PARTITION_H
#define NEKADJ_SEM_MESH_INPUT_INPUT_MESH_PARTITION_H

#include "sem/mesh/input/input_mesh.h"

// Gives each element of a joined mesh a part, and each part an element; there are no more parts
// than elements. The same mesh is always divided in the same way. Not collective.
bool input_mesh_partition(const InputMesh *mesh, int part_count, int *parts, Error *error);

#endif
