// A case with its controls changed, and the space of such changes.
//
// A *change* is one array: a field or a number for each control in turn, to be added to what the
// case gives. A gradient has the same shape. Everything here is collective, unless it says
// otherwise.
#ifndef NEKADJ_ADJOINT_CONTROLS_DESIGN_H
#define NEKADJ_ADJOINT_CONTROLS_DESIGN_H

#include "adjoint/controls/goal.h"
#include "sem/stepping/flow.h"

typedef struct {
  Pool pool;
  Flow *flow;
  Goal goal;        // with the present coefficients
  unsigned reaches; // of all controls together
  size_t size;      // of a change
  size_t *starts;   // [control + 1]

  const double *initial; // the present initial field
  const double *base;    // the case's
  double *changed;       // room for the former
  double *change;        // the present one
  double *offsets;       // [control]: its numbers, and zero for the fields

  // With the boundary as a control.
  double *areas;         // [node]: this rank's part of the velocity boundaries
  double *inverse_areas; // [node]: of their whole
  double *normal; // the L2 gradient of the flow out through them; NULL if there is an outflow
} Design;

// Starts with no change. The flow and the initial field outlive the design.
bool design_create(Flow *flow, const Goal *goal, const double *initial, Design **created,
                   Error *error);

void design_destroy(Design **design);

// Gives the flow, and `initial`, the controls of a change; with NULL, those of the case.
bool design_apply(Design *design, const double *change, Error *error);

// Not collective. One control's part of a change, and its length.
static inline double *design_part(const Design *design, const double *change, int control) {
  return (double *)change + design->starts[control];
}
static inline size_t design_part_size(const Design *design, int control) {
  return design->starts[control + 1] - design->starts[control];
}

// The inner product of two changes, and of their parts for one control: L2 over the volume or over
// the velocity boundaries, or that of numbers.
double design_dot(const Design *design, const double *a, const double *b);
double design_part_dot(const Design *design, int control, const double *a, const double *b);
double design_part_norm(const Design *design, int control, const double *part);

// Not collective. Zeroes a part where its control has no effect.
void design_mask(const Design *design, int control, double *part);

// Turns a load at the velocity boundaries into the field whose inner products it gives, in place.
void design_load_to_boundary(const Design *design, double *load);

// Takes out of a masked part what an incompressible flow cannot follow: the divergence of a field
// in the volume, and the net flow through a closed boundary. The projection is orthogonal.
bool design_project(const Design *design, int control, double *part, Error *error);

#endif
