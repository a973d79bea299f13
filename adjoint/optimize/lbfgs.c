#include "adjoint/optimize/lbfgs.h"

#include <float.h>
#include <math.h>

#include "base/vector.h"

// Wolfe's conditions: the share of the promised decrease that a step must give, and the share of
// the slope that may be left after it.
static const double DECREASE = 1e-4, SLOPE_LEFT = 0.9;
static const double LONGER = 4, SHORTEST_CUT = 0.1, LONGEST_CUT = 0.5;
enum { MOST_TRIALS = 20 };

// A curvature is measured over a share of the block's length. That changes by a factor until the
// gradient turns by more than its noise.
static const double PROBE_SHARE = 1e-3, PROBE_FACTOR = 1e3, LEAST_TURN = 1e-6;
enum { MOST_PROBES = 4 };

void lbfgs_init(Lbfgs *lbfgs, Pool *pool, LbfgsProblem problem) {
  const size_t blocks = problem.block_count, size = problem.starts[blocks];
  const size_t words =
      sizeof(LbfgsProgress) / sizeof(double) + 2 * blocks + LBFGS_STATE_POINTS * size;
  *lbfgs = (Lbfgs){.problem = problem,
                   .size = size,
                   .state = pool_take(pool, words, sizeof(double)),
                   .state_words = words,
                   .direction = pool_doubles(pool, size),
                   .trial = pool_doubles(pool, size),
                   .trial_gradient = pool_doubles(pool, size),
                   .found_gradient = pool_doubles(pool, size)};
  if (!lbfgs->state) return;
  lbfgs->progress = lbfgs->state;
  lbfgs->lengths = (double *)(lbfgs->progress + 1);
  lbfgs->scales = lbfgs->lengths + blocks;
  lbfgs->point = lbfgs->scales + blocks;
  lbfgs->gradient = lbfgs->point + size;
  lbfgs->moves = lbfgs->gradient + size;
  lbfgs->turns = lbfgs->moves + LBFGS_PAIRS * size;
}

static size_t block_size(const Lbfgs *lbfgs, int block) {
  return lbfgs->problem.starts[block + 1] - lbfgs->problem.starts[block];
}

static double block_dot(const Lbfgs *lbfgs, int block, const double *a, const double *b) {
  const LbfgsProblem *problem = &lbfgs->problem;
  const size_t start = problem->starts[block];
  return problem->dot(problem->context, block, a + start, b + start);
}

static double block_norm(const Lbfgs *lbfgs, int block, const double *a) {
  return sqrt(block_dot(lbfgs, block, a, a));
}

static double dot(const Lbfgs *lbfgs, const double *a, const double *b) {
  double sum = 0;
  for (int i = 0; i < lbfgs->problem.block_count; i++) sum += block_dot(lbfgs, i, a, b);
  return sum;
}

static double scaled_square(const Lbfgs *lbfgs, const double *gradient) {
  double sum = 0;
  for (int i = 0; i < lbfgs->problem.block_count; i++)
    sum += lbfgs->scales[i] * block_dot(lbfgs, i, gradient, gradient);
  return sum;
}

// Evaluates point + step direction. A bound of DBL_MAX admits every value that there is.
static bool try_step(Lbfgs *lbfgs, double step, double bound, double *value, Error *error) {
  const LbfgsProblem *problem = &lbfgs->problem;
  vector_copy(lbfgs->size, lbfgs->point, lbfgs->trial);
  vector_add(lbfgs->size, step, lbfgs->direction, lbfgs->trial);
  lbfgs->progress->evaluations++;
  return problem->evaluate(problem->context, lbfgs->trial, bound, value, lbfgs->trial_gradient,
                           error);
}

