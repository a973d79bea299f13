// The exact solver for boxes, by fast diagonalization.
#ifndef NEKADJ_SEM_SOLVERS_DIRECT_DIRECT_H
#define NEKADJ_SEM_SOLVERS_DIRECT_DIRECT_H

#include "sem/solvers/solver.h"

// Collective. On failure the caller destroys what was created.
bool direct_create(const Boundary *boundary, const Problem *problem, Solver **created,
                   Error *error);

#endif
