#include "adjoint/optimize/feasible.h"

#include <float.h>

#include "adjoint/optimize/feasible_internal.h"
#include "base/vector.h"

// A step that gains this share of what its slope promised was too short.
static const double STEEP = 0.75;
// Without a positive curvature, a pair is made up that gives this share of the last one.
static const double DAMPED = 0.25;
// Where there is no value, or no way back to the constraints, no parabola tells how far to cut.
static const double BLIND_CUT = 0.25;

void feasible_init(Feasible *feasible, Pool *pool, FeasibleProblem problem) {
  const size_t size = problem.blocks.starts[problem.blocks.block_count];
  const size_t count = problem.constraint_count;
  *feasible = (Feasible){.problem = problem,
                         .trial = {.constraints = pool_doubles(pool, count),
                                   .sizes = pool_doubles(pool, count),
                                   .normals = pool_doubles(pool, count * size),
                                   .aims = pool_take(pool, count, sizeof(Range)),
                                   .multipliers = pool_doubles(pool, count),
                                   .bound_multipliers = pool_doubles(pool, size),
                                   .given = pool_doubles(pool, count),
                                   .given_sizes = pool_doubles(pool, count),
                                   .earlier = pool_doubles(pool, count),
                                   .settling = pool_doubles(pool, count)},
                         .model = {.move = pool_doubles(pool, size),
                                   .multipliers = pool_doubles(pool, count),
                                   .pinned = pool_take(pool, size, sizeof(signed char)),
                                   .weights = pool_doubles(pool, count),
                                   .between = pool_doubles(pool, count)},
                         .scaled = pool_take(pool, problem.blocks.block_count, sizeof(bool))};
  dual_init(&feasible->model.dual, pool, problem.constraint_count);
  feasible->constraints =
      lbfgs_init_with(&feasible->lbfgs, pool, problem.blocks, 3 * count + (1 + count) * size);
  if (!feasible->constraints) return;
  feasible->sizes = feasible->constraints + count;
  feasible->multipliers = feasible->sizes + count;
  feasible->reduced = feasible->multipliers + count;
  feasible->normals = feasible->reduced + size;
}

double feasible_reduction(const Feasible *feasible) {
  Lbfgs reduced = feasible->lbfgs;
  reduced.gradient = feasible->reduced;
  return lbfgs_reduction(&reduced);
}

int feasible_unmet(const Feasible *feasible) {
  if (!isfinite(feasible->lbfgs.progress->value)) return -1;
  return feasible_worst(feasible, feasible->constraints, feasible->sizes, true);
}

// The pair of the move to the trial, and of the Lagrangian's gradient with the same multipliers.
static void learn(Feasible *feasible, double step) {
  Lbfgs *lbfgs = &feasible->lbfgs;
  const FeasibleTrial *trial = &feasible->trial;
  const size_t size = lbfgs->size;
  double *move = lbfgs->direction, *turn = lbfgs->found_gradient, *before = feasible->model.move;
  vector_copy(size, lbfgs->trial, move);
  vector_add(size, -1, lbfgs->point, move);
  vector_copy(size, lbfgs->gradient, before);
  feasible_add_normals(feasible, trial->multipliers, feasible->normals, before);
  vector_copy(size, lbfgs->trial_gradient, turn);
  feasible_add_normals(feasible, trial->multipliers, trial->normals, turn);
  vector_add(size, -1, before, turn);
  if (lbfgs_add_pair(lbfgs, move, turn, before)) return;
  vector_copy(size, feasible->reduced, turn);
  vector_scale(size, -DAMPED * step, turn);
  lbfgs_add_pair(lbfgs, move, turn, before);
}

static void accept(Feasible *feasible, double step) {
  learn(feasible, step);
  feasible_adopt(feasible);
  feasible_reduce(feasible);
  feasible->lbfgs.progress->iteration++;
  feasible->lbfgs.progress->step = step;
}

// Shortens the step until its point, once feasible, is low enough; and moves there.
static bool search_line(Feasible *feasible, bool *moved, Error *error) {
  const Lbfgs *lbfgs = &feasible->lbfgs;
  const double start = lbfgs->progress->value, *value = &feasible->trial.value;
  const double slope = lbfgs_dot(lbfgs, lbfgs->gradient, lbfgs->direction);
  double step = lbfgs_first_step(lbfgs, lbfgs->direction);
  for (int i = 0; i < LBFGS_MOST_TRIALS && -step * slope > DBL_EPSILON * fabs(start); i++) {
    const double bound = fmin(lbfgs_armijo_bound(start, step, slope), nextafter(start, -INFINITY));
    if (!feasible_restore(feasible, step, bound, error) ||
        (*value <= bound && !feasible_differentiate_all(feasible, error)))
      return false;
    *moved = *value <= bound;
    if (*moved) {
      if (i == 0 && step < 1 && *value < start + STEEP * step * slope)
        feasible_lengthen(feasible, step, lbfgs->direction);
      accept(feasible, step);
      break;
    }
    step = lbfgs_shorten(step, isfinite(*value) ? lbfgs_parabola_cut(start, step, slope, *value)
                                                : BLIND_CUT);
  }
  return true;
}

bool feasible_iterate(Feasible *feasible, Error *error) {
  bool moved = false;
  while (!feasible->lbfgs.progress->stalled && !moved) {
    feasible_find_direction(feasible);
    if (!search_line(feasible, &moved, error)) return false;
    if (!moved) lbfgs_fall_back(&feasible->lbfgs);
  }
  return true;
}
