// Digests of what a mesh file gives besides positions. Neither depends on the ranks or on how the
// file numbers its nodes. Stored runs hold them, so their definitions cannot change. Both are
// collective.
#ifndef NEKADJ_APP_RESUME_IDENTITY_MESH_H
#define NEKADJ_APP_RESUME_IDENTITY_MESH_H

#include "app/resume/digest.h"
#include "sem/mesh/input/input_mesh.h"
#include "sem/space/space.h"

// Of which points of the elements are one node: so of periodic pairs, and of the slit at a plate.
// `field` is scratch of a velocity's size, and `scratch` has room for one element's values.
Digest identity_of_connections(const Space *space, double *field, double *scratch);

// Of the boundary that each face is in: its name, its kind, and which velocity wins where two meet.
Digest identity_of_faces(const Mesh *mesh, const Problem *problem, const Label *names);

#endif
