#include "adjoint/optimize/search.h"

#include <float.h>
#include <math.h>
#include <string.h>

#include "adjoint/controls/directions.h"
#include "base/vector.h"

// The start on a sphere has some of a seeded field, so that no symmetry of the case confines it.
static const double SEEDED_SHARE = 0.1;
static const uint64_t SEED = 1;
// A slope that changes the objective by less than this share, across the sphere, is rounding.
static const double LEAST_SLOPE = 1e-12;
// If the projection leaves less than this share of a guess, that is rounding.
static const double LEAST_GUESS = 1e-7;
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

// Call it with the sweep in its final state. A steady state is the same whenever it is reached.
static void note_run(Search *search) {
  const Design *design = design_of(search);
  const Flow *flow = design->flow;
  const Stepping *stepping = &flow->stepping;
  const FlowState *final = &search->gradient->sweep->state;
  const Steady *steady = search->gradient->steady;
  const double duration =
      steady ? steady_duration(steady) : final->clock.time - stepping->start_time;
  const bool felt =
      !steady && (stepping->stop == STOP_AT_STEP ||
                  (stepping->stop == STOP_WHEN_STEADY && goal_is_running(&design->goal)));
  search->duration_varies |= felt && islessgreater(duration, search->duration);
  search->duration = duration;
  for (int i = 0; i < flow->operators->field_count; i++)
    search->sizes[i] = design_field_size(design, i, final->values);
}

static bool keep_terms(Search *search, Error *error) {
  const int count = design_of(search)->goal.term_count;
  const int64_t end = search->term_count + count;
  if (end > search->term_capacity) {
    double *terms =
        pool_grow(&search->pool, search->terms, sizeof *terms, &search->term_capacity, end);
    if (terms) search->terms = terms;
  }
  if (!pool_agree(&search->pool, design_of(search)->flow->space->mesh->comm, error)) return false;
  vector_copy(count, search->gradient->objective->values, search->terms + search->term_count);
  search->term_count = end;
  return true;
}

static bool apply(Search *search, const double *point, Error *error) {
  const Design *design = design_of(search);
  const bool same =
      search->is_applied && memcmp(point, search->applied, design->size * sizeof *point) == 0;
  if (mesh_max(design->flow->space->mesh, !same) == 0) return true;
  vector_copy(design->size, point, search->applied);
  search->is_swept = false;
  return search->is_applied = variables_apply(&search->variables, point, error) &&
                              objective_prepare(search->gradient->objective, error);
}

static bool run(Search *search, const double *point, Error *error) {
  if (!apply(search, point, error) ||
      !(search->is_swept = gradient_forward(search->gradient, error)))
    return false;
  note_run(search);
  return keep_terms(search, error);
}

// A failure that lies in the controls only means that they have no value. Returns whether it does.
static bool take_setback(Search *search, const Error *failure, Error *error) {
  const bool setback = !failure->external &&
                       (!search->is_applied || failure->inevitable || failure->kind == ERROR_INPUT);
  *(setback ? &search->setback : error) = *failure;
  return setback;
}

static bool measure(void *context, const double *point, bool cheap_only, double *value,
                    double *constraints, double *sizes, Error *error) {
  Search *search = context;
  const Objective *objective = search->gradient->objective;
  Error failure = {0};
  *value = INFINITY;
  if (!(cheap_only ? apply : run)(search, point, &failure))
    return take_setback(search, &failure, error);
  *value = cheap_only ? 0 : search->sign * objective->value;
  for (int c = 0; constraints && c < search->formulation.constraint_count; c++) {
    const int term = search->formulation.constrained[c];
    if (cheap_only && design_of(search)->goal.terms[term].timing != AT_START) continue;
    constraints[c] = objective->values[term];
    sizes[c] = objective->sizes[term];
  }
  return true;
}

// A reverse sweep uses its checkpoints up, so a second one needs the run again. A steady flow
// stays as it is.
static bool differentiate(void *context, int which, const double *point, double *gradient,
                          bool *found, Error *error) {
  Search *search = context;
  const Design *design = design_of(search);
  const int term = which < 0 ? design->goal.term_count - 1 : search->formulation.constrained[which];
  const bool sweeps = design->goal.terms[term].timing != AT_START;
  Error failure = {0};
  *found = apply(search, point, &failure) &&
           (!sweeps || search->is_swept || run(search, point, &failure));
  search->is_swept &= !sweeps || design->goal.steady;
  *found = *found && gradient_of_term(search->gradient, term, &failure);
  if (*found) vector_copy(design->size, search->gradient->result, gradient);
  *found = *found && variables_pull_back(&search->variables, point, which < 0 ? search->sign : 1,
                                         gradient, &failure);
  return *found || take_setback(search, &failure, error);
}

static bool evaluate(void *context, const double *point, double bound, double *value,
                     double *gradient, Error *error) {
  bool found = true;
  if (!measure(context, point, false, value, NULL, NULL, error) ||
      (*value <= bound && !differentiate(context, -1, point, gradient, &found, error)))
    return false;
  if (!found) *value = INFINITY;
  return true;
}

