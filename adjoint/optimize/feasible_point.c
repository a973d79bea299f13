// The points of a search under constraints: how they are moved, measured and judged.
#include <float.h>

#include "adjoint/optimize/feasible_internal.h"
#include "base/vector.h"

// The shares of its size by which a constraint may miss its limits.
static const double CHEAP_TOLERANCE = 1e-9, COSTLY_TOLERANCE = 1e-8, LOOSE_TOLERANCE = 1e-7;
// A size may vanish with its constraint. It is at least this share of what large steps do to that.
static const double LEAST_SIZE = 1e-5;
// A normal that does less than this share of the size is noise, as at a symmetric point.
static const double LEAST_SPAN = 1e-10;
static const double LENGTH_PER_MOVE = 8;

// A move to a bound ends exactly there, whatever the rounding.
static double move_within(Range bounds, double from, double move) {
  if (move <= bounds.lowest - from) return bounds.lowest;
  return move >= bounds.highest - from ? bounds.highest : feasible_clamp(bounds, from + move);
}

void feasible_move(Feasible *feasible, const double *from, double step, const double *move) {
  const Lbfgs *lbfgs = &feasible->lbfgs;
  const size_t *starts = lbfgs->problem.starts;
  for (int block = 0; block < lbfgs->problem.block_count; block++)
    for (size_t i = starts[block]; i < starts[block + 1]; i++)
      lbfgs->trial[i] = move_within(feasible->problem.bounds[block], from[i], step * move[i]);
}

// What large steps of the blocks would do to a constraint.
static double span_of(const Feasible *feasible, int constraint) {
  const Lbfgs *lbfgs = &feasible->lbfgs;
  const double *normal = feasible->normals + constraint * lbfgs->size;
  double span = 0;
  for (int i = 0; i < lbfgs->problem.block_count; i++)
    span += lbfgs->lengths[i] * lbfgs_block_norm(lbfgs, i, normal);
  return span;
}

static double least_size(const Feasible *feasible, int constraint) {
  return fmax(LEAST_SIZE * span_of(feasible, constraint), DBL_MIN);
}

bool feasible_measure(Feasible *feasible, bool cheap_only, Error *error) {
  const FeasibleProblem *problem = &feasible->problem;
  FeasibleTrial *trial = &feasible->trial;
  feasible->lbfgs.progress->evaluations += !cheap_only;
  if (!problem->measure(problem->blocks.context, feasible->lbfgs.trial, cheap_only, &trial->value,
                        trial->given, trial->given_sizes, error))
    return false;
  if (!isfinite(trial->value)) trial->value = INFINITY;
  for (int i = 0; i < problem->constraint_count && isfinite(trial->value); i++) {
    if (cheap_only && !problem->cheap[i]) continue;
    const double limit = fabs(feasible_clamp(problem->limits[i], trial->given[i]));
    trial->constraints[i] = trial->given[i];
    trial->sizes[i] = fmax(fmax(trial->given_sizes[i], limit), least_size(feasible, i));
    if (!isfinite(trial->given[i])) trial->value = INFINITY;
  }
  return true;
}

bool feasible_differentiate(Feasible *feasible, int which, Error *error) {
  const Lbfgs *lbfgs = &feasible->lbfgs;
  FeasibleTrial *trial = &feasible->trial;
  if (!isfinite(trial->value)) return true;
  double *gradient = which < 0 ? lbfgs->trial_gradient : trial->normals + which * lbfgs->size;
  bool found = true;
  if (!feasible->problem.differentiate(lbfgs->problem.context, which, lbfgs->trial, gradient,
                                       &found, error))
    return false;
  if (!found || !isfinite(lbfgs_dot(lbfgs, gradient, gradient))) trial->value = INFINITY;
  return true;
}

bool feasible_differentiate_all(Feasible *feasible, Error *error) {
  for (int which = -1; which < feasible->problem.constraint_count; which++)
    if (!feasible_differentiate(feasible, which, error)) return false;
  return true;
}

void feasible_adopt(Feasible *feasible) {
  const Lbfgs *lbfgs = &feasible->lbfgs;
  const FeasibleTrial *trial = &feasible->trial;
  const int count = feasible->problem.constraint_count;
  lbfgs->progress->value = trial->value;
  vector_copy(lbfgs->size, lbfgs->trial, lbfgs->point);
  vector_copy(lbfgs->size, lbfgs->trial_gradient, lbfgs->gradient);
  vector_copy(count, trial->constraints, feasible->constraints);
  vector_copy(count * lbfgs->size, trial->normals, feasible->normals);
  for (int i = 0; i < count; i++) {
    feasible->sizes[i] = fmax(trial->sizes[i], least_size(feasible, i));
    if (span_of(feasible, i) < LEAST_SPAN * feasible->sizes[i])
      vector_zero(lbfgs->size, feasible->normals + i * lbfgs->size);
  }
}

void feasible_reset_trial(Feasible *feasible) {
  const Lbfgs *lbfgs = &feasible->lbfgs;
  FeasibleTrial *trial = &feasible->trial;
  const int count = feasible->problem.constraint_count;
  vector_copy(lbfgs->size, lbfgs->point, lbfgs->trial);
  vector_zero(lbfgs->size, trial->bound_multipliers);
  vector_copy(count, feasible->constraints, trial->constraints);
  vector_copy(count, feasible->sizes, trial->sizes);
  vector_copy(count * lbfgs->size, feasible->normals, trial->normals);
  for (int i = 0; i < count; i++) trial->aims[i] = feasible->problem.limits[i];
}

void feasible_lengthen(Feasible *feasible, double step, const double *move) {
  const Lbfgs *lbfgs = &feasible->lbfgs;
  for (int i = 0; i < lbfgs->problem.block_count; i++)
    lbfgs->lengths[i] =
        fmax(lbfgs->lengths[i], LENGTH_PER_MOVE * step * lbfgs_block_norm(lbfgs, i, move));
}

double feasible_miss(Range range, double constraint, double size) {
  return fabs(feasible_excess(range, constraint)) / size;
}

int feasible_worst(const Feasible *feasible, const double *constraints, const double *sizes,
                   bool loose) {
  const FeasibleProblem *problem = &feasible->problem;
  double most = 0;
  int worst = -1;
  for (int i = 0; i < problem->constraint_count; i++) {
    const double miss = feasible_miss(problem->limits[i], constraints[i], sizes[i]);
    const double tight = problem->cheap[i] ? CHEAP_TOLERANCE : COSTLY_TOLERANCE;
    if (miss > fmax(most, loose ? LOOSE_TOLERANCE : tight)) most = miss, worst = i;
  }
  return worst;
}

void feasible_add_normals(const Feasible *feasible, const double *multipliers,
                          const double *normals, double *sum) {
  const size_t size = feasible->lbfgs.size;
  for (int i = 0; i < feasible->problem.constraint_count; i++)
    if (multipliers[i] != 0) vector_add(size, multipliers[i], normals + i * size, sum);
}

void feasible_forbidden(const Feasible *feasible, const double *point, const double *slope,
                        double *forbidden) {
  const LbfgsProblem *blocks = &feasible->lbfgs.problem;
  for (int block = 0; block < blocks->block_count; block++) {
    const Range bounds = feasible->problem.bounds[block];
    for (size_t i = blocks->starts[block]; i < blocks->starts[block + 1]; i++) {
      const bool held = slope[i] > 0 ? point[i] <= bounds.lowest : point[i] >= bounds.highest;
      forbidden[i] = held ? slope[i] : 0;
    }
  }
}
