// A number that is linear in the velocity and the pressure of a few elements: a probe's reading, or
// a component of a force. Nothing here communicates.
#ifndef NEKADJ_SEM_OPERATORS_LINEAR_FUNCTIONAL_H
#define NEKADJ_SEM_OPERATORS_LINEAR_FUNCTIONAL_H

#include "sem/space/space.h"

typedef struct GaugeTerm {
  struct GaugeTerm *next;
  LocalIndex element;
  int first_component, components; // those of the velocity that it reads, which may be none
  double *velocity;                // weights: [component][element_size]; or NULL
  double *pressure;                // weights: [element_pressures]; or NULL
} GaugeTerm;

// A zeroed one reads zero.
typedef struct {
  GaugeTerm *terms;
} Gauge;

// A new term that reads everything, with zero weights. It lives in the pool; NULL if that has run
// out.
GaugeTerm *gauge_add_term(Gauge *gauge, Pool *pool, const Space *space, LocalIndex element);

// This rank's share of the velocity's part of the reading, and of the pressure's.
double gauge_read_velocity(const Gauge *gauge, const Space *space, const double *field);
double gauge_read_pressure(const Gauge *gauge, const Space *space, const double *pressure);

// Their transposes, added.
void gauge_add_to_load(const Gauge *gauge, const Space *space, double factor, double *load);
void gauge_add_to_pressure(const Gauge *gauge, const Space *space, double factor, double *pressure);

#endif
