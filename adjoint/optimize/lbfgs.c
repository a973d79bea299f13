#include "adjoint/optimize/lbfgs.h"

#include <float.h>
#include <math.h>

#include "adjoint/optimize/lbfgs_internal.h"
#include "base/vector.h"

// Wolfe's conditions: the share of the promised decrease that a step must give, and the share of
// the slope that may be left after it.
static const double DECREASE = 1e-4, SLOPE_LEFT = 0.9;
static const double LONGER = 4, SHORTEST_CUT = 0.1, LONGEST_CUT = 0.5;

// A curvature is measured over a share of the block's length. That changes by a factor until the
// gradient turns by more than its noise.
static const double PROBE_SHARE = 1e-3, PROBE_FACTOR = 1e3, LEAST_TURN = 1e-6;
enum { MOST_PROBES = 4 };

double *lbfgs_init_with(Lbfgs *lbfgs, Pool *pool, LbfgsProblem problem, size_t extra_words) {
  const size_t blocks = problem.block_count, size = problem.starts[blocks];
  const size_t words =
      sizeof(LbfgsProgress) / sizeof(double) + 2 * blocks + LBFGS_STATE_POINTS * size + extra_words;
  *lbfgs = (Lbfgs){.problem = problem,
                   .size = size,
                   .state = pool_take(pool, words, sizeof(double)),
                   .state_words = words,
                   .direction = pool_doubles(pool, size),
                   .trial = pool_doubles(pool, size),
                   .trial_gradient = pool_doubles(pool, size),
                   .found_gradient = pool_doubles(pool, size)};
  if (!lbfgs->state) return NULL;
  lbfgs->progress = lbfgs->state;
  lbfgs->lengths = (double *)(lbfgs->progress + 1);
  lbfgs->scales = lbfgs->lengths + blocks;
  lbfgs->point = lbfgs->scales + blocks;
  lbfgs->gradient = lbfgs->point + size;
  lbfgs->moves = lbfgs->gradient + size;
  lbfgs->turns = lbfgs->moves + LBFGS_PAIRS * size;
  return lbfgs->turns + LBFGS_PAIRS * size;
}

void lbfgs_init(Lbfgs *lbfgs, Pool *pool, LbfgsProblem problem) {
  lbfgs_init_with(lbfgs, pool, problem, 0);
}

size_t lbfgs_block_size(const Lbfgs *lbfgs, int block) {
  return lbfgs->problem.starts[block + 1] - lbfgs->problem.starts[block];
}

double lbfgs_block_dot(const Lbfgs *lbfgs, int block, const double *a, const double *b) {
  const LbfgsProblem *problem = &lbfgs->problem;
  const size_t start = problem->starts[block];
  return problem->dot(problem->context, block, a + start, b + start);
}

double lbfgs_block_norm(const Lbfgs *lbfgs, int block, const double *a) {
  return sqrt(lbfgs_block_dot(lbfgs, block, a, a));
}

double lbfgs_dot(const Lbfgs *lbfgs, const double *a, const double *b) {
  double sum = 0;
  for (int i = 0; i < lbfgs->problem.block_count; i++) sum += lbfgs_block_dot(lbfgs, i, a, b);
  return sum;
}

double lbfgs_scaled_dot(const Lbfgs *lbfgs, const double *a, const double *b) {
  double sum = 0;
  for (int i = 0; i < lbfgs->problem.block_count; i++)
    sum += lbfgs->scales[i] * lbfgs_block_dot(lbfgs, i, a, b);
  return sum;
}

void lbfgs_scale(const Lbfgs *lbfgs, double factor, double *a) {
  for (int i = 0; i < lbfgs->problem.block_count; i++)
    vector_scale(lbfgs_block_size(lbfgs, i), factor * lbfgs->scales[i],
                 a + lbfgs->problem.starts[i]);
}

// Where a pair is kept. The newest has the age 0, and the next one -1.
static size_t pair_start(const Lbfgs *lbfgs, int age) {
  return (size_t)((lbfgs->progress->pairs - 1 - age) % LBFGS_PAIRS) * lbfgs->size;
}

static int pair_count(const Lbfgs *lbfgs) {
  const int64_t made = lbfgs->progress->pairs;
  return made < LBFGS_PAIRS ? (int)made : LBFGS_PAIRS;
}

