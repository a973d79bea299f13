// An integrand, summed over the states of a run into the objective's value. All of it is
// collective, but for the weights.
//
// A time integral is that of the straight lines between the states, over the window. Where the
// window ends on steps, this is the trapezoidal rule.
#ifndef NEKADJ_ADJOINT_TALLY_H
#define NEKADJ_ADJOINT_TALLY_H

#include "adjoint/integrand.h"

// All that a tally hands from one state to the next.
typedef struct {
  double integral, duration;
  double last; // the integrand at the last state
} TallySums;

// Takes in the flow's present state; step 0 starts anew.
bool tally_add(TallySums *sums, Integrand *integrand, Error *error);

// With the flow in its final state: the value, and what it has been divided by.
bool tally_finish(const TallySums *sums, Integrand *integrand, const double *initial, double *value,
                  double *divisor, Error *error);

// The weights of a step's two ends in the integral.
typedef struct {
  double earlier, later;
} StepShares;

// Of the step that led to a clock's state, and of the one that leaves it.
StepShares tally_last_step(const double window[2], const Clock *clock);
StepShares tally_next_step(const double window[2], const Clock *clock);

#endif
