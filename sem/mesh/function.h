// Data that the user gives over space and time: an initial field, a force, boundary values. The
// flow samples them at its nodes, and the adjoint asks how they depend on the controls.
#ifndef NEKADJ_SEM_MESH_FUNCTION_H
#define NEKADJ_SEM_MESH_FUNCTION_H

#include <stdbool.h>
#include <stddef.h>

#include "base/error.h"

// A vector function: zero, callbacks, a steady field, or a sum of fields. A zeroed one is zero
// everywhere. The callbacks are not collective. Their arrays hold `count` numbers for each axis,
// one axis after another.
typedef struct {
  // Fails if a value is not finite.
  bool (*evaluate)(void *context, double time, size_t count, const double *positions,
                   double *values, Error *error);
  // Optional: the transpose of its derivative by the controls that are numbers. Adds to
  // slopes[control] the derivative of the sum of the weights times the values.
  bool (*differentiate)(void *context, double time, size_t count, const double *positions,
                        const double *weights, double *slopes, Error *error);
  void *context;
  bool unsteady;       // it depends on time
  bool uniform;        // it is the same everywhere
  const double *field; // in place of callbacks: its values at this rank's nodes, [axis][node]
  const struct FieldSum *sum; // in place of either; see field_sum.h
} VectorFunction;

// Tells whether the function has no callback, field or sum.
static inline bool function_is_zero(const VectorFunction *function) {
  return !function->evaluate && !function->field && !function->sum;
}

// Tells whether the function can depend on the controls that are numbers.
static inline bool function_is_differentiable(const VectorFunction *function) {
  return function->differentiate || function->sum;
}

// Some points at a time, and the values of all fields there: [component][count].
typedef struct {
  double time;
  size_t count;
  const double *positions, *values;
} StatePoints;

// A function of the fields too, point by point. Its arrays are laid out as a vector function's, and
// `change` and `by_state` as the points' values. None of the callbacks is collective.
typedef struct {
  // Fails if a value is not finite though the fields are.
  bool (*evaluate)(void *context, StatePoints at, double *values, Error *error);
  // Its derivative by the fields, applied to a change of them; and the transpose, which adds.
  void (*tangent)(void *context, StatePoints at, const double *change, double *values);
  void (*transpose)(void *context, StatePoints at, const double *weights, double *by_state);
  // Optional: as a vector function's.
  bool (*differentiate)(void *context, StatePoints at, const double *weights, double *slopes,
                        Error *error);
  void *context;
} StateFunction;

#endif
