// The integral of a function of the fields, their first derivatives and the pressure, over the
// volume or over some boundaries, by Gauss-Lobatto quadrature on the nodes; and its derivatives by
// all of those and by the mesh's shape. The objectives call it. Nothing here communicates.
#ifndef NEKADJ_SEM_MEASURES_INTEGRAL_H
#define NEKADJ_SEM_MEASURES_INTEGRAL_H

#include "sem/space/shape_load.h"

typedef struct Integral Integral;

typedef struct {
  double time;
  const double *values;   // a field of the integral's space
  const double *pressure; // if the function reads it
  const double *weight;   // [node]: multiplies the function; or NULL
} IntegralInput;

// Where derivatives are added: the "bars" of reverse differentiation. Each may be NULL.
typedef struct {
  double *values, *weight; // loads
  double *pressure;
  const ShapeLoad *shape;
  double *slopes; // by the function's own numbers
} IntegralBars;

// This rank's parts of the integrals of the function and of its absolute value.
typedef struct {
  double value, magnitude;
} IntegralValue;

// `boundaries` says which of the mesh's it is over, and is NULL for the volume. The integral lives
// in the pool, and holds until the mesh moves. Check the pool after.
Integral *integral_create(Pool *pool, const Space *space, const bool *boundaries,
                          PointFunction function);

IntegralValue integral_evaluate(Integral *self, IntegralInput input);

// Adds `factor` times the derivatives. It fails only if the function's `differentiate` does.
bool integral_differentiate(Integral *self, IntegralInput input, double factor, IntegralBars bars,
                            Error *error);

#endif