static bool seed(void *context, int control, double *part, Error *error) {
  const Search *search = context;
  const Design *design = design_of(search);
  if (control_is_field(&design->goal.controls[control]))
    direction_smooth(&design_field(design, control)->space, SEED, part);
  else
    vector_fill(design_part_size(design, control), 1, part);
  return variables_constrain(&search->variables, control, part, error);
}

// In the control's own units, wherever the case has anything to go by. The optimizer corrects a
// guess that is too short, but not one that is too long.
static double guess_length(void *context, int control, double reach) {
  const Search *search = context;
  const Design *design = design_of(search);
  const Control *about = &design->goal.controls[control];
  if (control == search->variables.sphere) return search->variables.radius;
  const bool field = control_is_field(about);
  const double natural = field ? design_natural_norm(design, control, search->sizes[about->field],
                                                     search->duration, search->gradient->result)
                               : control_given_norm(about);
  if (isnormal(natural)) return natural;
  if (field) return isnormal(reach) ? reach : sqrt(design->flow->space->volume);
  return reach > LEAST_REACH ? fmin(reach, 1) : 1;
}

// With any other stop the steps also change the run's length, which is no small error.
static double noise_of(const Stepping *stepping) {
  return stepping->variable && stepping->stop == STOP_AT_TIME ? STEP_NOISE : 0;
}

static bool is_limited(const Formulation *formulation) {
  return formulation->bounds || formulation->constraint_count > 0;
}

// Besides the optimizer's, there is one each for the design variables, the design and the search.
int search_changes(const Formulation *formulation) {
  return 3 +
         (is_limited(formulation) ? feasible_points(formulation->constraint_count) : LBFGS_POINTS);
}

static void init_method(Search *search) {
  const Design *design = design_of(search);
  const Formulation *formulation = &search->formulation;
  const LbfgsProblem blocks = {.block_count = design->goal.control_count,
                               .starts = design->starts,
                               .dot = dot,
                               .evaluate = evaluate,
                               .context = search,
                               .guess_length = guess_length,
                               .noise =
                                   design->goal.steady ? 0 : noise_of(&design->flow->stepping)};
  bool *cheap = pool_take(&search->pool, formulation->constraint_count, sizeof *cheap);
  for (int c = 0; cheap && c < formulation->constraint_count; c++)
    cheap[c] = design->goal.terms[formulation->constrained[c]].timing == AT_START;
  search->lbfgs = &search->method.lbfgs;
  if (search->limited)
    feasible_init(&search->method, &search->pool,
                  (FeasibleProblem){blocks, search->variables.bounds, formulation->constraint_count,
                                    formulation->limits, cheap, measure, differentiate, seed});
  else
    lbfgs_init(search->lbfgs, &search->pool, blocks);
}

bool search_create(Gradient *gradient, Formulation formulation, Search **created, Error *error) {
  Design *design = gradient->design;
  MPI_Comm comm = design->flow->space->mesh->comm;
  Search *search = *created = pool_create_owner(comm, sizeof *search, error);
  if (!search) return false;
  search->gradient = gradient;
  search->formulation = formulation;
  search->sign = formulation.maximize ? -1 : 1;
  search->limited = is_limited(&formulation);
  search->duration = NAN;
  search->sizes = pool_doubles(&search->pool, design->flow->operators->field_count);
  search->applied = pool_doubles(&search->pool, design->size);
  if (variables_init(&search->variables, &search->pool, design, &formulation, error)) {
    init_method(search);
    if (pool_agree(&search->pool, comm, error)) return true;
  }
  search_destroy(created);
  return false;
}

void search_destroy(Search **search) {
  if (!*search) return;
  variables_free(&(*search)->variables);
  pool_free(&(*search)->pool);
  *search = NULL;
}

void search_declare_state(const Search *search, StateParts *parts) {
  const Design *design = design_of(search);
  const Lbfgs *lbfgs = search->lbfgs;
  const Feasible *method = &search->method;
  Slice *slices = pool_take(parts->pool, design->goal.control_count, sizeof *slices);
  if (!slices) return;
  for (int i = 0; i < design->goal.control_count; i++)
    slices[i] = (Slice){control_is_field(&design->goal.controls[i]) ? PART_FIELD : PART_NUMBERS,
                        design_part_size(design, i)};
  const Slices point = {design->goal.control_count, slices};
  parts_add_plain(parts, "progress", lbfgs->state, (char *)lbfgs->point - (char *)lbfgs->state);
  parts_add_sliced(parts, "points", lbfgs->point, LBFGS_STATE_POINTS, point);
  if (!search->limited) return;
  parts_add_plain(parts, "constraints", method->constraints,
                  (method->reduced - method->constraints) * sizeof(double));
  parts_add_sliced(parts, "normals", method->reduced, 1 + search->formulation.constraint_count,
                   point);
}

