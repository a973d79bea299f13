#include "lib/output/warnings.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

#include "base/parallel.h"
#include "base/vector.h"
#include "lib/case/settings_controls.h"
#include "sem/operators/divergence.h"

// Interpolating boundary values that balance exactly leaves less than this on any usable mesh.
static const double NET_FLOW_SHARE = 1e-4;
enum { NET_FLOW_INTERVAL = 16 }; // in steps, where the boundary values change

// Without viscosity, a uniform flow blows up from about here, at any order. A Runge-Kutta substep
// bears more.
static const double HIGH_CFL = 0.6, HIGH_SUBSTEP_CFL = 2.3;

// A stable flow's transient growth seldom reaches this far.
enum { GROWTH_DECADES = 3 };

void warnings_note_ignored_stops(const Settings *settings, Log *log) {
  static const struct {
    const char *key, *stop_at;
  } STOPS[] = {[STOP_AT_STEP] = {"numSteps", "numSteps"},
               [STOP_AT_TIME] = {"endTime", "endTime"},
               [STOP_WHEN_STEADY] = {"steadyTol", "steady"}};
  const StopKind chosen = settings->stepping.stop;
  for (StopKind stop = STOP_AT_STEP; stop <= STOP_WHEN_STEADY; stop++) {
    const bool heeded = stop == chosen || (stop == STOP_AT_STEP && chosen == STOP_WHEN_STEADY);
    if (!heeded && case_file_has(settings->file, "GENERAL", STOPS[stop].key))
      log_line(log, "note: ignoring %s, as the run stops by %s; to use it, set stopAt = %s",
               STOPS[stop].key, STOPS[chosen].key, STOPS[stop].stop_at);
  }
}

// The pressure basis sums to one, so the entries of D g sum to the flow out of the domain.
static void check_net_flow(Warnings *warnings, const Sweep *sweep) {
  const Flow *flow = sweep->flow;
  const Space *space = flow->space;
  const double *given = flow->data->fields[FIELD_VELOCITY].boundary.values;
  vector_zero(space->pressure_size, flow->work.potential);
  divergence_add(space, 1, given, flow->work.potential);
  double gross = 0;
  for (size_t i = 0; i < space->pressure_size; i++) gross += fabs(flow->work.potential[i]);
  const double net =
      parallel_sum(space->mesh->comm, vector_sum(space->pressure_size, flow->work.potential));
  warnings->largest_flow = fmax(warnings->largest_flow, parallel_sum(space->mesh->comm, gross));
  // Values that have no divergence, as on a spinning disk, leave both flows at rounding.
  const double rounding =
      1e-12 * space_norm(space, given) * pow(space->volume, 0.5 - 1.0 / space->mesh->dimension);
  warnings->said_net_flow = fabs(net) > NET_FLOW_SHARE * warnings->largest_flow + rounding;
  if (warnings->said_net_flow)
    log_warning(
        warnings->log,
        "the boundary values give a net flow of %.3g %s the domain at t = %g, but it has no "
        "outflow, so the velocity cannot be divergence-free; balance them, or make a "
        "boundary 'outflow'",
        fabs(net), net > 0 ? "out of" : "into", sweep->state.clock.time);
}

static bool net_flow_is_due(const Warnings *warnings, const Sweep *sweep) {
  const Boundary *boundary = sweep->flow->operators->fields[FIELD_VELOCITY].boundary;
  const int64_t step = sweep->state.clock.step;
  if (warnings->said_net_flow || boundary->has_outflow) return false;
  if (!boundary->unsteady) return sweep->timed_steps == 0;
  return sweep->timed_steps > 0 &&
         (step < NET_FLOW_INTERVAL || step % NET_FLOW_INTERVAL == 0 || sweep->finished);
}

