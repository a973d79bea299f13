#include "api/callback.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/parallel.h"
#include "base/vector.h"

// A sum over the ranks may round differently on each.
static const double AGREEMENT = 1e-12;

static int compare_steps(const void *a, const void *b) {
  const int64_t first = *(const int64_t *)a, second = *(const int64_t *)b;
  return (first > second) - (first < second);
}

static bool sort_steps(Callback *self, Error *error) {
  const size_t count = self->given->step_count;
  if (!self->given->summed || !self->given->steps) return true;
  if (count == 0) return error_set(error, ERROR_INPUT, "the objective is a sum over no steps");
  self->steps = pool_take(self->pool, count, sizeof *self->steps);
  if (!self->steps) return pool_check(self->pool, error);
  memcpy(self->steps, self->given->steps, count * sizeof *self->steps);
  qsort(self->steps, count, sizeof *self->steps, compare_steps);
  if (self->steps[0] < 0)
    return error_set(error, ERROR_INPUT, "the objective has step %" PRId64 ", and the first is 0",
                     self->steps[0]);
  for (size_t i = 1; i < count; i++)
    if (self->steps[i] == self->steps[i - 1])
      return error_set(error, ERROR_INPUT, "the objective has step %" PRId64 " twice",
                       self->steps[i]);
  return true;
}

bool callback_check_end(const Callback *self, int64_t last, Error *error) {
  const int64_t wanted = self->steps ? self->steps[self->given->step_count - 1] : 0;
  return wanted <= last ||
         error_set(error, ERROR_INPUT,
                   "the objective has step %" PRId64 ", and the run ends at step %" PRId64, wanted,
                   last);
}

bool callback_prepare(Callback *self, Pool *pool, const Points *points, const Flow *flow,
                      Error *error) {
  const int64_t steps = stepping_known_steps(&flow->stepping);
  self->pool = pool;
  self->points = points;
  self->operators = flow->operators;
  self->columns = 2 + flow->operators->field_count;
  self->fields = pool_doubles(pool, points->count * self->columns);
  self->gradient = pool_doubles(pool, points->count * self->columns);
  const bool prepared = pool_check(pool, error) && sort_steps(self, error) &&
                        (steps < 0 || callback_check_end(self, steps, error));
  return error_agree(self->team->active, prepared, error);
}

static bool check_answer(const Callback *self, double value, const double *gradient, Error *error) {
  const size_t rows = self->points ? self->points->count : 0;
  const nekadj_array number = {"value", .values = &value};
  const nekadj_array table = {"gradient", 2, {rows, self->columns}, gradient};
  return array_check(&number, number, error) && (!gradient || array_check(&table, table, error));
}

// Collective, over all ranks.
static bool call(Callback *self, Notice notice, double *value, Error *error) {
  MPI_Comm comm = self->team->all;
  double none = 0;
  double *gradient = !notice.wants_gradient ? NULL : self->gradient ? self->gradient : &none;
  host_leave(self->host);
  const int failed = self->given->function(self->given->context, notice.step, notice.time,
                                           self->fields ? self->fields : &none, value, gradient);
  host_enter(self->host);
  if (failed)
    error_set(error, ERROR_SUSPENDED, "it stopped the call on rank %d", parallel_rank(comm));
  if (error_agree(comm, !failed && check_answer(self, *value, gradient, error), error)) {
    const double most = parallel_max(comm, *value), least = -parallel_max(comm, -*value);
    *value = most;
    if (most - least <= AGREEMENT * fabs(most)) return true;
    error_set(error, ERROR_INPUT,
              "its value must be the whole one on every rank, and ranges from %.15g to %.15g; sum "
              "the ranks' parts",
              least, most);
  }
  return error_prefix(error, "the objective at step %" PRId64 ": ", notice.step);
}

static bool counts(const Callback *self, int64_t step) {
  if (!self->given->summed) return true;
  return self->steps ? bsearch(&step, self->steps, self->given->step_count, sizeof step,
                               compare_steps) != NULL
                     : step > 0;
}

static Columns columns_of(const Callback *self, double *table, int field) {
  return (Columns){table + (field == FIELD_VELOCITY ? 0 : 2 + field), self->columns};
}

static bool keep(Callback *self, int64_t place, double value, Error *error) {
  if (place >= self->capacity) {
    double *values = pool_grow(self->pool, self->values, sizeof *values, &self->capacity, place);
    if (values) self->values = values;
    if (!pool_agree(self->pool, self->team->active, error)) return false;
  }
  self->values[place] = value;
  return true;
}

bool callback_evaluate(void *context, const FlowState *state, double *load, Error *error) {
  Callback *self = context;
  const Clock *clock = &state->clock;
  const Field *fields = self->operators->fields;
  if (!counts(self, clock->step)) return true;
  for (int i = 0; i < self->operators->field_count; i++) {
    const Dataset dataset = {.kind = i == FIELD_VELOCITY ? DATASET_VELOCITY : DATASET_SCALAR,
                             .values = state->values + fields[i].start,
                             .scale = 1};
    points_fill(self->points, dataset, columns_of(self, self->fields, i));
  }
  vector_zero(self->points->count * self->columns, self->gradient);
  const Notice notice = {false, load != NULL, clock->step, clock->time};
  double value = 0;
  if (!call(self, team_meet(self->team, notice), &value, error)) return false;
  for (int i = 0; load && i < self->operators->field_count; i++)
    points_add_load(self->points, columns_of(self, self->gradient, i), fields[i].space.components,
                    load + fields[i].start);
  return keep(self, self->given->summed ? clock->step : 0, value, error);
}

void callback_join(Callback *self, Notice notice) {
  Error shared;
  double value = 0;
  (void)call(self, notice, &value, &shared);
}

double callback_total(const Callback *self) {
  double total = 0;
  for (int64_t step = 0; step < self->capacity; step++) total += self->values[step];
  return total;
}
