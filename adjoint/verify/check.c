#include "adjoint/verify/check.h"

#include <math.h>

#include "adjoint/controls/directions.h"
#include "adjoint/verify/dot_product.h"
#include "base/vector.h"

static const double DISCRETE_TOLERANCE = 1e-6, CONTINUOUS_TOLERANCE = 1e-2;
static const double TAYLOR_START = 2e-2; // of the scale

// An uncertainty is an estimate, so only a gap of this many counts against the adjoint.
static const double MARGIN = 10;
// What rounding may leave of a zero derivative, relative to the objective's size over the scale.
static const double ADJOINT_ROUNDING = 1e-10;
// The uncertainty that a field's later directions may have, relative to the slope along the first.
static const double DIRECTION_GOAL = 1e-8;

// More than a search for one slope takes.
enum { JOURNAL_RUNS_A_SLOPE = 256 };

static const char *const DIRECTION_NAMES[CHECK_DIRECTIONS] = {"gradient", "smooth 1", "smooth 2",
                                                              "rough"};

static Design *design_of(const Check *check) {
  return check->gradient->design;
}

static double *gradient_part(const Check *check, int control) {
  return design_part(design_of(check), check->gradient->result, control);
}

// Where the search for a distance starts: a number's value, or the norm that a field would
// naturally have in this flow.
static double guess_scale(const Check *check, int control) {
  const Design *design = design_of(check);
  const Control *about = &design->goal.controls[control];
  const double guess = control_is_field(about)
                           ? design_natural_norm(design, control, check->sizes[about->field],
                                                 check->duration, check->work[1])
                           : control_given_norm(about);
  return isnormal(guess) ? guess : 1;
}

static double domain_length(const Space *space) {
  return pow(space->volume, 1.0 / space->mesh->dimension);
}

// The stresses on a boundary may cancel, as they do in the lift of a symmetric flow. The value is
// then mere rounding, and says nothing of their size.
static double size_of_terms(const Check *check, double speed) {
  const Design *design = design_of(check);
  const Objective *objective = check->gradient->objective;
  const double length = domain_length(design->flow->space);
  const double stress =
      flow_density(design->flow) * speed * (speed + flow_viscosity(design->flow) / length);
  double size = 0;
  for (int i = 0; i < design->goal.term_count; i++) {
    const TermType *type = design->goal.terms[i].type;
    if (!type) continue;
    const double least =
        type->takes & TAKES_DIRECTION ? stress * design->flow->space->volume / length : 0;
    size += fabs(objective->weights[i]) * fmax(check->differences.objective->sizes[i], least);
  }
  return fmax(fabs(check->value), size);
}

static bool poll(void *context, const Sweep *sweep, Error *error) {
  (void)sweep;
  return watch_poll(&((const Check *)context)->journal.watch, error);
}

static int64_t most_runs(const Design *design, bool pointwise) {
  const Mesh *mesh = design->flow->space->mesh;
  return (int64_t)design->goal.control_count * CHECK_DIRECTIONS * JOURNAL_RUNS_A_SLOPE +
         TAYLOR_ROWS +
         (pointwise ? 2 * mesh->total_elements * mesh->element_size * mesh->dimension : 0);
}

