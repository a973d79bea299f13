// A linear functional: a number that is linear in the nodal values and the pressure of a few
// elements, such as a probe's reading or a component of a force. The history reads them, and the
// objective of probes also takes their transposes. Nothing here communicates.
#ifndef NEKADJ_SEM_MEASURES_LINEAR_FUNCTIONAL_H
#define NEKADJ_SEM_MEASURES_LINEAR_FUNCTIONAL_H

#include "sem/space/space.h"

typedef struct FunctionalTerm {
  struct FunctionalTerm *next;
  LocalIndex element;
  int first_component, components; // those of the velocity that it reads, which may be none
  double *velocity;                // weights: [component][element_size]; or NULL
  double *pressure;                // weights: [element_pressures]; or NULL
} FunctionalTerm;

// A zeroed one reads zero.
typedef struct {
  FunctionalTerm *terms;
} LinearFunctional;

// A new term that reads everything, with zero weights. It lives in the pool; NULL if that has run
// out.
FunctionalTerm *linear_functional_add_term(LinearFunctional *functional, Pool *pool,
                                           const Space *space, LocalIndex element);

// This rank's share of the velocity's part of the reading, and of the pressure's. A scalar,
// with its own space, is read as the first component.
double linear_functional_read_velocity(const LinearFunctional *functional, const Space *space,
                                       const double *field);
double linear_functional_read_pressure(const LinearFunctional *functional, const Space *space,
                                       const double *pressure);

// Adds `factor` times the transpose of the velocity's part to a load.
void linear_functional_add_to_load(const LinearFunctional *functional, const Space *space,
                                   double factor, double *load);

#endif
