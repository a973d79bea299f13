// The plain description of a gradient: what to differentiate, by what, and how. A case file is one
// source of it. A design, an objective and an adjoint are made from it.
#ifndef NEKADJ_ADJOINT_CONTROLS_GOAL_H
#define NEKADJ_ADJOINT_CONTROLS_GOAL_H

#include "adjoint/controls/control.h"

// The settings that a type of objective takes.
enum { TAKES_WEIGHT = 1, TAKES_TARGET = 2, TAKES_BOUNDARY = 4, TAKES_FIELD = 8 };

typedef struct {
  const char *name;
  unsigned takes;
  bool running;  // a time integral; if not, a function of the final state
  bool mean;     // over the length of its window
  bool relative; // over the square of the initial field's norm
  const struct IntegrandMethods *methods;
} ObjectiveType;

// Ends with NULL.
extern const ObjectiveType *const OBJECTIVE_TYPES[];

// What probes read in another run.
typedef struct {
  int probe_count;
  const double *points; // [probe][3]
  int64_t row_count;
  const double *times;      // increasing
  const double *velocities; // [row][probe][component]
} ProbeRecord;

typedef enum { ADJOINT_DISCRETE, ADJOINT_CONTINUOUS } AdjointMethod;

// How parameters act. A goal without any leaves this zeroed. Neither function is collective.
typedef struct {
  // Makes every function of the problem and the goal act as if each parameter had its offset added,
  // [control], and updates the coefficients that follow.
  bool (*shift)(void *context, const double *offsets, Coefficients *coefficients, Error *error);
  // The transpose of that: adds to slopes[control] the derivative of the sum of the weights times
  // the coefficients.
  bool (*transpose)(void *context, const Coefficients *weights, double *slopes, Error *error);
  void *context;
} Parametrization;

typedef struct {
  const ObjectiveType *type;
  int field;             // that it measures
  VectorFunction weight; // every component is the weight; zeroed for none
  VectorFunction target;
  ProbeRecord record; // if it has probes, it stands in for the target
  int boundary;
  Coefficients coefficients; // its materials are taken from the problem

  AdjointMethod method;
  int control_count;
  const Control *controls;
  Parametrization parameters;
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

// The data that the controls which are numbers reach.
static inline unsigned goal_reached_by_numbers(const Goal *goal) {
  unsigned reaches = 0;
  for (int i = 0; i < goal->control_count; i++)
    if (!control_is_field(&goal->controls[i])) reaches |= goal->controls[i].reaches;
  return reaches;
}

#endif
