// Half the sum of squares, over probes and components, of the velocity less that of a record,
// each probe's times its weight.
// The record is linear between two rows that both have a reading. Across a gap it has no value, and
// that reading adds nothing.
#include <math.h>

#include "adjoint/objectives/integrand.h"
#include "base/parallel.h"
#include "base/vector.h"
#include "sem/measures/probe.h"

// Two times are the same if they are within this share of a step, or of the distance between rows.
static const double ROUNDING = 1e-6;

typedef struct {
  Integrand integrand;
  int count;                     // of readings
  LinearFunctional *functionals; // [probe][component + 1]
  double *misfits;               // [probe][component]
  double *weights;               // [probe]
} ProbeMisfit;

static bool prepare(Integrand *integrand, Error *error) {
  ProbeMisfit *self = (ProbeMisfit *)integrand;
  const Space *space = integrand->flow->space;
  const ProbeRecord *record = &integrand->term->record;
  const int dimension = space->mesh->dimension;
  self->count = record->probe_count * dimension;
  self->functionals =
      pool_take(&integrand->pool, record->probe_count, (dimension + 1) * sizeof(LinearFunctional));
  self->misfits = pool_doubles(&integrand->pool, self->count);
  self->weights = pool_doubles(&integrand->pool, record->probe_count);
  return pool_agree(&integrand->pool, space->mesh->comm, error) &&
         probes_create(&integrand->pool, space, record->probe_count, record->points,
                       self->functionals, error);
}

// Each probe also has one for the pressure.
static const LinearFunctional *functional_of(const ProbeMisfit *self, int reading) {
  return &self->functionals[reading + reading / self->integrand.flow->space->mesh->dimension];
}

static bool find_weights(const ProbeMisfit *self, double time, Error *error) {
  const ProbeRecord *record = &self->integrand.term->record;
  vector_fill(record->probe_count, record->weights ? 0 : 1, self->weights);
  for (int p = 0; record->weights && p < record->probe_count; p++) {
    const VectorFunction *weight = &record->weights[p];
    if (weight->evaluate && !weight->evaluate(weight->context, time, 1, record->points + 3 * p,
                                              &self->weights[p], error))
      return false;
  }
  return true;
}

// At a share of the way from one row's reading to the next's.
static double find_misfit(double velocity, double before, double after, double share) {
  if (isnan(after) && share < ROUNDING) after = before;
  if (isnan(before) && share > 1 - ROUNDING) before = after;
  if (isnan(before) || isnan(after)) return 0;
  return velocity + (share - 1) * before - share * after;
}

// A window's ends lie between steps, so the record may stop a step short of the states that count.
// A steady flow has one row, of any time.
static bool find_misfits(const ProbeMisfit *self, const FlowState *state, Error *error) {
  const Flow *flow = self->integrand.flow;
  const ProbeRecord *record = &self->integrand.term->record;
  const double time = state->clock.time, *window = self->integrand.numbers->window;
  const double first = record->times[0], last = record->times[record->row_count - 1];
  const double needed = fmin(fmax(time, window[0]), window[1]),
               slack = ROUNDING * state->clock.dt[0];
  if (!self->integrand.design->goal.steady && (needed < first - slack || needed > last + slack))
    return error_set(
        error, ERROR_RUN,
        "the target's history runs from t = %g to %g, but is needed at %g; give a window", first,
        last, needed);
  const int64_t row = vector_bisect(record->row_count, record->times, time),
                next = row + (row + 1 < record->row_count);
  const double share =
      next == row
          ? 0
          : fmax(0, (time - record->times[row]) / (record->times[next] - record->times[row]));
  for (int i = 0; i < self->count; i++)
    self->misfits[i] =
        linear_functional_read_velocity(functional_of(self, i), flow->space, state->velocity);
  mesh_sums(flow->space->mesh, self->count, self->misfits);
  const double *before = record->velocities + row * self->count,
               *after = record->velocities + next * self->count;
  for (int i = 0; i < self->count; i++)
    self->misfits[i] = find_misfit(self->misfits[i], before[i], after[i], share);
  return find_weights(self, time, error);
}

// Every rank has the misfits, so the first one counts them. Without the probe's weight.
static double share_of(const ProbeMisfit *self, int probe) {
  const Mesh *mesh = self->integrand.flow->space->mesh;
  const double *misfits = self->misfits + (size_t)probe * mesh->dimension;
  return parallel_rank(mesh->comm) == 0 ? vector_dot(mesh->dimension, misfits, misfits) / 2 : 0;
}

static bool measure(Integrand *integrand, const FlowState *state, IntegralValue *value,
                    Error *error) {
  const ProbeMisfit *self = (ProbeMisfit *)integrand;
  if (!find_misfits(self, state, error)) return false;
  double sum = 0;
  for (int p = 0; p < integrand->term->record.probe_count; p++)
    sum += self->weights[p] * share_of(self, p);
  *value = (IntegralValue){sum, fabs(sum)};
  return true;
}

static void add_to_state(const ProbeMisfit *self, const FlowState *state, int probe, double factor,
                         StateBars by) {
  const Space *space = self->integrand.flow->space;
  const int first = probe * space->mesh->dimension;
  double bars[3] = {0};
  for (int c = 0; c < space->mesh->dimension; c++) {
    bars[c] = factor * self->weights[probe] * self->misfits[first + c];
    if (by.values)
      linear_functional_add_to_load(functional_of(self, first + c), space, bars[c], by.values);
  }
  if (by.shape) probe_add_shape(functional_of(self, first), space, state->velocity, bars, by.shape);
}

static bool differentiate(Integrand *integrand, const FlowState *state, double factor,
                          IntegrandBars by, Error *error) {
  const ProbeMisfit *self = (ProbeMisfit *)integrand;
  const ProbeRecord *record = &integrand->term->record;
  if (!find_misfits(self, state, error)) return false;
  for (int p = 0; p < record->probe_count; p++) {
    add_to_state(self, state, p, factor, by.state);
    const VectorFunction *weight = by.slopes && record->weights ? &record->weights[p] : NULL;
    if (weight && weight->differentiate &&
        !weight->differentiate(weight->context, state->clock.time, 1, record->points + 3 * p,
                               &(double){factor * share_of(self, p)}, by.slopes, error))
      return false;
  }
  return true;
}

const IntegrandMethods PROBE_MISFIT = {sizeof(ProbeMisfit), prepare, measure, differentiate, NULL};
