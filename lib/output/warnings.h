// Warnings that a run will not give what its user wants: a net flow through a closed boundary, a
// high CFL number, means of no time, an adjoint that grows exponentially. The program and the
// library show it each step, and each warning is given once.
#ifndef NEKADJ_LIB_OUTPUT_WARNINGS_H
#define NEKADJ_LIB_OUTPUT_WARNINGS_H

#include "base/log.h"
#include "lib/case/settings.h"
#include "sem/stepping/sweep.h"

// How the adjoint's norm has risen from its least value.
typedef struct {
  double least;
  int decades;
  double time_of_least, time_of_decade;
} Rise;

// Start with {.log = log}, and the goal if there is one.
typedef struct {
  Log *log;
  const Goal *goal;
  bool needs_fixed_step; // so a variable one is no remedy
  bool said_net_flow, said_cfl, said_growth, said_no_means;
  double largest_flow; // across and along the boundary
  Rise rise;
} Warnings;

// Prints a note for each key, such as endTime, that the case gives but that `stopAt` overrules. Not
// collective.
void warnings_note_ignored_stops(const Settings *settings, Log *log);

// Checks the means, the net flow and the CFL number of a state of the first sweep. Uses the flow's
// scratch. Collective.
void warnings_see_state(Warnings *warnings, const Sweep *sweep);

// The same for a steady flow, which has no steps and no means. Collective.
void warnings_see_steady(Warnings *warnings, const Sweep *sweep);

// Warns if Newton's method has ended above its tolerance, at the level of rounding or with a drift.
void warnings_see_newton(Log *log, const Problem *problem, NewtonLimits limits,
                         NewtonProgress progress);

// Checks the growth of the adjoint's norm after a reversed step. Not collective.
void warnings_see_adjoint(Warnings *warnings, double time, double norm);

#endif
