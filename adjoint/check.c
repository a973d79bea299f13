#include "adjoint/check.h"

#include <math.h>

#include "adjoint/directions.h"
#include "base/vector.h"

static const double DISCRETE_TOLERANCE = 1e-6, CONTINUOUS_TOLERANCE = 1e-2;
static const double TAYLOR_START = 2e-2; // of the scale

// Multiples of the first distance, tried in turn until there is a verdict.
static const double DISTANCE_FACTORS[] = {1, 8, 0.125, 64};
enum { DISTANCES = sizeof DISTANCE_FACTORS / sizeof *DISTANCE_FACTORS };

static const char *const DIRECTION_NAMES[CHECK_DIRECTIONS] = {"gradient", "smooth 1", "smooth 2",
                                                              "rough"};

static Flow *flow_of(const Check *check) {
  return check->gradient->sweep->flow;
}

// Truncation grows with the square of the distance, and rounding with its inverse: the more so, the
// less the objective depends on the initial field.
static void choose_distance(Check *check, const double *initial, const double *final) {
  const Space *space = flow_of(check)->space;
  double size = fmax(space_norm(space, initial), space_norm(space, final));
  if (size == 0) size = sqrt(space->volume);
  double reach = fabs(check->gradient->objective) / space_norm(space, check->gradient->by_initial);
  if (!isfinite(reach) || reach == 0) reach = size;
  check->scale = fmin(size, reach);
  check->distance = check->scale * fmin(1e-3, 1e-5 * cbrt(reach / check->scale));
}

bool check_create(const Gradient *gradient, const double *initial, const double *final,
                  Check **created, Error *error) {
  const Space *space = gradient->sweep->flow->space;
  Check *check = *created = pool_create_owner(space->mesh->comm, sizeof *check, error);
  if (!check) return false;
  check->gradient = gradient;
  check->continuous = gradient->goal.method == ADJOINT_CONTINUOUS;
  check->tolerance = check->continuous ? CONTINUOUS_TOLERANCE : DISCRETE_TOLERANCE;
  check->differences = (Differences){gradient->sweep, gradient->goal.objective, initial,
                                     pool_doubles(&check->pool, space->velocity_size)};
  for (int i = 0; i < 2; i++) check->work[i] = pool_doubles(&check->pool, space->velocity_size);
  choose_distance(check, initial, final);
  solver_tighten(flow_of(check)->solver);
  if (pool_agree(&check->pool, space->mesh->comm, error)) return true;
  check_destroy(created);
  return false;
}

void check_destroy(Check **check) {
  if (*check) pool_free(&(*check)->pool);
  *check = NULL;
}

// Of unit norm, unless it is zero.
static bool make_direction(const Check *check, int index, double *direction, Error *error) {
  Flow *flow = flow_of(check);
  const Space *space = flow->space;
  if (index == 0)
    vector_copy(space->velocity_size, check->gradient->by_initial, direction);
  else if (index < CHECK_DIRECTIONS - 1)
    direction_smooth(space, index, direction);
  else
    direction_rough(space, index, direction);
  boundary_mask(&flow->boundary, direction);
  if (check->continuous && !flow_project(flow, direction, error)) return false;
  const double norm = space_norm(space, direction);
  if (norm > 0) vector_scale(space->velocity_size, 1 / norm, direction);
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

bool check_directions(Check *check, Error *error) {
  const double first_distance = check->distance;
  double slopes[DISTANCES][CHECK_DIRECTIONS], adjoint[CHECK_DIRECTIONS];
  double *direction = check->work[0];
  check->uncertainty = INFINITY;
  for (int d = 0; d == 0 || (d < DISTANCES && check_verdict(check) == VERDICT_UNRESOLVED); d++) {
    const double distance = first_distance * DISTANCE_FACTORS[d];
    for (int i = 0; i < CHECK_DIRECTIONS; i++) {
      if (!make_direction(check, i, direction, error) ||
          !differences_slope(&check->differences, direction, distance, &slopes[d][i], error))
        return false;
      adjoint[i] = space_dot(flow_of(check)->space, check->gradient->by_initial, direction);
    }
    for (int earlier = 0; earlier < d; earlier++)
      check->uncertainty = fmin(check->uncertainty, relative_gap(slopes[earlier], slopes[d]));
    if (d > 0 && relative_gap(slopes[d], adjoint) >= check->relative_error) continue;
    check->relative_error = relative_gap(slopes[d], adjoint);
    check->distance = distance;
    for (int i = 0; i < CHECK_DIRECTIONS; i++)
      check->directions[i] = (CheckedDirection){DIRECTION_NAMES[i], slopes[d][i], adjoint[i]};
  }
  return true;
}

bool check_taylor(Check *check, Error *error) {
  double *direction = check->work[0];
  if (!make_direction(check, 0, direction, error)) return false;
  const double slope = space_dot(flow_of(check)->space, check->gradient->by_initial, direction);
  double sum = 0;
  int orders = 0;
  for (int row = 0; row < TAYLOR_ROWS; row++) {
    const double distance = ldexp(TAYLOR_START * check->scale, -row);
    double value = NAN;
    Error ignored; // so long a move may blow the flow up; shorter ones follow
    (void)differences_objective(&check->differences, direction, distance, &value, &ignored);
    const double remainder = fabs(value - check->gradient->objective - distance * slope);
    const double order = row > 0 ? log2(check->taylor[row - 1].remainder / remainder) : NAN;
    check->taylor[row] = (TaylorRow){distance, remainder, order};
    if (!isfinite(order)) continue;
    sum += order;
    orders++;
  }
  check->taylor_order = orders > 0 ? sum / orders : NAN;
  return true;
}

static bool measure_distance(const Check *check, const double *reference, Distance *distance,
                             Error *error) {
  Flow *flow = flow_of(check);
  const Space *space = flow->space;
  double *gap = check->work[0], *whole = check->work[1];
  vector_copy(space->velocity_size, reference, whole);
  vector_copy(space->velocity_size, reference, gap);
  vector_add(space->velocity_size, -1, check->gradient->by_initial, gap);
  distance->plain = ratio(space_norm(space, gap), space_norm(space, whole));
  if (!flow_project(flow, gap, error) || !flow_project(flow, whole, error)) return false;
  distance->projected = ratio(space_norm(space, gap), space_norm(space, whole));
  return true;
}

bool check_pointwise(Check *check, Error *error) {
  const Space *space = flow_of(check)->space;
  check->pointwise = pool_doubles(&check->pool, space->velocity_size);
  return pool_agree(&check->pool, space->mesh->comm, error) &&
         differences_gradient(&check->differences, check->distance, check->work[0],
                              check->pointwise, error) &&
         measure_distance(check, check->pointwise, &check->from_pointwise, error);
}

bool check_against_discrete(Check *check, const double *discrete, Error *error) {
  return measure_distance(check, discrete, &check->from_discrete, error);
}

double check_worst_error(const Check *check) {
  const Distance pointwise = check->from_pointwise;
  return fmax(fmax(check->relative_error, check->from_discrete.projected),
              check->continuous ? pointwise.projected : pointwise.plain);
}

Verdict check_verdict(const Check *check) {
  if (check->relative_error >= check->tolerance && check->relative_error <= 10 * check->uncertainty)
    return VERDICT_UNRESOLVED;
  return check_worst_error(check) < check->tolerance ? VERDICT_RIGHT : VERDICT_WRONG;
}
