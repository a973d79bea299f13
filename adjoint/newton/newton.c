#include "adjoint/newton/newton.h"

#include <math.h>

#include "sem/linear/jacobian.h"

static const double USUAL_TOLERANCE = 1e-10;
// The share of the values by which a mean may drift while the flow crosses the domain.
static const double MOST_DRIFT = 1e-3;

bool newton_has_usual_tolerance(NewtonLimits limits) {
  return limits.tolerance == USUAL_TOLERANCE;
}

bool newton_accepts_stall(NewtonLimits limits, NewtonProgress progress) {
  return progress.residual <= limits.tolerance || limits.tolerance >= USUAL_TOLERANCE;
}

bool newton_give_up(NewtonLimits limits, NewtonProgress progress, bool stalled, const char *remedy,
                    Error *error) {
  if (stalled)
    error_set(error, ERROR_RUN,
              "Newton's method did not converge to %g, as rounding errors leave a residual of "
              "%.1e; raise tolerance in [STEADY] above that",
              limits.tolerance, progress.residual);
  else
    error_set(error, ERROR_RUN,
              "Newton's method did not converge to %g within iterations = %d, and its least "
              "residual is %.1e; raise iterations in [STEADY], or %s",
              limits.tolerance, limits.iterations, progress.residual, remedy);
  return error_mark_inevitable(error);
}

bool newton_check_drift(const Flow *flow, const double *values, NewtonLimits limits,
                        NewtonProgress progress, Error *error) {
  const double pace = space_rms(&flow->operators->whole, values) * jacobian_slow_rate(flow, values);
  if (progress.drift.size <= fmax(limits.tolerance, MOST_DRIFT * pace)) return true;
  error_set(error, ERROR_RUN,
            "the flow cannot settle: the mean of the %s changes at the rate %.2g, and no boundary "
            "holds it; balance its sources and fluxes, or refine the mesh if they are balanced",
            flow->operators->fields[progress.drift.field].given->name, progress.drift.size);
  return error_mark_inevitable(error);
}
