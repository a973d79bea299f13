// The part of a run's identity that comes from a mesh file, besides its positions. These digests
// depend neither on the ranks nor on how the file numbers its nodes. Stored runs hold them, so
// their definitions cannot change. Both functions are collective.
#ifndef NEKADJ_APP_RESUME_IDENTITY_MESH_H
#define NEKADJ_APP_RESUME_IDENTITY_MESH_H

#include "app/resume/digest.h"
#include "sem/mesh/input/input_mesh.h"
#include "sem/stepping/problem.h"

// Returns a digest of which points of the elements are one node. It changes with periodic pairs, or
// with a slit such as a thin plate makes. `field` is scratch of a velocity's size, and `scratch`
// has room for one element's values.
Digest identity_of_connections(const Space *space, double *field, double *scratch);

// Returns a digest of the boundary that each face is in: its name, its kind, and which velocity
// wins where two meet.
Digest identity_of_faces(const Mesh *mesh, const Problem *problem, const Label *names);

#endif
