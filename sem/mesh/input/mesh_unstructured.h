// The constructor of a Mesh from the elements of a mesh file. It deals them to the ranks, and
// numbers and places their nodes.
#ifndef NEKADJ_SEM_MESH_INPUT_MESH_UNSTRUCTURED_H
#define NEKADJ_SEM_MESH_INPUT_MESH_UNSTRUCTURED_H

#include "sem/mesh/input/input_mesh.h"
#include "sem/mesh/mesh.h"

// Creates the mesh from rank 0's input mesh, which must be joined. Elements keep their numbers and
// their own axes. Collective, on no more ranks than there are elements.
bool mesh_create_unstructured(MPI_Comm comm, const InputMesh *input, int order, Mesh **created,
                              Error *error);

// Gives the rank that each of this rank's elements would be on, were there `ranks` of them. The
// input mesh must still be there. Collective.
bool mesh_unstructured_relocate(const Mesh *mesh, int ranks, int *owners, Error *error);

#endif