// A run whose end is known hears of it before it has taken a step.
static void check_means(Warnings *warnings, const Sweep *sweep) {
  const Means *means = &sweep->means;
  if (warnings->said_no_means || !means_are_kept(means)) return;
  const double end =
      sweep->finished ? sweep->state.clock.time : settings_end_time(&sweep->flow->stepping);
  warnings->said_no_means = sweep->finished ? means->duration == 0 : end <= means->from;
  if (warnings->said_no_means)
    log_warning(warnings->log,
                "the run ends at t = %g, with no step after averageFrom = %g, so it gives no means",
                end, means->from);
}

static void check_cfl(Warnings *warnings, const Sweep *sweep) {
  const Stepping *stepping = &sweep->flow->stepping;
  const double limit = stepping->substeps ? HIGH_SUBSTEP_CFL * stepping->substeps : HIGH_CFL;
  if (warnings->said_cfl || sweep->cfl <= limit) return;
  warnings->said_cfl = true;
  char remedy[64];
  if (stepping->substeps)
    snprintf(remedy, sizeof remedy, ", or set subCyclingSteps to %.0f or more",
             ceil(sweep->cfl / HIGH_SUBSTEP_CFL));
  else
    snprintf(remedy, sizeof remedy, "%s",
             stepping->variable || warnings->needs_fixed_step ? "" : ", or set variableDt = yes");
  log_warning(warnings->log,
              "the CFL number is %.2f at step %" PRId64
              ", and above %.1f only viscosity keeps the %s stable; lower %s%s",
              sweep->cfl, sweep->state.clock.step, limit,
              stepping->substeps ? "substeps" : "scheme", stepping->variable ? "targetCFL" : "dt",
              remedy);
}

void warnings_see_state(Warnings *warnings, const Sweep *sweep) {
  check_means(warnings, sweep);
  warnings_see_steady(warnings, sweep);
  check_cfl(warnings, sweep);
}

void warnings_see_steady(Warnings *warnings, const Sweep *sweep) {
  if (net_flow_is_due(warnings, sweep)) check_net_flow(warnings, sweep);
}

void warnings_see_newton(Log *log, const Problem *problem, NewtonLimits limits,
                         NewtonProgress progress) {
  if (progress.drift.size > limits.tolerance)
    log_warning(
        log,
        "the mean of the %s drifts at the rate %.1e, which the residual leaves out; it is held at "
        "that of the start. A finer mesh lessens the drift, unless the sources do not balance",
        problem_field(problem, (int)progress.drift.field)->name, progress.drift.size);
  if (progress.residual > limits.tolerance)
    log_warning(log,
                "rounding errors leave a residual of %.1e, above the tolerance of %g; the flow is "
                "as exact as they allow",
                progress.residual, limits.tolerance);
}

// Going back, a term starts to feed the adjoint at its window's end, and that is no growth.
static bool term_has_joined(const Warnings *warnings, double time) {
  const Goal *goal = warnings->goal;
  for (int i = 0; goal && i < goal->term_count; i++) {
    const double end = goal->coefficients.terms[i].window[1];
    if (goal->terms[i].timing == OVER_TIME && time <= end && end < warnings->rise.time_of_least)
      return true;
  }
  return false;
}

// Exponential growth takes as long for each decade as for the one before. Under a power law, up to
// the cube, the latest decade takes longer than all the others together.
void warnings_see_adjoint(Warnings *warnings, double time, double norm) {
  Rise *rise = &warnings->rise;
  if (warnings->said_growth || norm == 0) return;
  if (rise->least == 0 || norm < rise->least || term_has_joined(warnings, time))
    *rise = (Rise){norm, 0, time, time};
  const int decades = (int)(log10(norm) - log10(rise->least));
  if (decades <= rise->decades) return;
  const double earlier = rise->time_of_least - rise->time_of_decade;
  warnings->said_growth = decades >= GROWTH_DECADES && rise->time_of_decade - time < earlier;
  rise->decades = decades;
  rise->time_of_decade = time;
  if (warnings->said_growth)
    log_warning(warnings->log,
                "the adjoint grows exponentially: by a factor of %.1e from t = %g back to t = %g. "
                "The flow is unstable or chaotic, and the gradient holds only for ever smaller "
                "changes as the run gets longer; consider a shorter run",
                norm / rise->least, rise->time_of_least, time);
}
