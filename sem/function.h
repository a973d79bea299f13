// Data that the user gives over space and time: an initial field, a force, boundary values.
#ifndef NEKADJ_SEM_FUNCTION_H
#define NEKADJ_SEM_FUNCTION_H

#include <stdbool.h>
#include <stddef.h>

#include "base/error.h"

// A vector function of position and time. A zeroed one is zero everywhere.
typedef struct {
  // Not collective. Positions and values hold `count` numbers for each axis, one axis after
  // another. Fails if a value is not finite.
  bool (*evaluate)(void *context, double time, size_t count, const double *positions,
                   double *values, Error *error);
  void *context;
  bool unsteady; // it depends on time
} VectorFunction;

#endif
