// The integral in time of a number that each state gives, by the trapezoidal rule. An objective
// keeps its sums with it, and the adjoints take each state's weight from it. Nothing here is
// collective.
//
// A time integral is that of the straight lines between the states, over the window. Where the
// window ends on steps, this is the trapezoidal rule.
#ifndef NEKADJ_ADJOINT_OBJECTIVES_TIME_INTEGRAL_H
#define NEKADJ_ADJOINT_OBJECTIVES_TIME_INTEGRAL_H

#include <stdbool.h>

#include "sem/stepping/multistep.h"

// All that a time integral hands from one state to the next.
typedef struct {
  double integral, duration;
  double last; // the integrand at the last state
} TimeIntegral;

// Takes in the integrand at a clock's state; step 0 starts anew.
void time_integral_add(TimeIntegral *sums, const double window[2], const Clock *clock,
                       double value);

// The same for the sums' derivatives, from the integrand's, while the window stays as it is.
void time_integral_add_slope(TimeIntegral *sums, const double window[2], const Clock *clock,
                             double slope);

// Whether the integrand at the clock's state has a weight. If not, any value will do for it.
bool time_integral_counts(const double window[2], const Clock *clock);

// 1 for a moment after a state's time and 0 for one before it; a half if only rounding parts them.
double time_integral_is_past(double moment, double time, double dt);

// The derivatives of the last step's integral and duration by one end of the window, from the
// integrand before and after that step. An end that lies on a state gives half to either step.
TimeIntegral time_integral_by_window(const double window[2], int end, const Clock *clock,
                                     double earlier, double later);

// The weights of a step's two ends in the integral.
typedef struct {
  double earlier, later;
} StepShares;

// Of the step that led to a clock's state, and of the one that leaves it.
StepShares time_integral_last_step(const double window[2], const Clock *clock);
StepShares time_integral_next_step(const double window[2], const Clock *clock);

#endif