// A block that shows no curvature is scaled to move by its length.
static bool measure_scale(Lbfgs *lbfgs, int block, Error *error) {
  const size_t start = lbfgs->problem.starts[block];
  const double slope = block_norm(lbfgs, block, lbfgs->gradient);
  if (slope == 0) return true;
  vector_zero(lbfgs->size, lbfgs->direction);
  vector_add(block_size(lbfgs, block), -1 / slope, lbfgs->gradient + start,
             lbfgs->direction + start);
  double length = lbfgs->lengths[block], value = 0;
  lbfgs->scales[block] = length / slope;
  for (int probe = 0; probe < MOST_PROBES; probe++) {
    if (!try_step(lbfgs, PROBE_SHARE * length, DBL_MAX, &value, error)) return false;
    if (!isfinite(value)) {
      if (length > lbfgs->lengths[block]) break;
      length /= PROBE_FACTOR;
      continue;
    }
    vector_add(lbfgs->size, -1, lbfgs->gradient, lbfgs->trial_gradient);
    const double turn = block_norm(lbfgs, block, lbfgs->trial_gradient);
    if (turn > LEAST_TURN * slope) {
      lbfgs->lengths[block] = length;
      lbfgs->scales[block] = PROBE_SHARE * length / turn;
      break;
    }
    length *= PROBE_FACTOR;
  }
  return true;
}

bool lbfgs_start(Lbfgs *lbfgs, Error *error) {
  LbfgsProgress *progress = lbfgs->progress;
  const LbfgsProblem *problem = &lbfgs->problem;
  const int blocks = problem->block_count;
  vector_zero(lbfgs->size, lbfgs->direction);
  vector_zero(blocks, lbfgs->scales);
  if (!try_step(lbfgs, 0, DBL_MAX, &progress->value, error)) return false;
  progress->first_value = progress->value;
  progress->stalled = !isfinite(progress->value);
  if (progress->stalled) return true;
  vector_copy(lbfgs->size, lbfgs->trial_gradient, lbfgs->gradient);
  for (int i = 0; i < blocks && problem->guess_length; i++)
    lbfgs->lengths[i] = problem->guess_length(
        problem->context, i, fabs(progress->value) / block_norm(lbfgs, i, lbfgs->gradient));
  for (int i = 0; i < blocks; i++)
    if (!measure_scale(lbfgs, i, error)) return false;
  // A block without a slope yet is taken to matter, over its length, as much as the others do.
  const double square = scaled_square(lbfgs, lbfgs->gradient);
  for (int i = 0; i < blocks && square > 0; i++)
    if (lbfgs->scales[i] == 0) lbfgs->scales[i] = lbfgs->lengths[i] * lbfgs->lengths[i] / square;
  progress->first_norm = sqrt(square);
  return true;
}

double lbfgs_reduction(const Lbfgs *lbfgs) {
  const double first = lbfgs->progress->first_norm;
  return first > 0 ? sqrt(scaled_square(lbfgs, lbfgs->gradient)) / first : 0;
}

// Where a pair is kept. The newest has the age 0, and the next one -1.
static size_t pair_start(const Lbfgs *lbfgs, int age) {
  return (size_t)((lbfgs->progress->pairs - 1 - age) % LBFGS_PAIRS) * lbfgs->size;
}

// Nocedal's two loops, about the blocks' scales.
static void find_direction(Lbfgs *lbfgs) {
  const size_t size = lbfgs->size;
  const int64_t made = lbfgs->progress->pairs;
  const int count = made < LBFGS_PAIRS ? (int)made : LBFGS_PAIRS;
  double *direction = lbfgs->direction, factor = 1;
  double curvatures[LBFGS_PAIRS] = {0}, shares[LBFGS_PAIRS] = {0};
  vector_copy(size, lbfgs->gradient, direction);
  for (int age = 0; age < count; age++) {
    const double *move = lbfgs->moves + pair_start(lbfgs, age);
    const double *turn = lbfgs->turns + pair_start(lbfgs, age);
    curvatures[age] = dot(lbfgs, move, turn);
    shares[age] = dot(lbfgs, move, direction) / curvatures[age];
    vector_add(size, -shares[age], turn, direction);
    if (age == 0) factor = curvatures[age] / scaled_square(lbfgs, turn);
  }
  for (int i = 0; i < lbfgs->problem.block_count; i++)
    vector_scale(block_size(lbfgs, i), factor * lbfgs->scales[i],
                 direction + lbfgs->problem.starts[i]);
  for (int age = count - 1; age >= 0; age--) {
    const double back = dot(lbfgs, lbfgs->turns + pair_start(lbfgs, age), direction);
    vector_add(size, shares[age] - back / curvatures[age], lbfgs->moves + pair_start(lbfgs, age),
               direction);
  }
  vector_scale(size, -1, direction);
}

