// The plain description of a gradient: what to differentiate, by what, and how. A case file is one
// source of it. A design, an objective and an adjoint are made from it.
#ifndef NEKADJ_ADJOINT_CONTROLS_GOAL_H
#define NEKADJ_ADJOINT_CONTROLS_GOAL_H

#include "adjoint/controls/term.h"
#include "sem/mesh/deformation.h"

typedef enum { ADJOINT_DISCRETE, ADJOINT_CONTINUOUS } AdjointMethod;

// How parameters and signals act. A goal without any leaves this zeroed. Neither function is
// collective.
typedef struct {
  // Makes every function of the problem and the goal act as if each parameter and each knot had
  // its offset added, [number], and updates the coefficients that follow.
  bool (*shift)(void *context, const double *offsets, Coefficients *coefficients, Error *error);
  // The transpose of that: adds to slopes[control] the derivative of the sum of the weights times
  // the coefficients.
  bool (*transpose)(void *context, const Coefficients *weights, double *slopes, Error *error);
  void *context;
} Parametrization;

// What places the mesh anew. A goal whose controls leave it alone needs none.
typedef struct {
  const Deformation *deformation;
  // Collective. Applies the deformation and a displacement, or NULL, and sets the flow's operators
  // up again.
  bool (*move)(void *context, const double *displacement, Error *error);
  void *context;
} Mover;

// A part of the objective that the caller measures: at the final state, or as a sum over the
// states. A goal without one leaves this zeroed.
typedef struct {
  // Collective. Adds the derivative by a state's values to a load of all fields. An adjoint or a
  // tangent calls it once for each such state.
  bool (*differentiate)(void *context, const FlowState *state, double *load, Error *error);
  bool summed;
  void *context;
} ExternalObjective;

typedef struct {
  int term_count;
  const Term *terms;         // the objective is the last
  Coefficients coefficients; // its materials are taken from the problem
  ExternalObjective external;

  bool steady; // the terms are taken at a steady flow, and none is a time integral
  AdjointMethod method;
  int control_count;
  const Control *controls;
  Parametrization parameters;
  Mover mover;
} Goal;

// The first control of a type, or -1.
static inline int goal_find_control(const Goal *goal, const ControlType *type) {
  for (int i = 0; i < goal->control_count; i++)
    if (goal->controls[i].type == type) return i;
  return -1;
}

// How many of the controls are fields.
static inline int goal_field_count(const Goal *goal) {
  int count = 0;
  for (int i = 0; i < goal->control_count; i++) count += control_is_field(&goal->controls[i]);
  return count;
}

// An array of [number] has an entry for each control, and then each signal's knots in turn. In
// an array of [control], a signal's slope is that by its value at the time of the call.
static inline size_t goal_numbers_before(const Goal *goal, int control) {
  size_t first = goal->control_count;
  for (int i = 0; i < control; i++)
    if (goal->controls[i].signal) first += goal->controls[i].signal->knots.count;
  return first;
}

// Where a number lies in such an array, or a signal's first knot.
static inline size_t goal_first_number(const Goal *goal, int control) {
  return goal->controls[control].signal ? goal_numbers_before(goal, control) : (size_t)control;
}

// The data that all controls reach.
static inline unsigned goal_reaches(const Goal *goal) {
  unsigned reaches = 0;
  for (int i = 0; i < goal->control_count; i++) reaches |= goal->controls[i].reaches;
  return reaches;
}

// The data whose functions the controls change, as numbers and the mesh do. A field only adds to
// their values.
static inline unsigned goal_resampled(const Goal *goal) {
  unsigned reaches = 0;
  for (const Control *control = goal->controls; control < goal->controls + goal->control_count;
       control++)
    if (!control_is_field(control) || control->reaches & REACHES_MESH) reaches |= control->reaches;
  return reaches;
}

// Whether any part of the objective is an integral or a sum over time.
static inline bool goal_is_running(const Goal *goal) {
  for (int i = 0; i < goal->term_count; i++)
    if (goal->terms[i].timing == OVER_TIME) return true;
  return goal->external.summed;
}

#endif
