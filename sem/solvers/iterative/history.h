// Guesses for the pressure solve, by Fischer's projection onto the last few solutions. Both
// functions are collective.
//
// A history's vectors are orthonormal by E, or zero, and the first j of them span the last j
// solutions. So the best guess in their span takes only inner products, and forgetting the oldest
// solution is dropping the last vector.
#ifndef NEKADJ_SEM_SOLVERS_ITERATIVE_HISTORY_H
#define NEKADJ_SEM_SOLVERS_ITERATIVE_HISTORY_H

#include "sem/solvers/solver.h"

// Replaces a right side by the guess, which has these amounts of the vectors. Returns false if it
// is zero.
bool history_guess(const Space *space, const PressureHistory *history, double *amounts,
                   double *pressure);

// Takes up the solution that is that guess plus a correction. `image` is E times the correction,
// which is used up.
void history_learn(const Space *space, const PressureHistory *history, const double *amounts,
                   double *correction, const double *image);

#endif