// It is positive, unless the product leaves entries out. The pair is then passed over.
static double curvature(const Lbfgs *lbfgs, int age) {
  const size_t start = pair_start(lbfgs, age);
  return lbfgs_dot(lbfgs, lbfgs->moves + start, lbfgs->turns + start);
}

double lbfgs_pair_factor(const Lbfgs *lbfgs) {
  for (int age = 0; age < pair_count(lbfgs); age++) {
    const double *turn = lbfgs->turns + pair_start(lbfgs, age), along = curvature(lbfgs, age);
    if (along > 0) return along / lbfgs_scaled_dot(lbfgs, turn, turn);
  }
  return 1;
}

// Nocedal's two loops, about the blocks' scales.
void lbfgs_descend(const Lbfgs *lbfgs, double *direction) {
  const size_t size = lbfgs->size;
  const int count = pair_count(lbfgs);
  double curvatures[LBFGS_PAIRS] = {0}, shares[LBFGS_PAIRS] = {0};
  for (int age = 0; age < count; age++) {
    const size_t start = pair_start(lbfgs, age);
    curvatures[age] = curvature(lbfgs, age);
    if (curvatures[age] <= 0) continue;
    shares[age] = lbfgs_dot(lbfgs, lbfgs->moves + start, direction) / curvatures[age];
    vector_add(size, -shares[age], lbfgs->turns + start, direction);
  }
  lbfgs_scale(lbfgs, lbfgs_pair_factor(lbfgs), direction);
  for (int age = count - 1; age >= 0; age--) {
    if (curvatures[age] <= 0) continue;
    const size_t start = pair_start(lbfgs, age);
    const double back = lbfgs_dot(lbfgs, lbfgs->turns + start, direction);
    vector_add(size, shares[age] - back / curvatures[age], lbfgs->moves + start, direction);
  }
  vector_scale(size, -1, direction);
}

// A pair without a positive curvature would spoil the directions to come.
bool lbfgs_add_pair(Lbfgs *lbfgs, const double *move, const double *turn, const double *gradient) {
  const double least = sqrt(DBL_EPSILON) * fabs(lbfgs_dot(lbfgs, move, gradient));
  if (!(lbfgs_dot(lbfgs, move, turn) > least)) return false;
  vector_copy(lbfgs->size, move, lbfgs->moves + pair_start(lbfgs, -1));
  vector_copy(lbfgs->size, turn, lbfgs->turns + pair_start(lbfgs, -1));
  lbfgs->progress->pairs++;
  return true;
}

