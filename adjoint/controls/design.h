// A problem with its controls changed, and the space of such changes. Gradients, the optimizer and
// the check apply controls through it.
//
// A *change* is one array: a field, a number or a signal's knots for each control in turn, to be
// added to what the case gives. A gradient has the same shape. Everything here is collective,
// unless it says otherwise.
#ifndef NEKADJ_ADJOINT_CONTROLS_DESIGN_H
#define NEKADJ_ADJOINT_CONTROLS_DESIGN_H

#include "adjoint/controls/goal.h"

struct Design {
  Pool pool;
  const Flow *flow;    // whose data it revises
  Goal goal;           // with the present coefficients
  unsigned reaches;    // of all controls together
  size_t size;         // of a change
  size_t *starts;      // [control + 1]
  size_t number_count; // see goal_numbers_before
  void **own;          // [control]: what its methods keep

  const double *initial; // the present initial values of all fields
  const double *base;    // the case's
  double *changed;       // room for the former
  double *change;        // the present one
  double *offsets;       // [number]: its numbers and knots, and zero for the fields
  FieldChange *fields;   // [field]: its fields
  // [field]: initial values that design_apply takes in place of the case's and its change; or NULL.
  const double **replacements;

  // The inner products stay those of one mesh, while controls move it.
  const double *mass, *inverse_mass; // [node]
  double volume;
  int64_t moves; // so far; what has measured the mesh must do so again after each
  bool placed;   // the mesh is as the present change has it
};

// Starts with no change. The flow and the initial values outlive the design.
bool design_create(const Flow *flow, const Goal *goal, const double *initial, Design **created,
                   Error *error);

void design_destroy(Design **design);

// Gives the flow's data, and `initial`, the controls of a change; with NULL, those of the case.
bool design_apply(Design *design, const double *change, Error *error);

// Gives the flow the case's data for good, so that it can outlive the design.
bool design_withdraw(Design *design, Error *error);

// Makes the inner products those of the mesh as it now is.
bool design_anchor(Design *design, Error *error);

// Not collective. Turns a gradient in the present mesh's L2 product into that in the design's.
void design_rebase(const Design *design, int control, double *part);

// Not collective. Adds `factor` times the signals' slopes at a time, [control], to their knots in
// an array of [number].
void design_spread_signals(const Design *design, double time, double factor, const double *slopes,
                           double *numbers);

// Not collective. Makes the case's functions follow the numbers' offsets, and gives the
// coefficients that do.
bool design_shift(const Design *design, Coefficients *coefficients, Error *error);

// Not collective. The transpose of that: adds to slopes[control] the derivative of the sum of the
// weights times the coefficients.
bool design_shift_transpose(const Design *design, Coefficients *weights, double *slopes,
                            Error *error);

// Not collective. Adds to such weights one for a field's diffusivity.
void design_weigh_diffusivity(const Design *design, int field, double weight,
                              Coefficients *weights);

// Not collective. The field whose data a control changes; its part of a change, and that's length.
static inline const Field *design_field(const Design *design, int control) {
  return &design->flow->operators->fields[design->goal.controls[control].field];
}
static inline double *design_part(const Design *design, const double *change, int control) {
  return (double *)change + design->starts[control];
}
static inline size_t design_part_size(const Design *design, int control) {
  return design->starts[control + 1] - design->starts[control];
}

// The inner product of two changes, and of their parts for one control.
double design_dot(const Design *design, const double *a, const double *b);
double design_part_dot(const Design *design, int control, const double *a, const double *b);
double design_part_norm(const Design *design, int control, const double *part);

// The RMS of a field at the start of a run or in its `final` values, whichever is larger.
double design_field_size(const Design *design, int field, const double *final);

// The norm of a part that would change its field by `size` in a run of this duration, or the mesh
// by a fair share of an element. Uses `part` as scratch.
double design_natural_norm(const Design *design, int control, double size, double duration,
                           double *part);

// The methods of these names, for any control. The first is not collective.
void design_mask(const Design *design, int control, double *part);
bool design_project(const Design *design, int control, double *part, Error *error);

#endif
