// The Laplacian by finite volumes, with a cell around each pressure point. It is close to E in
// spectrum however thin the elements are, and sparse enough for algebraic multigrid.
// preconditioner.c takes it where Schwarz's method fails.
#ifndef NEKADJ_SEM_SOLVERS_ITERATIVE_FINITE_VOLUMES_H
#define NEKADJ_SEM_SOLVERS_ITERATIVE_FINITE_VOLUMES_H

#include "sem/operators/boundary.h"
#include "sem/solvers/iterative/face_overlap.h"
#include "sem/solvers/iterative/multigrid.h"

// Collective. On failure the caller destroys what was created.
bool finite_volumes_create(const Boundary *boundary, const FaceOverlap *overlap,
                           Multigrid **created, Error *error);

#endif
