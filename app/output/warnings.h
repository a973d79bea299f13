// Signs that a run, though it goes on, will not give what its user wants. Each is said once.
#ifndef NEKADJ_APP_OUTPUT_WARNINGS_H
#define NEKADJ_APP_OUTPUT_WARNINGS_H

#include "base/log.h"
#include "lib/case/settings.h"
#include "sem/stepping/sweep.h"

// How the adjoint's norm has risen from its least value.
typedef struct {
  double least;
  int decades;
  double time_of_least, time_of_decade;
} Rise;

// Start with {.log = log}.
typedef struct {
  Log *log;
  bool said_net_flow, said_cfl, said_growth;
  double largest_flow; // across and along the boundary
  Rise rise;
} Warnings;

// Not collective. A note for each key that is given to stop the run, but has no say.
void warnings_note_ignored_stops(const Settings *settings, Log *log);

// Collective. After each state of the first sweep. Uses the flow's scratch.
void warnings_see_state(Warnings *warnings, const Sweep *sweep);

// Not collective. After each reversed step.
void warnings_see_adjoint(Warnings *warnings, double time, double norm);

#endif
