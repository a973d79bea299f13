#include "adjoint/tally.h"

#include <math.h>

// A step that only rounding brings into the window stays out.
static const double SLIVER = 1e-9;

static StepShares share(const double window[2], double start, double dt) {
  const double from = fmax(0, (window[0] - start) / dt), to = fmin(1, (window[1] - start) / dt);
  if (to - from < SLIVER) return (StepShares){0, 0};
  const double length = (to - from) * dt, middle = (from + to) / 2;
  return (StepShares){length * (1 - middle), length * middle};
}

StepShares tally_last_step(const double window[2], const Clock *clock) {
  return clock->step == 0 ? (StepShares){0, 0}
                          : share(window, clock->time - clock->dt[1], clock->dt[1]);
}

StepShares tally_next_step(const double window[2], const Clock *clock) {
  return share(window, clock->time, clock->dt[0]);
}

bool tally_add(TallySums *sums, Integrand *integrand, Error *error) {
  const Clock *clock = &integrand->flow->state.clock;
  const double *window = integrand->coefficients.window;
  if (clock->step == 0) *sums = (TallySums){0};
  const StepShares last = tally_last_step(window, clock);
  double value = 0;
  if (last.later + tally_next_step(window, clock).earlier > 0 &&
      !integrand_measure(integrand, &value, error))
    return false;
  sums->integral += last.earlier * sums->last + last.later * value;
  sums->duration += last.earlier + last.later;
  sums->last = value;
  return true;
}

bool tally_finish(const TallySums *sums, Integrand *integrand, const double *initial, double *value,
                  double *divisor, Error *error) {
  const ObjectiveType *type = integrand->goal->type;
  const Flow *flow = integrand->flow;
  *value = sums->integral;
  if (!type->running && !integrand_measure(integrand, value, error)) return false;
  if (type->running && sums->duration == 0)
    return error_set(error, ERROR_RUN,
                     "the objective is a time integral, but the run, which ended at t = %g, took "
                     "no step in its window",
                     flow->state.clock.time);
  *divisor = type->mean       ? sums->duration
             : type->relative ? space_dot(flow->space, initial, initial)
                              : 1;
  *value /= *divisor;
  return isfinite(*value) || error_set(error, ERROR_RUN, "the objective is too large to represent");
}
