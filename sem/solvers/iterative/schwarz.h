// Overlapping Schwarz for the pressure, after Fischer and Lottes. Each element solves the problem
// of a box of about its size by fast diagonalization. It overlaps each neighbor by one function
// across their face: a ramp that spans the whole neighbor. That costs no more than the usual layer
// of points, and minds thin elements far less. preconditioner.c calls it. Both functions are
// collective.
#ifndef NEKADJ_SEM_SOLVERS_ITERATIVE_SCHWARZ_H
#define NEKADJ_SEM_SOLVERS_ITERATIVE_SCHWARZ_H

#include "sem/operators/boundary.h"
#include "sem/solvers/iterative/face_overlap.h"

typedef struct Schwarz Schwarz;

// It lives in the pool.
bool schwarz_create(Pool *pool, const Boundary *boundary, const FaceOverlap *overlap,
                    Schwarz **created, Error *error);

// pressure += roughly E^-1 residual, but for what is smooth over many elements.
void schwarz_add(const Schwarz *self, const double *residual, double *pressure);

#endif