bool check_create(const Gradient *gradient, int64_t steps, bool pointwise, Check **created,
                  Error *error) {
  Design *design = gradient->design;
  const Space *space = design->flow->space;
  Check *check = *created = pool_create_owner(space->mesh->comm, sizeof *check, error);
  if (!check) return false;
  check->gradient = gradient;
  check->flow = flow_tightened(design->flow);
  check->flow.stepping = sweep_steps_taken(gradient->sweep, steps);
  sweep_init(&check->sweep, &check->pool, &check->flow);
  check->sizes = pool_doubles(&check->pool, design->flow->operators->field_count);
  check->continuous = design->goal.method == ADJOINT_CONTINUOUS;
  check->tolerance = check->continuous ? CONTINUOUS_TOLERANCE : DISCRETE_TOLERANCE;
  check->control_count = design->goal.control_count;
  check->controls = pool_take(&check->pool, check->control_count, sizeof(ControlCheck));
  check->differences =
      (Differences){&check->sweep,    design, NULL, pool_doubles(&check->pool, design->size),
                    gradient->steady, NULL};
  journal_init(&check->journal, &check->pool, most_runs(design, pointwise));
  check->sweep.observer = (SweepObserver){poll, check};
  for (int i = 0; i < 2; i++) check->work[i] = pool_doubles(&check->pool, design->size);
  if (!pool_agree(&check->pool, space->mesh->comm, error) ||
      !objective_create(design, false, &check->differences.objective, error) ||
      !differences_objective(&check->differences, check->work[0], 0, &check->value, error) ||
      !design_apply(design, NULL, error)) {
    check_destroy(created);
    return false;
  }
  check->differences.journal = &check->journal; // the first run has left more than its objective
  for (int i = 0; i < check->control_count; i++)
    check->controls[i].control = &design->goal.controls[i];
  for (int i = 0; i < design->flow->operators->field_count; i++)
    check->sizes[i] = design_field_size(design, i, check->sweep.state.values);
  const Clock *end = &check->sweep.state.clock;
  check->duration = gradient->steady ? steady_duration(gradient->steady)
                    : steps > 0      ? end->time - check->flow.stepping.start_time
                                     : end->dt[0];
  double *speed = &check->sizes[FIELD_VELOCITY];
  check->size = size_of_terms(check, *speed);
  if (*speed == 0) *speed = flow_viscosity(design->flow) / domain_length(space);
  return true;
}

void check_destroy(Check **check) {
  if (!*check) return;
  objective_destroy(&(*check)->differences.objective);
  pool_free(&(*check)->pool);
  *check = NULL;
}

// One control's part of a change. Of unit norm, unless it is zero.
static bool make_direction(const Check *check, int control, int index, double *part, Error *error) {
  const Design *design = design_of(check);
  const size_t size = design_part_size(design, control);
  const Control *about = &design->goal.controls[control];
  if (control_is_number(about))
    *part = 1;
  else if (index == 0)
    vector_copy(size, gradient_part(check, control), part);
  else if (about->signal)
    direction_of_knots(about->signal->knots.count, index, index < CHECK_DIRECTIONS - 1, part);
  else if (index < CHECK_DIRECTIONS - 1)
    direction_smooth(&design_field(design, control)->space, index, part);
  else
    direction_rough(&design_field(design, control)->space, index, part);
  design_mask(design, control, part);
  if (check->continuous && !design_project(design, control, part, error)) return false;
  const double norm = design_part_norm(design, control, part);
  if (norm > 0) vector_scale(size, 1 / norm, part);
  return true;
}

static double ratio(double gap, double size) {
  return gap == 0 ? 0 : gap / size;
}

// The most that a zero derivative may come to, in an adjoint that is this exact. The gradient's
// run may have had looser solves than these, which shows in its objective.
static double negligible_slope(const Check *check, const ControlCheck *row, double precision) {
  const double drift = fabs(check->value - check->gradient->objective->value);
  return (precision * check->size + MARGIN * drift) / row->scale;
}

// The norms are over a control's directions together.
static void compare(const Check *check, ControlCheck *row) {
  double differences = 0, adjoint = 0, gap = 0, uncertainty = 0;
  for (const CheckedDirection *along = row->directions;
       along < row->directions + row->direction_count; along++) {
    differences = hypot(differences, along->differences.value);
    adjoint = hypot(adjoint, along->adjoint);
    gap = hypot(gap, along->differences.value - along->adjoint);
    uncertainty = hypot(uncertainty, along->differences.uncertainty);
  }
  const double doubt = MARGIN * uncertainty, larger = fmax(differences, adjoint);
  const bool clear = differences > doubt;
  row->relative_error = ratio(gap, clear ? differences : larger);
  row->uncertainty = ratio(uncertainty, clear ? differences : larger);
  if (row->flaw || (clear && row->relative_error < check->tolerance)) return;
  // A symmetry leaves rounding in the derivative by a number, but cancels no whole field. There, a
  // gradient that moves nothing is a real one, of a control that the flow has all but forgotten.
  if (control_is_field(row->control) && adjoint > 0 && row->directions[0].differences.level) return;
  const bool exact = check->flow.operators->solver->methods->exact && !check->continuous;
  row->zero = larger <= fmax(doubt, negligible_slope(check, row, DISCRETE_TOLERANCE)) &&
              gap <= fmax(doubt, negligible_slope(check, row,
                                                  exact ? ADJOINT_ROUNDING : DISCRETE_TOLERANCE));
  if (!row->zero) return;
  row->bound = larger + uncertainty;
  row->relative_error = row->uncertainty = 0;
}