void lbfgs_fall_back(Lbfgs *lbfgs) {
  lbfgs->progress->stalled = lbfgs->progress->pairs == 0;
  lbfgs->progress->pairs = 0;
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

bool lbfgs_measure_scale(Lbfgs *lbfgs, int block, Error *error) {
  const size_t start = lbfgs->problem.starts[block];
  const double slope = lbfgs_block_norm(lbfgs, block, lbfgs->gradient);
  if (slope == 0) return true;
  vector_zero(lbfgs->size, lbfgs->direction);
  vector_add(lbfgs_block_size(lbfgs, block), -1 / slope, lbfgs->gradient + start,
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
    const double turn = lbfgs_block_norm(lbfgs, block, lbfgs->trial_gradient);
    if (turn > LEAST_TURN * slope) {
      lbfgs->lengths[block] = length;
      lbfgs->scales[block] = PROBE_SHARE * length / turn;
      break;
    }
    length *= PROBE_FACTOR;
  }
  return true;
}

void lbfgs_guess_lengths(Lbfgs *lbfgs) {
  const LbfgsProblem *problem = &lbfgs->problem;
  for (int i = 0; i < problem->block_count && problem->guess_length; i++)
    lbfgs->lengths[i] = problem->guess_length(problem->context, i,
                                              fabs(lbfgs->progress->value) /
                                                  lbfgs_block_norm(lbfgs, i, lbfgs->gradient));
}

double lbfgs_fill_scales(Lbfgs *lbfgs) {
  const double square = lbfgs_scaled_dot(lbfgs, lbfgs->gradient, lbfgs->gradient);
  for (int i = 0; i < lbfgs->problem.block_count && square > 0; i++)
    if (lbfgs->scales[i] == 0) lbfgs->scales[i] = lbfgs->lengths[i] * lbfgs->lengths[i] / square;
  return square;
}

bool lbfgs_start(Lbfgs *lbfgs, Error *error) {
  LbfgsProgress *progress = lbfgs->progress;
  const int blocks = lbfgs->problem.block_count;
  vector_zero(lbfgs->size, lbfgs->direction);
  vector_zero(blocks, lbfgs->scales);
  if (!try_step(lbfgs, 0, DBL_MAX, &progress->value, error)) return false;
  progress->first_value = progress->value;
  progress->stalled = !isfinite(progress->value);
  if (progress->stalled) return true;
  vector_copy(lbfgs->size, lbfgs->trial_gradient, lbfgs->gradient);
  lbfgs_guess_lengths(lbfgs);
  for (int i = 0; i < blocks; i++)
    if (!lbfgs_measure_scale(lbfgs, i, error)) return false;
  progress->first_norm = sqrt(lbfgs_fill_scales(lbfgs));
  return true;
}

double lbfgs_reduction(const Lbfgs *lbfgs) {
  const double first = lbfgs->progress->first_norm;
  return first > 0 ? sqrt(lbfgs_scaled_dot(lbfgs, lbfgs->gradient, lbfgs->gradient)) / first : 0;
}

double lbfgs_reach(const Lbfgs *lbfgs, int block) {
  return fmax(lbfgs->lengths[block], lbfgs_block_norm(lbfgs, block, lbfgs->point)) / 2;
}

double lbfgs_first_step(const Lbfgs *lbfgs, const double *direction) {
  double step = 1;
  for (int i = 0; i < lbfgs->problem.block_count; i++) {
    const double reach = lbfgs_reach(lbfgs, i);
    const double length = lbfgs_block_norm(lbfgs, i, direction);
    if (step * length > reach) step = reach / length;
  }
  return step;
}

double lbfgs_armijo_bound(double start, double step, double slope) {
  return start + DECREASE * step * slope;
}

double lbfgs_parabola_cut(double start, double step, double slope, double value) {
  return -step * slope / (2 * (value - start - step * slope));
}

double lbfgs_shorten(double step, double cut) {
  return step * fmin(fmax(cut, SHORTEST_CUT), LONGEST_CUT);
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
  const double slope = lbfgs_dot(lbfgs, lbfgs->gradient, lbfgs->direction);
  const double least_fall = ceiling > start ? 0 : DBL_EPSILON * fabs(start);
  double step = lbfgs_first_step(lbfgs, lbfgs->direction), value = 0;
  bool shortened = false;
  *found = (Found){0, start};
  for (int trial = 0; trial < LBFGS_MOST_TRIALS && -step * slope > least_fall; trial++) {
    const double lower =
        fmin(lbfgs_armijo_bound(start, step, slope), nextafter(found->value, -INFINITY));
    const double bound = found->step > 0 ? lower : fmax(lower, ceiling);
    if (!try_step(lbfgs, step, bound, &value, error)) return false;
    double cut = lbfgs_parabola_cut(start, step, slope, value);
    if (value <= bound) {
      const double left = lbfgs_dot(lbfgs, lbfgs->trial_gradient, lbfgs->direction) / slope;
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
    step = lbfgs_shorten(step, cut);
    shortened = true;
  }
  return true;
}

static void accept(Lbfgs *lbfgs, Found found) {
  LbfgsProgress *progress = lbfgs->progress;
  const size_t size = lbfgs->size;
  double *move = lbfgs->direction, *turn = lbfgs->trial_gradient;
  vector_add(size, found.step, lbfgs->direction, lbfgs->point);
  vector_scale(size, found.step, move);
  vector_copy(size, lbfgs->found_gradient, turn);
  vector_add(size, -1, lbfgs->gradient, turn);
  lbfgs_add_pair(lbfgs, move, turn, lbfgs->gradient);
  vector_copy(size, lbfgs->found_gradient, lbfgs->gradient);
  progress->iteration++;
  progress->value = found.value;
  progress->step = found.step;
}

bool lbfgs_iterate(Lbfgs *lbfgs, Error *error) {
  LbfgsProgress *progress = lbfgs->progress;
  Found found = {0};
  while (!progress->stalled && found.step == 0) {
    vector_copy(lbfgs->size, lbfgs->gradient, lbfgs->direction);
    lbfgs_descend(lbfgs, lbfgs->direction);
    if (!search_line(lbfgs, &found, error)) return false;
    if (found.step > 0)
      accept(lbfgs, found);
    else
      lbfgs_fall_back(lbfgs);
  }
  return true;
}
