// The mesh of a mesh file.
#ifndef NEKADJ_SEM_MESH_INPUT_MESH_UNSTRUCTURED_H
#define NEKADJ_SEM_MESH_INPUT_MESH_UNSTRUCTURED_H

#include "sem/mesh/input/input_mesh.h"
#include "sem/mesh/mesh.h"

// Collective, on no more ranks than there are elements. Rank 0's input mesh is joined. Elements
// keep their numbers and their own axes.
bool mesh_create_unstructured(MPI_Comm comm, const InputMesh *input, int order, Mesh **created,
                              Error *error);

#endif
