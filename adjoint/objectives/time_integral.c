#include "adjoint/objectives/time_integral.h"

#include <float.h>
#include <math.h>

// A step that only rounding brings into the window stays out.
static const double SLIVER = 1e-9;

static StepShares share(const double window[2], double start, double dt) {
  const double from = fmax(0, (window[0] - start) / dt), to = fmin(1, (window[1] - start) / dt);
  if (to - from < SLIVER) return (StepShares){0, 0};
  const double length = (to - from) * dt, middle = (from + to) / 2;
  return (StepShares){length * (1 - middle), length * middle};
}

StepShares time_integral_last_step(const double window[2], const Clock *clock) {
  return clock->step == 0 ? (StepShares){0, 0}
                          : share(window, clock->time - clock->dt[1], clock->dt[1]);
}

StepShares time_integral_next_step(const double window[2], const Clock *clock) {
  return share(window, clock->time, clock->dt[0]);
}

bool time_integral_counts(const double window[2], const Clock *clock) {
  return time_integral_last_step(window, clock).later +
             time_integral_next_step(window, clock).earlier >
         0;
}

void time_integral_add_slope(TimeIntegral *sums, const double window[2], const Clock *clock,
                             double slope) {
  const StepShares last = time_integral_last_step(window, clock);
  sums->integral += last.earlier * sums->last + last.later * slope;
  sums->last = slope;
}

void time_integral_add(TimeIntegral *sums, const double window[2], const Clock *clock,
                       double value) {
  if (clock->step == 0) *sums = (TimeIntegral){0};
  const StepShares last = time_integral_last_step(window, clock);
  sums->duration += last.earlier + last.later;
  time_integral_add_slope(sums, window, clock, value);
}

double time_integral_is_past(double moment, double time, double dt) {
  const double slack = SLIVER * dt + 4 * DBL_EPSILON * fabs(time);
  return moment > time + slack ? 1 : moment < time - slack ? 0 : 0.5;
}

TimeIntegral time_integral_by_window(const double window[2], int end, const Clock *clock,
                                     double earlier, double later) {
  if (clock->step == 0) return (TimeIntegral){0};
  const double dt = clock->dt[1], start = clock->time - dt;
  const double inside = time_integral_is_past(window[end], start, dt) -
                        time_integral_is_past(window[end], clock->time, dt);
  const double length = end ? inside : -inside;
  const double place = fmin(fmax((window[end] - start) / dt, 0), 1);
  return (TimeIntegral){length * ((1 - place) * earlier + place * later), length, 0};
}
