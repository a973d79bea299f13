// The values g that a boundary gives its field at one time, and their lift into the right side of
// a Helmholtz equation. A flow's data hold them, and the solvers impose them.
#ifndef NEKADJ_SEM_OPERATORS_BOUNDARY_VALUES_H
#define NEKADJ_SEM_OPERATORS_BOUNDARY_VALUES_H

#include "sem/operators/boundary.h"

typedef struct {
  const Boundary *boundary;
  const double *change; // a field that is added to the functions' values, or NULL
  double *values;       // the field g, which is zero off the patches
  double *lift;         // A g, which is zero off the elements that touch a patch
} BoundaryValues;

// They live in the pool, and are zero until they are sampled. Check the pool after.
BoundaryValues boundary_values_create(Pool *pool, const Boundary *boundary);

// Collective. Samples the functions at a time, and adds the change.
bool boundary_values_sample(const BoundaryValues *self, double time, Error *error);

// load -= diffusivity A g: moves the values to the right side.
void boundary_values_lift(const BoundaryValues *self, double diffusivity, double *load);

// Writes the values into a field.
void boundary_values_impose(const BoundaryValues *self, double *field);

#endif
