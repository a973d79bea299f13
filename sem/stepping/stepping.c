#include "sem/stepping/stepping.h"

#include <float.h>
#include <math.h>

double stepping_longest_step(const Stepping *stepping) {
  if (!stepping->variable || stepping->stop != STOP_AT_TIME) return stepping->dt;
  return fmin(stepping->dt, fabs(stepping->end_time - stepping->start_time));
}

// How far short of the end time a run may stop, for rounding's sake.
static double time_slack(const Stepping *stepping) {
  return 1e-9 * stepping_longest_step(stepping) +
         4 * DBL_EPSILON * fmax(fabs(stepping->start_time), fabs(stepping->end_time));
}

bool stepping_has_ended(const Stepping *stepping, double time) {
  return time >= stepping->end_time - time_slack(stepping);
}

int64_t stepping_known_steps(const Stepping *stepping) {
  if (stepping->stop == STOP_AT_STEP) return stepping->steps;
  if (stepping->stop == STOP_WHEN_STEADY || stepping->variable) return -1;
  const double span = stepping->end_time - time_slack(stepping) - stepping->start_time;
  return (int64_t)fmin(fmax(0, ceil(span / stepping->dt)), 0x1p62);
}

double stepping_span(const Stepping *stepping) {
  return stepping->stop == STOP_AT_TIME ? stepping->end_time - stepping->start_time
                                        : (double)stepping->steps * stepping->dt;
}

// A product does not gather rounding errors, as a sum of fixed steps would.
double stepping_time_after(const Stepping *stepping, const Clock *clock) {
  return stepping->variable ? clock->time + clock->dt[0]
                            : stepping->start_time + (double)(clock->step + 1) * stepping->dt;
}
