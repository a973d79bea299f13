// The formulation of an optimization: which way it goes, and the limits that it keeps to. A case
// file is one source of it.
#ifndef NEKADJ_ADJOINT_OPTIMIZE_FORMULATION_H
#define NEKADJ_ADJOINT_OPTIMIZE_FORMULATION_H

#include <stdbool.h>

#include "base/range.h"

typedef struct {
  bool maximize;
  double initial_energy; // of the change to the initial field; zero leaves it free
  const bool *movable;   // [boundary]: those that the control `shape` may move

  const Range *bounds; // [control]: on a number's value, or on each of a signal's; or NULL
  int constraint_count;
  const int *constrained; // [constraint]: its term
  const Range *limits;    // [constraint]
} Formulation;

#endif
