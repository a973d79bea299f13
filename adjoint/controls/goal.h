// The plain description of what to differentiate, by what, and how.
#ifndef NEKADJ_ADJOINT_CONTROLS_GOAL_H
#define NEKADJ_ADJOINT_CONTROLS_GOAL_H

#include "sem/stepping/problem.h"

// The settings that a type of objective takes.
enum { TAKES_WEIGHT = 1, TAKES_TARGET = 2, TAKES_BOUNDARY = 4 };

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

// The numbers of a case that its parameters may change.
typedef struct {
  double viscosity, density; // as in Problem
  double window[2];          // infinite where it is open
  double direction[3];       // of unit length
} Coefficients;

// The first three are fields, and the others numbers.
typedef enum {
  CONTROL_INITIAL,
  CONTROL_FORCE,
  CONTROL_BOUNDARY,
  CONTROL_VISCOSITY,
  CONTROL_PARAMETER,
} ControlKind;

// The data through which a control acts.
enum {
  REACHES_INITIAL = 1,
  REACHES_FORCE = 2,
  REACHES_BOUNDARY = 4,
  REACHES_VISCOSITY = 8,
  REACHES_OBJECTIVE = 16, // its own settings, or the density
};

typedef struct {
  ControlKind kind;
  unsigned reaches;
  const char *name;
  double value; // of a number, in the case
} Control;

static inline bool control_is_field(const Control *control) {
  return control->kind < CONTROL_VISCOSITY;
}

typedef enum { ADJOINT_DISCRETE, ADJOINT_CONTINUOUS } AdjointMethod;

typedef struct {
  const ObjectiveType *type;
  VectorFunction weight; // every component is the weight; zeroed for none
  VectorFunction target;
  ProbeRecord record; // if it has probes, it stands in for the target
  int boundary;
  Coefficients coefficients;

  AdjointMethod method;
  int control_count;
  const Control *controls;
  VectorFunction initial; // for the parameters that reach it
  // Not collective. Makes every function of the case act as if each control that is a number had
  // its offset added, and gives the coefficients that follow.
  bool (*shift)(void *context, const double *offsets, Coefficients *coefficients, Error *error);
  // Not collective. The transpose of that: adds to slopes[control] the derivative of the sum of
  // the weights times the coefficients.
  bool (*shift_transpose)(void *context, const Coefficients *weights, double *slopes, Error *error);
  void *context;
} Goal;

// The first control of a kind, or -1.
static inline int goal_find_control(const Goal *goal, ControlKind kind) {
  for (int i = 0; i < goal->control_count; i++)
    if (goal->controls[i].kind == kind) return i;
  return -1;
}

// How many of the controls are fields.
static inline int goal_field_count(const Goal *goal) {
  int count = 0;
  for (int i = 0; i < goal->control_count; i++) count += control_is_field(&goal->controls[i]);
  return count;
}

#endif
