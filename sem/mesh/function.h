// Data that the user gives over space and time: an initial field, a force, boundary values. The
// flow samples them at its nodes, and the adjoint asks how they depend on the controls.
#ifndef NEKADJ_SEM_MESH_FUNCTION_H
#define NEKADJ_SEM_MESH_FUNCTION_H

#include <stdbool.h>
#include <stddef.h>

#include "base/error.h"
#include "base/knots.h"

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
  // Optional: adds the derivatives of that same sum by the positions. A field has none, since its
  // values travel with the nodes.
  void (*differentiate_in_space)(void *context, double time, size_t count, const double *positions,
                                 const double *weights, double *by_positions);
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
  void (*differentiate_in_space)(void *context, StatePoints at, const double *weights,
                                 double *by_positions);
  bool unsteady; // it depends on time itself
} StateFunction;

// The columns of a function under an integral: the position, the normal out of the fluid, the
// pressure, and then each component's value and its derivatives along x, y and z.
enum { COLUMN_POSITION = 0, COLUMN_NORMAL = 3, COLUMN_PRESSURE = 6, COLUMN_FIELDS = 7 };

static inline int column_count(int components) {
  return COLUMN_FIELDS + 4 * components;
}

static inline int column_of_value(int component) {
  return column_count(component);
}

static inline int column_of_slope(int component, int axis) {
  return column_of_value(component) + 1 + axis;
}

// Some points at a time. A column that the function does not read may be NULL.
typedef struct {
  double time;
  size_t count;
  const double *const *columns;
} PointColumns;

// A function under an integral, point by point. None of the callbacks is collective.
typedef struct {
  const bool *reads; // [column]
  void (*evaluate)(void *context, PointColumns at, double *values);
  // These add the derivatives of the sum of the weights times the values: by each column that has
  // an array, and by the function's own numbers. A point of zero weight does not count.
  void (*transpose)(void *context, PointColumns at, const double *weights,
                    double *const *by_columns);
  bool (*differentiate)(void *context, PointColumns at, const double *weights, double *slopes,
                        Error *error);
  void *context;
  bool replaces; // `transpose` overwrites its arrays, and so spares the caller clearing them
} PointFunction;

// A function of time alone, which other functions use: see base/knots.h.
typedef struct {
  const char *name;
  Knots knots;
  const double *values; // [knot], as the controls now have them
  // Adds to slopes[control] the derivative of the sum of the weights times the values, for the
  // controls that are numbers. Not collective.
  bool (*differentiate)(void *context, const double *weights, double *slopes, Error *error);
  void *context;
} Signal;

#endif