// A quadratic objective is a polynomial in a field that adds to the data, or a ratio of two.
static bool is_rational(const Goal *goal, const Control *control) {
  return !goal->steady && control_is_field(control) && !(control->reaches & REACHES_MESH) &&
         goal->term_count == 1 && goal->terms->type &&
         !(goal->terms->type->takes & TAKES_INTEGRAND);
}

bool check_directions(Check *check, int control, Error *error) {
  Design *design = design_of(check);
  const Control *about = &design->goal.controls[control];
  const bool field = !control_is_number(about);
  const double guess = guess_scale(check, control);
  Curve curve = {.origin = field ? 0 : about->value,
                 .value = check->value,
                 .size = check->size,
                 .guess = guess,
                 .analytic = is_rational(&design->goal, about)};
  ControlCheck *row = &check->controls[control];
  row->direction_count = field ? CHECK_DIRECTIONS : 1;
  row->distance = row->scale = INFINITY;
  double *direction = check->work[0], *part = design_part(design, direction, control);
  vector_zero(design->size, direction);
  for (int i = 0; i < row->direction_count && !row->flaw; i++) {
    CheckedDirection *along = &row->directions[i];
    if (!make_direction(check, control, i, part, error)) return false;
    *along = (CheckedDirection){field ? DIRECTION_NAMES[i] : "value",
                                .adjoint = design_dot(design, check->gradient->result, direction)};
    if (design_part_norm(design, control, part) == 0) continue;
    const Slope *slope = &along->differences;
    along->differences = differences_slope(&check->differences, direction, curve, &check->setback);
    if (differences_must_stop(&check->setback)) {
      *error = check->setback;
      return false;
    }
    if (!design_apply(design, NULL, error)) return false;
    if (slope->kind != SLOPE_FOUND) {
      row->flaw = slope;
      row->direction_count = i + 1;
    }
    row->runs += slope->evaluations;
    row->distance = fmin(row->distance, slope->distance);
    // A straight line has no scale of its own, and is known only as far as it was followed.
    if (i == 0 || isinf(row->scale))
      row->scale = fmin(slope->scale, fmax(guess, 16 * slope->distance));
    curve.enough = fmax(curve.enough, DIRECTION_GOAL * fabs(slope->value));
  }
  if (isinf(row->scale)) row->distance = row->scale = guess;
  compare(check, row);
  return true;
}

// All controls move together, each by the same fraction of its scale. Distances are the first
// one's.
bool check_taylor(Check *check, Error *error) {
  Design *design = design_of(check);
  const double scale = check->controls[0].scale;
  double *direction = check->work[0];
  for (int i = 0; i < check->control_count; i++) {
    double *part = design_part(design, direction, i);
    if (!make_direction(check, i, 0, part, error)) return false;
    vector_scale(design_part_size(design, i), check->controls[i].scale / scale, part);
  }
  double sum = 0;
  int orders = 0;
  for (int row = 0; row < TAYLOR_ROWS; row++) {
    const double distance = ldexp(TAYLOR_START * scale, -row);
    double value = NAN;
    Error failure = {0}; // so long a move may blow the flow up; shorter ones follow
    if (!differences_objective(&check->differences, direction, distance, &value, &failure) &&
        differences_must_stop(&failure)) {
      *error = failure;
      return false;
    }
    const double linear = design_dot(design, check->gradient->result, check->differences.trial);
    const double remainder = fabs(value - check->value - linear);
    const double order = row > 0 ? log2(check->taylor[row - 1].remainder / remainder) : NAN;
    check->taylor[row] = (TaylorRow){distance, remainder, order};
    if (!isfinite(order)) continue;
    sum += order;
    orders++;
  }
  check->taylor_order = orders > 0 ? sum / orders : NAN;
  return design_apply(design, NULL, error);
}

