// The part of a run's identity that comes from a mesh file, besides its positions. These digests
// depend neither on the ranks nor on how the file numbers its nodes. Stored runs hold them, so
// their definitions cannot change. The first two functions are collective.
#ifndef NEKADJ_APP_IDENTITY_IDENTITY_MESH_H
#define NEKADJ_APP_IDENTITY_IDENTITY_MESH_H

#include "app/identity/digest.h"
#include "lib/case/boundaries/scalar_codes.h"
#include "sem/space/space.h"
#include "sem/stepping/problem.h"

// Returns a digest of which points of the elements are one node. It changes with periodic pairs, or
// with a slit such as a thin plate makes. `field` is scratch of a velocity's size, and `scratch`
// has room for one element's values.
Digest identity_of_connections(const Space *space, double *field, double *scratch);

// Returns a digest of the boundary that each face is in: its name, its kind, and which velocity
// wins where two meet.
Digest identity_of_faces(const Mesh *mesh, const Problem *problem, const Label *names);

// Returns a digest of a scalar's records in the file: their faces, codes and numbers.
Digest identity_of_codes(const ScalarCodes *codes);

#endif
