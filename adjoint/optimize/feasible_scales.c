// The blocks' scales under constraints. L-BFGS measures them as it does its own, on a stand-in
// problem that has the Lagrangian's curvature and stays within the bounds.
#include "adjoint/optimize/feasible_internal.h"
#include "base/vector.h"

static double dot(void *context, int block, const double *a, const double *b) {
  const LbfgsProblem *blocks = &((const Feasible *)context)->lbfgs.problem;
  return blocks->dot(blocks->context, block, a, b);
}

// An entry that would pass a bound goes the other way. Tells if there is room for that.
static bool reflect(const Feasible *feasible) {
  const Lbfgs *lbfgs = &feasible->lbfgs;
  for (int block = 0; block < lbfgs->problem.block_count; block++) {
    if (!feasible_is_bounded(feasible, block)) continue;
    const Range bounds = feasible->problem.bounds[block];
    for (size_t i = lbfgs->problem.starts[block]; i < lbfgs->problem.starts[block + 1]; i++) {
      double *entry = &lbfgs->trial[i];
      if (feasible_excess(bounds, *entry) != 0) *entry = 2 * lbfgs->point[i] - *entry;
      if (feasible_excess(bounds, *entry) != 0) return false;
    }
  }
  return true;
}

// Gives the stand-in's slope, which is in `reduced`, plus the turn of the Lagrangian's gradient.
// `point` and `gradient` are the trial's.
static bool probe(void *context, const double *point, double bound, double *value, double *gradient,
                  Error *error) {
  (void)point, (void)bound;
  Feasible *feasible = context;
  const size_t size = feasible->lbfgs.size;
  *value = INFINITY;
  if (!reflect(feasible)) return true;
  if (!feasible_measure(feasible, false, error) || !feasible_differentiate(feasible, -1, error))
    return false;
  vector_add(size, -1, feasible->lbfgs.gradient, gradient);
  for (int i = 0; i < feasible->problem.constraint_count; i++) {
    if (feasible->multipliers[i] == 0) continue;
    double *turn = feasible->trial.normals + i * size;
    if (!feasible_differentiate(feasible, i, error)) return false;
    vector_add(size, -1, feasible->normals + i * size, turn);
    vector_add(size, feasible->multipliers[i], turn, gradient);
  }
  vector_add(size, 1, feasible->reduced, gradient);
  *value = feasible->trial.value;
  return true;
}

// The Lagrangian's terms may cancel, and a turn must stand out from their noise. So they are added
// with the signs that keep them from cancelling.
static void find_slope(const Feasible *feasible, int block, double *slope) {
  const Lbfgs *lbfgs = &feasible->lbfgs;
  const size_t start = lbfgs->problem.starts[block], size = lbfgs_block_size(lbfgs, block);
  const Range bounds = feasible->problem.bounds[block];
  vector_copy(size, lbfgs->gradient + start, slope + start);
  for (int i = 0; i < feasible->problem.constraint_count; i++) {
    const double *normal = feasible->normals + i * lbfgs->size;
    const double along = lbfgs_block_dot(lbfgs, block, normal, slope);
    vector_add(size, copysign(feasible->multipliers[i], along), normal + start, slope + start);
  }
  if (bounds.lowest == bounds.highest) vector_zero(size, slope + start);
}

// First multipliers need first scales: those with which the steepest block moves by its length.
static void guess_scales(Feasible *feasible) {
  const Lbfgs *lbfgs = &feasible->lbfgs;
  const int blocks = lbfgs->problem.block_count;
  double worth = 0;
  for (int i = 0; i < blocks; i++)
    worth = fmax(worth, lbfgs->lengths[i] * lbfgs_block_norm(lbfgs, i, lbfgs->gradient));
  for (int i = 0; i < blocks; i++)
    if (lbfgs->scales[i] == 0)
      lbfgs->scales[i] = lbfgs->lengths[i] * lbfgs->lengths[i] / (worth > 0 ? worth : 1);
}

bool feasible_measure_scales(Feasible *feasible, Error *error) {
  const int blocks = feasible->lbfgs.problem.block_count;
  LbfgsProgress uncounted = {0};
  Lbfgs stand_in = feasible->lbfgs;
  stand_in.progress = &uncounted;
  stand_in.gradient = feasible->reduced;
  stand_in.problem.dot = dot;
  stand_in.problem.evaluate = probe;
  stand_in.problem.context = feasible;
  guess_scales(feasible);
  feasible_reduce(feasible);
  for (int i = 0; i < blocks; i++) find_slope(feasible, i, stand_in.gradient);
  for (int i = 0; i < blocks; i++) {
    if (feasible->scaled[i]) continue;
    stand_in.scales[i] = 0;
    if (!lbfgs_measure_scale(&stand_in, i, error)) return false;
    feasible->scaled[i] = stand_in.scales[i] > 0;
  }
  lbfgs_fill_scales(&stand_in);
  guess_scales(feasible);
  return true;
}
