// The length that a flow would be made dimensionless by, found from its mesh. The iterative
// solver's tolerances are relative to it.
#ifndef NEKADJ_SEM_SOLVERS_ITERATIVE_LENGTH_SCALE_H
#define NEKADJ_SEM_SOLVERS_ITERATIVE_LENGTH_SCALE_H

#include "sem/operators/boundary.h"

// Collective. The domain's width, or the size of a smaller boundary that fixes the velocity: a
// cavity's side, a pipe's bore, the diameter of a body in a wide stream.
double length_scale(const Boundary *boundary);

#endif
