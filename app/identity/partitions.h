// How the jobs of a run divided the mesh among their ranks. Their files do not say, so the identity
// keeps a hash for each number of ranks, and a resume makes sure that it would divide the mesh in
// the same way. Everything here is collective.
#ifndef NEKADJ_APP_IDENTITY_PARTITIONS_H
#define NEKADJ_APP_IDENTITY_PARTITIONS_H

#include <jansson.h>

#include "sem/mesh/mesh.h"

// Adds the present job's ranks and partition to an identity.
void partitions_describe(const Mesh *mesh, json_t *identity);

// Checks the partitions of a stored identity, which only rank 0 has, and adds them to the present
// one.
bool partitions_inherit(const Mesh *mesh, const json_t *stored, json_t *identity, Error *error);

#endif
