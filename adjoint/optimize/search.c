#include "adjoint/optimize/search.h"

#include <float.h>
#include <math.h>

#include "adjoint/controls/directions.h"
#include "base/vector.h"

// The start on a sphere has some of a seeded field, so that no symmetry of the case confines it.
static const double SEEDED_SHARE = 0.1;
static const uint64_t SEED = 1;
// A slope that changes the objective by less than this share, across the sphere, is rounding.
static const double LEAST_SLOPE = 1e-12;
// Variable steps follow the controls, and so does their error. It is taken to be below this share
// of the objective.
static const double STEP_NOISE = 1e-2;
// A number that seems to be smaller than this by nature only has an objective that is rounding.
static const double LEAST_REACH = 1e-12;

static Design *design_of(const Search *search) {
  return search->gradient->design;
}

static double dot(void *search, int control, const double *a, const double *b) {
  return design_part_dot(design_of(search), control, a, b);
}

// An iterative solver's tolerance is absolute, so it is given a field of unit size; and twice,
// since what the first pass leaves may be small.
static bool constrain(const Design *design, int control, double *part, Error *error) {
  design_mask(design, control, part);
  const Control *about = &design->goal.controls[control];
  if (!about->type->projected_in_search) return true;
  const size_t size = design_part_size(design, control);
  for (int pass = 0; pass < 2; pass++) {
    const double typical =
        design_part_norm(design, control, part) / sqrt(design->flow->space->volume);
    if (!isnormal(typical)) break;
    vector_scale(size, 1 / typical, part);
    if (!design_project(design, control, part, error)) return false;
    vector_scale(size, typical, part);
  }
  return true;
}

// How far a control's change moves as its part of the point does: along the sphere, if it is on
// one.
static double stretch(const Search *search, int control, const double *point) {
  const Design *design = design_of(search);
  const Control *about = &design->goal.controls[control];
  const double *part = design_part(design, point, control);
  if (about->type->positive) return exp(*part / about->value);
  const double norm = control == search->sphere ? design_part_norm(design, control, part) : 0;
  return norm > 0 ? search->radius / norm : 1;
}

static bool apply(Search *search, const double *point, Error *error) {
  Design *design = design_of(search);
  vector_copy(design->size, point, search->change);
  for (int i = 0; i < design->goal.control_count; i++) {
    const Control *about = &design->goal.controls[i];
    double *part = design_part(design, search->change, i);
    if (about->type->positive) *part = about->value * expm1(*part / about->value);
    if (i == search->sphere)
      vector_scale(design_part_size(design, i), stretch(search, i, point), part);
  }
  return design_apply(design, search->change, error);
}

// Turns the gradient by the change that was last applied into that by its point.
static bool pull_back(const Search *search, const double *point, double *gradient, Error *error) {
  const Design *design = design_of(search);
  vector_copy(design->size, search->gradient->result, gradient);
  for (int i = 0; i < design->goal.control_count; i++) {
    const size_t size = design_part_size(design, i);
    double *part = design_part(design, gradient, i);
    if (!constrain(design, i, part, error)) return false;
    if (i == search->sphere) {
      const double *normal = design_part(design, search->change, i);
      const double outward = design_part_dot(design, i, normal, part);
      vector_add(size, -outward / (search->radius * search->radius), normal, part);
    }
    vector_scale(size, search->sign * stretch(search, i, point), part);
  }
  return true;
}

// Call it with the sweep in its final state. A steady state is the same whenever it is reached.
static void note_run(Search *search) {
  const Design *design = design_of(search);
  const Flow *flow = design->flow;
  const Stepping *stepping = &flow->stepping;
  const FlowState *final = &search->gradient->sweep->state;
  const double duration = final->clock.time - stepping->start_time;
  const bool felt = stepping->stop == STOP_AT_STEP ||
                    (stepping->stop == STOP_WHEN_STEADY && design->goal.type->running);
  search->duration_varies |= felt && islessgreater(duration, search->duration);
  search->duration = duration;
  for (int i = 0; i < flow->operators->field_count; i++)
    search->sizes[i] = design_field_size(design, i, final->values);
}

// A failure that lies in the controls only means that they have no value.
static bool evaluate(void *context, const double *point, double bound, double *value,
                     double *gradient, Error *error) {
  Search *search = context;
  Error failure = {0};
  const bool applied = apply(search, point, &failure);
  if (applied && gradient_forward(search->gradient, &failure)) {
    *value = search->sign * search->gradient->objective->value;
    note_run(search);
    if (*value > bound || (gradient_reverse(search->gradient, &failure) &&
                           pull_back(search, point, gradient, &failure)))
      return true;
  }
  *value = INFINITY;
  const bool setback =
      !failure.external && (!applied || failure.inevitable || failure.kind == ERROR_INPUT);
  *(setback ? &search->setback : error) = failure;
  return setback;
}