static bool measure_distance(const Check *check, int control, const double *reference,
                             Distance *distance, Error *error) {
  const Design *design = design_of(check);
  if (check->controls[control].zero) return true; // there is nothing for it to be relative to
  const size_t size = design_part_size(design, control);
  double *gap = check->work[0], *whole = check->work[1];
  vector_copy(size, reference, whole);
  vector_copy(size, reference, gap);
  vector_add(size, -1, gradient_part(check, control), gap);
  distance->plain =
      ratio(design_part_norm(design, control, gap), design_part_norm(design, control, whole));
  if (!design_project(design, control, gap, error) ||
      !design_project(design, control, whole, error))
    return false;
  distance->projected =
      ratio(design_part_norm(design, control, gap), design_part_norm(design, control, whole));
  return true;
}

bool check_pointwise(Check *check, Error *error) {
  Design *design = design_of(check);
  const Space *space = design->flow->space;
  const int control = goal_find_control(&design->goal, &INITIAL_CONTROL);
  check->pointwise = pool_doubles(&check->pool, space->field_size);
  return pool_agree(&check->pool, space->mesh->comm, error) &&
         differences_gradient(&check->differences, check->controls[control].distance,
                              check->work[0], check->pointwise, error) &&
         measure_distance(check, control, check->pointwise, &check->from_pointwise, error) &&
         design_apply(design, NULL, error);
}

bool check_against_discrete(Check *check, const Gradient *discrete, Error *error) {
  for (int i = 0; check->continuous && i < check->control_count; i++)
    if (!measure_distance(check, i, design_part(discrete->design, discrete->result, i),
                          &check->controls[i].from_discrete, error))
      return false;
  // The test divides by the derivative by the viscosity, which must then be more than rounding.
  Sensitivity found = discrete->adjoint->sensitivity;
  bool matters = false;
  for (int i = 0; i < check->control_count; i++)
    matters |=
        check->controls[i].control->reaches & REACHES_DIFFUSIVITY && !check->controls[i].zero;
  if (!matters) found.diffusivity = NULL;
  // The differences may have moved the mesh, and the integrands must follow it back.
  return objective_prepare(discrete->objective, error) &&
         dot_product_test(&check->sweep, discrete->objective, &found, &check->dot_product, error);
}

double check_relative_error(const Check *check) {
  double worst = 0;
  for (int i = 0; i < check->control_count; i++)
    worst = fmax(worst, check->controls[i].relative_error);
  return worst;
}

Distance check_distance_from_discrete(const Check *check) {
  Distance worst = {0, 0};
  for (const ControlCheck *row = check->controls; row < check->controls + check->control_count;
       row++)
    worst = (Distance){fmax(worst.plain, row->from_discrete.plain),
                       fmax(worst.projected, row->from_discrete.projected)};
  return worst;
}

static double control_error(const ControlCheck *row) {
  return fmax(row->relative_error, row->from_discrete.projected);
}

// At a kink, any derivative between those of the two sides is as good as another.
Verdict check_control_verdict(const Check *check, const ControlCheck *row) {
  const bool doubtful = !(row->relative_error > MARGIN * row->uncertainty);
  if (row->flaw) return doubtful ? VERDICT_UNRESOLVED : VERDICT_WRONG;
  if (row->relative_error >= check->tolerance && doubtful) return VERDICT_UNRESOLVED;
  return row->relative_error < check->tolerance && control_error(row) < check->tolerance
             ? VERDICT_RIGHT
             : VERDICT_WRONG;
}

const ControlCheck *check_culprit(const Check *check) {
  static const int GRAVITY[] = {[VERDICT_RIGHT] = 0, [VERDICT_UNRESOLVED] = 1, [VERDICT_WRONG] = 2};
  const ControlCheck *worst = check->controls;
  for (const ControlCheck *row = worst; row < check->controls + check->control_count; row++) {
    const int graver =
        GRAVITY[check_control_verdict(check, row)] - GRAVITY[check_control_verdict(check, worst)];
    if (graver > 0 || (graver == 0 && control_error(row) > control_error(worst))) worst = row;
  }
  return worst;
}

double check_worst_error(const Check *check) {
  const Distance pointwise = check->from_pointwise;
  return fmax(fmax(control_error(check_culprit(check)), check->dot_product),
              check->continuous ? pointwise.projected : pointwise.plain);
}

Verdict check_verdict(const Check *check) {
  const Verdict verdict = check_control_verdict(check, check_culprit(check));
  if (verdict != VERDICT_RIGHT) return verdict;
  return check_worst_error(check) < check->tolerance && !isnan(check->dot_product) ? VERDICT_RIGHT
                                                                                   : VERDICT_WRONG;
}
