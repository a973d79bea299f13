// The solver for any mesh.
#ifndef NEKADJ_SEM_SOLVERS_ITERATIVE_ITERATIVE_H
#define NEKADJ_SEM_SOLVERS_ITERATIVE_ITERATIVE_H

#include "sem/solvers/solver.h"

// Collective. On failure the caller destroys what was created.
bool iterative_create(const Boundary *boundary, const Problem *problem, Solver **created,
                      Error *error);

#endif