// In the control's own units, wherever the case has anything to go by. The optimizer corrects a
// guess that is too short, but not one that is too long.
static double guess_length(void *context, int control, double reach) {
  const Search *search = context;
  const Design *design = design_of(search);
  const Control *about = &design->goal.controls[control];
  if (control == search->sphere) return search->radius;
  const bool field = control_is_field(about);
  const double natural = field ? design_natural_norm(design, control, search->sizes[about->field],
                                                     search->duration, search->change)
                               : fabs(about->value);
  if (isnormal(natural)) return natural;
  if (field) return isnormal(reach) ? reach : sqrt(design->flow->space->volume);
  return reach > LEAST_REACH ? fmin(reach, 1) : 1;
}

// With any other stop the steps also change the run's length, which is no small error.
static double noise_of(const Stepping *stepping) {
  return stepping->variable && stepping->stop == STOP_AT_TIME ? STEP_NOISE : 0;
}

bool search_create(Gradient *gradient, Aim aim, Search **created, Error *error) {
  const Design *design = gradient->design;
  MPI_Comm comm = design->flow->space->mesh->comm;
  Search *search = *created = pool_create_owner(comm, sizeof *search, error);
  if (!search) return false;
  search->gradient = gradient;
  search->sign = aim.maximize ? -1 : 1;
  search->sphere = aim.initial_energy > 0 ? goal_find_control(&design->goal, &INITIAL_CONTROL) : -1;
  search->radius = sqrt(2 * aim.initial_energy);
  search->duration = NAN;
  search->sizes = pool_doubles(&search->pool, design->flow->operators->field_count);
  search->change = pool_doubles(&search->pool, design->size);
  lbfgs_init(&search->lbfgs, &search->pool,
             (LbfgsProblem){.block_count = design->goal.control_count,
                            .starts = design->starts,
                            .dot = dot,
                            .evaluate = evaluate,
                            .context = search,
                            .guess_length = guess_length,
                            .noise = noise_of(&design->flow->stepping)});
  if (pool_agree(&search->pool, comm, error)) return true;
  search_destroy(created);
  return false;
}

void search_destroy(Search **search) {
  if (*search) pool_free(&(*search)->pool);
  *search = NULL;
}

// Downhill from the sphere's center, if that has a slope.
static bool start_on_sphere(Search *search, Error *error) {
  Lbfgs *lbfgs = &search->lbfgs;
  const Design *design = design_of(search);
  const int sphere = search->sphere;
  const size_t size = design_part_size(design, sphere);
  double value = 0, *part = design_part(design, lbfgs->point, sphere);
  const double *uphill = design_part(design, lbfgs->gradient, sphere);
  lbfgs->progress->evaluations++;
  if (!evaluate(search, lbfgs->point, DBL_MAX, &value, lbfgs->gradient, error)) return false;
  direction_smooth(design->flow->space, SEED, part);
  if (!constrain(design, sphere, part, error)) return false;
  vector_scale(size, SEEDED_SHARE / design_part_norm(design, sphere, part), part);
  const double slope = design_part_norm(design, sphere, uphill);
  if (slope * search->radius > LEAST_SLOPE * fabs(value))
    vector_add(size, -1 / slope, uphill, part);
  vector_scale(size, stretch(search, sphere, lbfgs->point), part);
  return true;
}

bool search_start(Search *search, Error *error) {
  Lbfgs *lbfgs = &search->lbfgs;
  vector_zero(lbfgs->size, lbfgs->point);
  *lbfgs->progress = (LbfgsProgress){0};
  if ((search->sphere >= 0 && !start_on_sphere(search, error)) || !lbfgs_start(lbfgs, error))
    return false;
  if (isfinite(lbfgs->progress->value)) return true;
  *error = search->setback;
  return search->sphere >= 0 && error->inevitable &&
         error_prefix(error, "with a first change of initialEnergy, ");
}

bool search_apply_best(Search *search, Error *error) {
  return apply(search, search->lbfgs.point, error);
}

double search_gradient_norm(const Search *search) {
  const Design *design = design_of(search);
  double norm = 0;
  for (int i = 0; i < design->goal.control_count; i++)
    norm = hypot(norm, design_part_norm(design, i, design_part(design, search->lbfgs.gradient, i)) /
                           stretch(search, i, search->lbfgs.point));
  return norm;
}