// Downhill from the sphere's center, if that has a slope.
static bool choose_direction(Search *search, double *part, Error *error) {
  Lbfgs *lbfgs = search->lbfgs;
  const Design *design = design_of(search);
  const int sphere = search->variables.sphere;
  const size_t size = design_part_size(design, sphere);
  const double *uphill = design_part(design, lbfgs->gradient, sphere);
  double value = 0;
  lbfgs->progress->evaluations++;
  if (!evaluate(search, lbfgs->point, DBL_MAX, &value, lbfgs->gradient, error)) return false;
  if (!seed(search, sphere, part, error)) return false;
  vector_scale(size, SEEDED_SHARE / design_part_norm(design, sphere, part), part);
  const double slope = design_part_norm(design, sphere, uphill);
  if (slope * search->variables.radius > LEAST_SLOPE * fabs(value))
    vector_add(size, -1 / slope, uphill, part);
  return true;
}

static bool take_guess(const Search *search, int control, const double *guess, double *part,
                       Error *error) {
  const Design *design = design_of(search);
  vector_copy(design_part_size(design, control), guess, part);
  return variables_constrain(&search->variables, control, part, error) &&
         (search->variables.sphere < 0 ||
          design_part_norm(design, control, part) >
              LEAST_GUESS * design_part_norm(design, control, guess) ||
          error_set(error, ERROR_INPUT,
                    "initialGuess has no divergence-free part within the boundaries, so it cannot "
                    "be scaled to initialEnergy"));
}

static bool choose_start(Search *search, const double *guess, Error *error) {
  const Design *design = design_of(search);
  const int control = goal_find_control(&design->goal, &INITIAL_CONTROL);
  variables_origin(&search->variables, search->lbfgs->point);
  if (!guess && search->variables.sphere < 0) return true;
  double *part = design_part(design, search->lbfgs->point, control);
  if (!(guess ? take_guess(search, control, guess, part, error)
              : choose_direction(search, part, error)))
    return false;
  vector_scale(design_part_size(design, control),
               variables_stretch(&search->variables, control, search->lbfgs->point), part);
  return true;
}

static bool check_constraints(const Search *search, Error *error) {
  const int unmet = search->limited ? feasible_unmet(&search->method) : -1;
  if (unmet < 0) return true;
  const Range limits = search->formulation.limits[unmet];
  error_set(error, ERROR_RUN,
            "the constraint on '%s' cannot be met from this start: the term must ",
            design_of(search)->goal.terms[search->formulation.constrained[unmet]].name);
  if (limits.lowest == limits.highest)
    error_suffix(error, "be %.9g", limits.lowest);
  else
    error_suffix(error, "lie from %.9g to %.9g", limits.lowest, limits.highest);
  error_suffix(error,
               ", and the controls brought it no nearer than %.9g; widen it or the other limits, "
               "or start elsewhere",
               search->method.constraints[unmet]);
  return error_mark_inevitable(error);
}

bool search_start(Search *search, const double *guess, Error *error) {
  Lbfgs *lbfgs = search->lbfgs;
  *lbfgs->progress = (LbfgsProgress){0};
  if (!choose_start(search, guess, error) ||
      !(search->limited ? feasible_start(&search->method, error) : lbfgs_start(lbfgs, error)))
    return false;
  if (isfinite(lbfgs->progress->value)) return check_constraints(search, error);
  *error = search->setback;
  return search->variables.sphere >= 0 && error->inevitable &&
         error_prefix(error, "with a first change of initialEnergy, ");
}

bool search_iterate(Search *search, Error *error) {
  search->setback = (Error){0};
  return search->limited ? feasible_iterate(&search->method, error)
                         : lbfgs_iterate(search->lbfgs, error);
}

// The best run is the last that had its objective, which is the last term.
const double *search_terms(Search *search) {
  const int count = design_of(search)->goal.term_count;
  int64_t end = search->term_count;
  while (end > count && search->sign * search->terms[end - 1] != search->lbfgs->progress->value)
    end -= count;
  search->term_count = 0;
  return search->terms + end - count;
}

bool search_apply_best(Search *search, Error *error) {
  return apply(search, search->lbfgs->point, error);
}

bool search_keep_warm_start(Search *search, Error *error) {
  if (!search->gradient->steady) return true;
  if (!search_apply_best(search, error) ||
      (!search->is_swept && !gradient_forward(search->gradient, error)))
    return false;
  steady_keep_warm_start(search->gradient->steady);
  search->is_swept = false;
  return true;
}

double search_gradient_norm(const Search *search) {
  const Design *design = design_of(search);
  const double *gradient = search->limited ? search->method.reduced : search->lbfgs->gradient;
  double norm = 0;
  for (int i = 0; i < design->goal.control_count; i++)
    norm = hypot(norm, design_part_norm(design, i, design_part(design, gradient, i)) /
                           variables_stretch(&search->variables, i, search->lbfgs->point));
  return norm;
}

double search_reduction(const Search *search) {
  return search->limited ? feasible_reduction(&search->method) : lbfgs_reduction(search->lbfgs);
}
