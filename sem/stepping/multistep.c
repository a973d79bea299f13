#include "sem/stepping/multistep.h"

#include "sem/element/polynomial.h"

// At x, the weight of one level in the polynomial through the latest `count`.
static double level_weight(const double *times, int count, int level, double x) {
  return level < count ? lagrange_value(count, times, level, x) : 0;
}

// The new level is at time 0, and the present one at -1.
static double forcing_weight(const double *times, int order, int levels, int level) {
  const double extrapolated = level_weight(times, levels, level, 0);
  if (order == 1) // the mean over the step, by Simpson's rule
    return (level_weight(times, levels, level, -1) + 4 * level_weight(times, levels, level, -0.5) +
            extrapolated) /
           6;
  // As Nek5000 does: a third of the linear extrapolation, and two thirds of the quadratic.
  if (order == 2 && levels == 3) return (level_weight(times, 2, level, 0) + 2 * extrapolated) / 3;
  return extrapolated;
}

StepWeights multistep_weights(const Clock *clock, int order) {
  const int levels = clock->step < LEVELS ? (int)clock->step + 1 : LEVELS;
  if (order > levels) order = levels;
  const double dt = clock->dt[0];
  double times[LEVELS + 1] = {0};
  for (int j = 0; j < levels; j++) times[j + 1] = times[j] - clock->dt[j] / dt;

  StepWeights weights = {.beta = lagrange_slope(order + 1, times, 0, 0) / dt};
  for (int j = 0; j < order; j++)
    weights.velocity[j] = -lagrange_slope(order + 1, times, j + 1, 0) / dt;
  for (int j = 0; j < levels; j++) weights.forcing[j] = forcing_weight(times + 1, order, levels, j);
  for (int j = 0; j < 2; j++)
    weights.pressure[j] = level_weight(times + 1, order == 3 ? 2 : 1, j, 0);
  return weights;
}

Clock clock_after(Clock clock) {
  return (Clock){clock.step + 1, clock.time + clock.dt[0], {clock.dt[0], clock.dt[0], clock.dt[1]}};
}