// The whole step, unless a block would go further than half its length, or half its way so far.
static double first_step(const Lbfgs *lbfgs) {
  double step = 1;
  for (int i = 0; i < lbfgs->problem.block_count; i++) {
    const double reach = fmax(lbfgs->lengths[i], block_norm(lbfgs, i, lbfgs->point)) / 2;
    const double length = block_norm(lbfgs, i, lbfgs->direction);
    if (step * length > reach) step = reach / length;
  }
  return step;
}

typedef struct {
  double step, value; // the step is zero if none lowers the value
} Found;

// The highest value that may be no worse than the present one, but for the noise. A search never
// ends above its start.
static double noise_ceiling(const Lbfgs *lbfgs) {
  const LbfgsProgress *progress = lbfgs->progress;
  const double noise = lbfgs->problem.noise * fabs(progress->value);
  return noise > 0 ? fmin(progress->value + noise, progress->first_value) : -INFINITY;
}

// Shortens the step until the value falls enough, or lengthens it while the slope stays steep.
// Within the noise it is enough that the slope has flattened, as in Hager and Zhang's approximate
// Wolfe conditions.
static bool search_line(Lbfgs *lbfgs, Found *found, Error *error) {
  const double start = lbfgs->progress->value, ceiling = noise_ceiling(lbfgs);
  const double slope = dot(lbfgs, lbfgs->gradient, lbfgs->direction);
  const double least_fall = ceiling > start ? 0 : DBL_EPSILON * fabs(start);
  double step = first_step(lbfgs), value = 0;
  bool shortened = false;
  *found = (Found){0, start};
  for (int trial = 0; trial < MOST_TRIALS && -step * slope > least_fall; trial++) {
    const double lower = fmin(start + DECREASE * step * slope, nextafter(found->value, -INFINITY));
    const double bound = found->step > 0 ? lower : fmax(lower, ceiling);
    if (!try_step(lbfgs, step, bound, &value, error)) return false;
    double cut = -step * slope / (2 * (value - start - step * slope)); // to a parabola's lowest
    if (value <= bound) {
      const double left = dot(lbfgs, lbfgs->trial_gradient, lbfgs->direction) / slope;
      if (value <= lower || fabs(left) <= SLOPE_LEFT) {
        *found = (Found){step, value};
        vector_copy(lbfgs->size, lbfgs->trial_gradient, lbfgs->found_gradient);
        if (left <= SLOPE_LEFT) break;
      }
      if (left > SLOPE_LEFT) {
        if (shortened) break;
        step *= LONGER;
        continue;
      }
      cut = 1 / (1 - left);
    }
    if (found->step > 0) break;
    step *= fmin(fmax(cut, SHORTEST_CUT), LONGEST_CUT);
    shortened = true;
  }
  return true;
}

// A pair without a positive curvature would spoil the directions to come.
static void accept(Lbfgs *lbfgs, Found found) {
  LbfgsProgress *progress = lbfgs->progress;
  const size_t size = lbfgs->size;
  double *move = lbfgs->direction, *turn = lbfgs->trial_gradient;
  vector_add(size, found.step, lbfgs->direction, lbfgs->point);
  vector_scale(size, found.step, move);
  vector_copy(size, lbfgs->found_gradient, turn);
  vector_add(size, -1, lbfgs->gradient, turn);
  if (dot(lbfgs, move, turn) > -sqrt(DBL_EPSILON) * dot(lbfgs, move, lbfgs->gradient)) {
    vector_copy(size, move, lbfgs->moves + pair_start(lbfgs, -1));
    vector_copy(size, turn, lbfgs->turns + pair_start(lbfgs, -1));
    progress->pairs++;
  }
  vector_copy(size, lbfgs->found_gradient, lbfgs->gradient);
  progress->iteration++;
  progress->value = found.value;
  progress->step = found.step;
}

bool lbfgs_iterate(Lbfgs *lbfgs, Error *error) {
  LbfgsProgress *progress = lbfgs->progress;
  Found found = {0};
  while (!progress->stalled && found.step == 0) {
    find_direction(lbfgs);
    if (!search_line(lbfgs, &found, error)) return false;
    if (found.step > 0)
      accept(lbfgs, found);
    else if (progress->pairs > 0)
      progress->pairs = 0; // they may mislead, so try the gradient alone
    else
      progress->stalled = true;
  }
  return true;
}
