// A field on a mesh's nodes, served as a function of position. Nothing here is collective.
#ifndef NEKADJ_IO_NODAL_FUNCTION_H
#define NEKADJ_IO_NODAL_FUNCTION_H

#include "sem/mesh.h"

// The function lives in the pool, and the mesh and the field outlive it. It knows only the exact
// positions of this rank's nodes, and fails elsewhere.
bool nodal_function_create(Pool *pool, const Mesh *mesh, const double *field,
                           VectorFunction *function, Error *error);

#endif
