#include "adjoint/check.h"

#include <math.h>

#include "adjoint/directions.h"
#include "adjoint/dot_product.h"
#include "base/vector.h"

static const double DISCRETE_TOLERANCE = 1e-6, CONTINUOUS_TOLERANCE = 1e-2;
static const double TAYLOR_START = 2e-2; // of the scale

// Multiples of the first distance, tried in turn until there is a verdict.
static const double DISTANCE_FACTORS[] = {1, 8, 0.125, 64};
enum { DISTANCES = sizeof DISTANCE_FACTORS / sizeof *DISTANCE_FACTORS };

static const char *const DIRECTION_NAMES[CHECK_DIRECTIONS] = {"gradient", "smooth 1", "smooth 2",
                                                              "rough"};

static Design *design_of(const Check *check) {
  return check->gradient->design;
}

static double *gradient_part(const Check *check, int control) {
  return design_part(design_of(check), check->gradient->result, control);
}

// The norm that a control naturally has, in a flow of this speed.
static double natural_size(const Check *check, int control, double speed) {
  const Design *design = design_of(check);
  const Control *about = &design->goal.controls[control];
  if (!control_is_field(about)) return about->value == 0 ? 1 : fabs(about->value);
  const Flow *flow = design->flow;
  const size_t nodes = flow->space->mesh->node_count;
  double *uniform = check->work[0];
  for (size_t i = 0; i < flow->space->velocity_size; i++) uniform[i] = i < nodes ? speed : 0;
  const double span = fmax(1, (double)check->steps) * flow->problem.stepping.dt;
  return design_part_norm(design, control, uniform) / (about->kind == CONTROL_FORCE ? span : 1);
}

// Truncation grows with the square of the distance, and rounding with its inverse: the more so, the
// less the objective depends on the control.
static void choose_distance(Check *check, int control, double speed) {
  ControlCheck *row = &check->controls[control];
  row->control = &design_of(check)->goal.controls[control];
  row->direction_count = control_is_field(row->control) ? CHECK_DIRECTIONS : 1;
  const double size = natural_size(check, control, speed);
  double reach = fabs(check->gradient->objective->value) /
                 design_part_norm(design_of(check), control, gradient_part(check, control));
  if (!isfinite(reach) || reach == 0) reach = size;
  row->scale = fmin(size, reach);
  row->distance = row->scale * fmin(1e-3, 1e-5 * cbrt(reach / row->scale));
}

bool check_create(const Gradient *gradient, int64_t steps, const double *final, Check **created,
                  Error *error) {
  Design *design = gradient->design;
  const Space *space = design->flow->space;
  Check *check = *created = pool_create_owner(space->mesh->comm, sizeof *check, error);
  if (!check) return false;
  check->gradient = gradient;
  check->steps = steps;
  check->continuous = design->goal.method == ADJOINT_CONTINUOUS;
  check->tolerance = check->continuous ? CONTINUOUS_TOLERANCE : DISCRETE_TOLERANCE;
  check->control_count = design->goal.control_count;
  check->controls = pool_take(&check->pool, check->control_count, sizeof(ControlCheck));
  check->differences =
      (Differences){gradient->sweep, design, NULL, pool_doubles(&check->pool, design->size)};
  for (int i = 0; i < 2; i++) check->work[i] = pool_doubles(&check->pool, design->size);
  if (!pool_agree(&check->pool, space->mesh->comm, error) ||
      !objective_create(design, false, &check->differences.objective, error)) {
    check_destroy(created);
    return false;
  }
  const double speed = fmax(space_rms(space, design->initial), space_rms(space, final));
  for (int i = 0; i < check->control_count; i++) choose_distance(check, i, speed > 0 ? speed : 1);
  solver_tighten(design->flow->solver);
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
  if (!control_is_field(&design->goal.controls[control]))
    *part = 1;
  else if (index == 0)
    vector_copy(size, gradient_part(check, control), part);
  else if (index < CHECK_DIRECTIONS - 1)
    direction_smooth(design->flow->space, index, part);
  else
    direction_rough(design->flow->space, index, part);
  design_mask(design, control, part);
  if (check->continuous && !design_project(design, control, part, error)) return false;
  const double norm = design_part_norm(design, control, part);
  if (norm > 0) vector_scale(size, 1 / norm, part);
  return true;
}

