// How a run moves through time: the order and the size of its steps, and when it stops. A flow
// takes one as plain data. Nothing here is collective.
#ifndef NEKADJ_SEM_STEPPING_STEPPING_H
#define NEKADJ_SEM_STEPPING_STEPPING_H

#include <stdbool.h>

#include "sem/stepping/multistep.h"

typedef enum { STOP_AT_STEP, STOP_AT_TIME, STOP_WHEN_STEADY } StopKind;

typedef struct {
  int order;     // of the backward difference: 1 to 3
  double dt;     // the step; the ceiling of a variable one, or 0 for none
  bool variable; // follow target_cfl
  double target_cfl;
  double start_time;
  StopKind stop;
  int64_t steps;           // STOP_AT_STEP; the cap of STOP_WHEN_STEADY
  double end_time;         // STOP_AT_TIME
  double steady_tolerance; // STOP_WHEN_STEADY

  // Of subcycled convection, in each step. With none, convection is extrapolated.
  int substeps;

  const double *sizes;   // [steps]: variable steps to repeat, whatever the velocity; or NULL
  bool ignores_data;     // variable steps follow the velocity alone, as in version 0.1.0
  bool keeps_no_history; // of pressure solves: states have the parts of version 0.1.0
} Stepping;

// The number of steps, or -1 if only the run can tell.
int64_t stepping_known_steps(const Stepping *stepping);

// The length of a run of known steps, as the case gives it: an end time need not lie on a step.
double stepping_span(const Stepping *stepping);

// No step is longer; or 0 if nothing limits them. A ceiling may be far longer than the whole run.
double stepping_longest_step(const Stepping *stepping);

// Whether a time has reached the end time, allowing for rounding.
bool stepping_has_ended(const Stepping *stepping, double time);

// The time that the clock's next step reaches, to the bit. Data that switch at an instant make that
// last bit matter, so nothing else may work it out.
double stepping_time_after(const Stepping *stepping, const Clock *clock);

#endif
