#include "adjoint/objective.h"

#include <math.h>

#include "adjoint/nudge.h"

static const double CANCELLATION = 1e3;

static bool changes_objective(const Goal *goal, int control) {
  const unsigned through = REACHES_OBJECTIVE | (goal->type->running ? REACHES_VISCOSITY : 0);
  return goal->controls[control].reaches & through;
}

static void allocate(Objective *objective, bool slopes) {
  const Goal *goal = &objective->design->goal;
  int count = 1;
  for (int i = 0; slopes && i < goal->control_count; i++)
    count += NUDGES * changes_objective(goal, i);
  objective->slopes = pool_doubles(&objective->pool, goal->control_count);
  objective->variants = pool_take(&objective->pool, count, sizeof(Variant));
  TallySums *sums = pool_take(&objective->pool, count, sizeof *sums);
  if (!objective->variants || !sums) return;
  if (goal->type->running) parts_add(&objective->parts, "sums", sums, count * sizeof *sums);
  objective->variants[objective->variant_count++] = (Variant){.control = -1, .sums = sums++};
  for (int i = 0; slopes && i < NUDGES * goal->control_count; i++)
    if (changes_objective(goal, i / NUDGES))
      objective->variants[objective->variant_count++] =
          (Variant){.control = i / NUDGES, .sums = sums++};
}

typedef struct {
  Objective *objective;
  Variant *variant;
} Visit;

static bool remake(void *context, const Coefficients *coefficients, double *value, Error *error) {
  (void)value;
  const Visit *visit = context;
  const Design *design = visit->objective->design;
  integrand_destroy(&visit->variant->integrand);
  return integrand_create(design->flow, &design->goal, coefficients, &visit->variant->integrand,
                          error);
}

static bool add(void *context, const Coefficients *coefficients, double *value, Error *error) {
  (void)coefficients;
  (void)value;
  const Variant *variant = ((Visit *)context)->variant;
  return tally_add(variant->sums, variant->integrand, error);
}

static bool finish(void *context, const Coefficients *coefficients, double *value, Error *error) {
  (void)coefficients;
  const Visit *visit = context;
  double divisor = 1;
  return tally_finish(visit->variant->sums, visit->variant->integrand,
                      visit->objective->design->initial, value,
                      visit->variant->control < 0 ? &visit->objective->divisor : &divisor, error);
}

// Takes a reading with the case's functions as the variant has them.
static bool visit_variant(Objective *objective, int index, Reading reading, double *value,
                          Error *error) {
  const Design *design = objective->design;
  Visit visit = {objective, &objective->variants[index]};
  return index == 0 ? reading(&visit, &design->goal.coefficients, value, error)
                    : nudge_read(design, visit.variant->control, visit.variant->offset, reading,
                                 &visit, value, error);
}

bool objective_create(const Design *design, bool slopes, Objective **created, Error *error) {
  MPI_Comm comm = design->flow->space->mesh->comm;
  Objective *objective = *created = pool_create_owner(comm, sizeof *objective, error);
  if (!objective) return false;
  objective->design = design;
  objective->divisor = 1;
  allocate(objective, slopes);
  if (pool_agree(&objective->pool, comm, error) && visit_variant(objective, 0, remake, NULL, error))
    return true;
  objective_destroy(created);
  return false;
}

void objective_destroy(Objective **objective) {
  if (!*objective) return;
  for (int i = 0; i < (*objective)->variant_count; i++)
    integrand_destroy(&(*objective)->variants[i].integrand);
  pool_free(&(*objective)->pool);
  *objective = NULL;
}

bool objective_start(Objective *objective, Error *error) {
  const Design *design = objective->design;
  for (Variant *group = objective->variants + 1;
       group < objective->variants + objective->variant_count; group += NUDGES) {
    const double step = nudge_step(design, group->control, design->flow->load);
    for (int i = 0; i < NUDGES; i++) group[i].offset = NUDGE_OFFSETS[i] * step;
  }
  const bool changes = design->reaches & (REACHES_OBJECTIVE | REACHES_VISCOSITY);
  for (int i = 0; changes && i < objective->variant_count; i++)
    if (!visit_variant(objective, i, remake, NULL, error)) return false;
  return objective_see(objective, error);
}

bool objective_see(Objective *objective, Error *error) {
  for (int i = 0; objective->design->goal.type->running && i < objective->variant_count; i++)
    if (!visit_variant(objective, i, add, NULL, error)) return false;
  return true;
}

bool objective_finish(Objective *objective, Error *error) {
  if (!visit_variant(objective, 0, finish, &objective->value, error)) return false;
  for (int first = 1; first < objective->variant_count; first += NUDGES) {
    const Variant *group = &objective->variants[first];
    double values[NUDGES] = {0};
    for (int i = 0; i < NUDGES; i++)
      if (!visit_variant(objective, first + i, finish, &values[i], error)) return false;
    // A misfit near its zero, or a lift, is a small remainder of large terms.
    const double size = CANCELLATION * fmax(fabs(values[0]), fabs(values[1]));
    if (!nudge_combine(objective->design, group->control, group->offset, values, size,
                       &objective->slopes[group->control], error))
      return false;
  }
  return true;
}

double objective_weight(const Objective *objective, bool final) {
  const Goal *goal = &objective->design->goal;
  const Clock *clock = &objective->design->flow->state.clock;
  if (!goal->type->running) return final;
  return tally_last_step(goal->coefficients.window, clock).later +
         (final ? 0 : tally_next_step(goal->coefficients.window, clock).earlier);
}

bool objective_add_derivatives(const Objective *objective, double weight, double *load,
                               double *pressure, Error *error) {
  return weight == 0 || integrand_differentiate(objective->variants[0].integrand,
                                                weight / objective->divisor, load, pressure, error);
}

void objective_add_direct(const Objective *objective, double *load) {
  const Design *design = objective->design;
  if (design->goal.type->relative)
    space_add_weighed(design->flow->space, -2 * objective->value / objective->divisor,
                      design->initial, load);
}