static double ratio(double gap, double size) {
  return gap == 0 ? 0 : gap / size;
}

static double relative_gap(const double reference[CHECK_DIRECTIONS],
                           const double other[CHECK_DIRECTIONS]) {
  double gap = 0, size = 0;
  for (int i = 0; i < CHECK_DIRECTIONS; i++) {
    gap = hypot(gap, reference[i] - other[i]);
    size = hypot(size, reference[i]);
  }
  return ratio(gap, size);
}

static bool is_unresolved(const Check *check, const ControlCheck *row) {
  return row->relative_error >= check->tolerance && row->relative_error <= 10 * row->uncertainty;
}

bool check_directions(Check *check, int control, Error *error) {
  Design *design = design_of(check);
  ControlCheck *row = &check->controls[control];
  const double first_distance = row->distance;
  double slopes[DISTANCES][CHECK_DIRECTIONS] = {0}, adjoint[CHECK_DIRECTIONS] = {0};
  double *direction = check->work[0];
  vector_zero(design->size, direction);
  row->uncertainty = INFINITY;
  for (int d = 0; d == 0 || (d < DISTANCES && is_unresolved(check, row)); d++) {
    const double distance = first_distance * DISTANCE_FACTORS[d];
    for (int i = 0; i < row->direction_count && i < CHECK_DIRECTIONS; i++) {
      if (!make_direction(check, control, i, design_part(design, direction, control), error) ||
          !differences_slope(&check->differences, direction, distance, &slopes[d][i], error))
        return false;
      adjoint[i] = design_dot(design, check->gradient->result, direction);
    }
    for (int earlier = 0; earlier < d; earlier++)
      row->uncertainty = fmin(row->uncertainty, relative_gap(slopes[earlier], slopes[d]));
    if (d > 0 && relative_gap(slopes[d], adjoint) >= row->relative_error) continue;
    row->relative_error = relative_gap(slopes[d], adjoint);
    row->distance = distance;
    for (int i = 0; i < CHECK_DIRECTIONS; i++)
      row->directions[i] = (CheckedDirection){
          row->direction_count == 1 ? "value" : DIRECTION_NAMES[i], slopes[d][i], adjoint[i]};
  }
  return design_apply(design, NULL, error);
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
    if (scale > 0)
      vector_scale(design_part_size(design, i), check->controls[i].scale / scale, part);
  }
  const double slope = design_dot(design, check->gradient->result, direction);
  double sum = 0;
  int orders = 0;
  for (int row = 0; row < TAYLOR_ROWS; row++) {
    const double distance = ldexp(TAYLOR_START * scale, -row);
    double value = NAN;
    Error ignored; // so long a move may blow the flow up; shorter ones follow
    (void)differences_objective(&check->differences, direction, distance, &value, &ignored);
    const double remainder = fabs(value - check->gradient->objective->value - distance * slope);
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
  const int control = goal_find_control(&design->goal, CONTROL_INITIAL);
  check->pointwise = pool_doubles(&check->pool, space->velocity_size);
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
  return dot_product_test(discrete->objective, &discrete->adjoint->sensitivity, check->steps,
                          &check->dot_product, error);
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

static double resolved_error(const Check *check, const ControlCheck *row) {
  return is_unresolved(check, row) ? 0 : fmax(row->relative_error, row->from_discrete.projected);
}

const ControlCheck *check_culprit(const Check *check) {
  const ControlCheck *worst = check->controls, *unresolved = NULL;
  for (const ControlCheck *row = check->controls; row < check->controls + check->control_count;
       row++) {
    if (is_unresolved(check, row)) unresolved = row;
    if (resolved_error(check, row) > resolved_error(check, worst)) worst = row;
  }
  return unresolved && resolved_error(check, worst) < check->tolerance ? unresolved : worst;
}

double check_worst_error(const Check *check) {
  const Distance pointwise = check->from_pointwise;
  return fmax(fmax(resolved_error(check, check_culprit(check)), check->dot_product),
              check->continuous ? pointwise.projected : pointwise.plain);
}

Verdict check_verdict(const Check *check) {
  if (is_unresolved(check, check_culprit(check))) return VERDICT_UNRESOLVED;
  return check_worst_error(check) < check->tolerance && !isnan(check->dot_product) ? VERDICT_RIGHT
                                                                                   : VERDICT_WRONG;
}
