// The start of a search under constraints: the way to its first feasible point.
#include "adjoint/optimize/feasible_internal.h"
#include "base/vector.h"

// Levenberg and Marquardt's damping. After a step in vain it grows until the next is much shorter.
static const double LEAST_SOFTNESS = 1e-10, SOFTER = 10, SHORTER = 0.3;
// Shares of the shortfall: a step must promise the first, and gain the second, to be worth another.
static const double LEAST_PROMISE = 1e-6, LEAST_GAIN = 1e-2;
// Shares of the promise: a step that gives less is refused, and after more the next may be longer.
static const double POOR = 0.1, GOOD = 0.75;
// Of the steepest descent, to leave a point where a constraint has no slope.
static const double NUDGE = 0.1;
enum { MOST_MEASURES = 40, MOST_REFUSALS = 6, MOST_SOFTENINGS = 30 };

// A guess that is too long is not corrected later, but the bounds can tell.
static void limit_lengths(Feasible *feasible) {
  const Lbfgs *lbfgs = &feasible->lbfgs;
  for (int i = 0; i < lbfgs->problem.block_count; i++) {
    const Range bounds = feasible->problem.bounds[i];
    const double width = bounds.highest - bounds.lowest;
    if (isnormal(width))
      lbfgs->lengths[i] =
          fmin(lbfgs->lengths[i], 2 * width * sqrt((double)lbfgs_block_size(lbfgs, i)));
  }
}

static bool is_met(const Feasible *feasible) {
  return feasible_worst(feasible, feasible->constraints, feasible->sizes, false) < 0;
}

// Makes the measured trial the point, if it has a value and gradients.
static bool go_on(Feasible *feasible, Error *error) {
  if (!feasible_differentiate_all(feasible, error)) return false;
  if (isfinite(feasible->trial.value)) feasible_adopt(feasible);
  return true;
}

// Where the objective has no slope either, as at rest, any direction serves.
static bool seed_flat_blocks(const Feasible *feasible, Error *error) {
  const Lbfgs *lbfgs = &feasible->lbfgs;
  for (int i = 0; feasible->problem.seed && i < lbfgs->problem.block_count; i++) {
    double *part = lbfgs->direction + lbfgs->problem.starts[i];
    if (lbfgs_block_norm(lbfgs, i, lbfgs->direction) > 0) continue;
    if (!feasible->problem.seed(lbfgs->problem.context, i, part, error)) return false;
    const double norm = lbfgs_block_norm(lbfgs, i, lbfgs->direction);
    if (norm > 0) vector_scale(lbfgs_block_size(lbfgs, i), lbfgs->lengths[i] / norm, part);
  }
  return true;
}

// An unmet constraint without a slope, as a norm's at zero, may have one a little way downhill.
// From beyond its limits, that slope leads back to them.
static bool leave_flat(Feasible *feasible, Error *error) {
  const Lbfgs *lbfgs = &feasible->lbfgs;
  const int worst = feasible_unmet(feasible);
  if (worst < 0) return true;
  const double *normal = feasible->normals + worst * lbfgs->size;
  if (lbfgs_dot(lbfgs, normal, normal) > 0) return true;
  feasible_find_direction(feasible);
  if (!seed_flat_blocks(feasible, error)) return false;
  const double step = NUDGE * lbfgs_first_step(lbfgs, lbfgs->direction);
  feasible_move(feasible, lbfgs->point, step, lbfgs->direction);
  if (!feasible_measure(feasible, false, error)) return false;
  const double before = feasible->constraints[worst];
  const double change = feasible->trial.constraints[worst] - before;
  const bool towards = change * feasible_excess(feasible->problem.limits[worst], before) < 0;
  return !towards || go_on(feasible, error);
}

// If the worst constraint is cheap, one full measure may do.
static bool meet_cheaply(Feasible *feasible, Error *error) {
  const int worst = feasible_worst(feasible, feasible->constraints, feasible->sizes, false);
  if (worst < 0 || !feasible->problem.cheap[worst]) return true;
  feasible_reset_trial(feasible);
  if (!feasible_settle(feasible, error)) return false;
  if (!isfinite(feasible->trial.value)) return true;
  return feasible_measure(feasible, false, error) && go_on(feasible, error);
}

// The sum of the squared distances to the limits, after a multiple of the model's move, to first
// order. Constraints that nothing moves are left out.
static double shortfall(const Feasible *feasible, const double *constraints, double step) {
  const Lbfgs *lbfgs = &feasible->lbfgs;
  const FeasibleModel *model = &feasible->model;
  double sum = 0;
  for (int i = 0; i < feasible->problem.constraint_count; i++) {
    const double change = lbfgs_dot(lbfgs, feasible->normals + i * lbfgs->size, model->move);
    const double excess =
        feasible_excess(feasible->problem.limits[i], constraints[i] + step * change);
    if (model->weights[i] > 0) sum += excess * excess / model->weights[i];
  }
  return sum;
}

// Finds the model's move towards the limits, within a share of the longest step. Returns the
// multiple of it to take.
static double find_approach(Feasible *feasible, double trust) {
  double softness = LEAST_SOFTNESS, step = 0;
  feasible_reset_trial(feasible);
  for (int i = 0; i < MOST_SOFTENINGS && step < SHORTER; i++) {
    feasible_find_correction(feasible, softness);
    vector_copy(feasible->lbfgs.size, feasible->model.move, feasible->lbfgs.direction);
    vector_scale(feasible->lbfgs.size, 1 / trust, feasible->lbfgs.direction);
    step = lbfgs_first_step(&feasible->lbfgs, feasible->lbfgs.direction);
    softness *= SOFTER;
  }
  return step;
}

// The share of the longest step that a move takes.
static double share_of_longest(const Feasible *feasible, double step) {
  const Lbfgs *lbfgs = &feasible->lbfgs;
  double share = 0;
  for (int i = 0; i < lbfgs->problem.block_count; i++)
    share = fmax(share, lbfgs_block_norm(lbfgs, i, feasible->model.move) / lbfgs_reach(lbfgs, i));
  return step * share;
}

// Least squares in a trust region, with fresh normals at every point.
static bool approach(Feasible *feasible, Error *error) {
  FeasibleTrial *trial = &feasible->trial;
  double trust = 1;
  int refusals = 0;
  for (int i = 0; i < MOST_MEASURES && refusals < MOST_REFUSALS && !is_met(feasible); i++) {
    const double step = find_approach(feasible, trust), share = share_of_longest(feasible, step);
    const double before = shortfall(feasible, feasible->constraints, 0);
    const double promise = before - shortfall(feasible, feasible->constraints, step);
    const bool held_back = share > SHORTER * trust / SOFTER;
    if (!(promise > (held_back ? 0 : LEAST_PROMISE * before))) break;
    feasible_move(feasible, feasible->lbfgs.point, step, feasible->model.move);
    if (!feasible_measure(feasible, false, error)) return false;
    const double gain = before - shortfall(feasible, trial->constraints, 0);
    if (!(gain > POOR * promise)) trial->value = INFINITY;
    if (!go_on(feasible, error)) return false;
    if (!isfinite(trial->value)) {
      trust = SHORTER * share;
      refusals++;
      continue;
    }
    refusals = 0;
    if (gain > GOOD * promise && held_back) {
      if (trust == 1) feasible_lengthen(feasible, step, feasible->model.move);
      trust = fmin(trust / SHORTER, 1);
    } else if (gain < LEAST_GAIN * before) {
      break;
    }
  }
  return true;
}

bool feasible_start(Feasible *feasible, Error *error) {
  Lbfgs *lbfgs = &feasible->lbfgs;
  LbfgsProgress *progress = lbfgs->progress;
  for (int i = 0; i < lbfgs->problem.block_count; i++) lbfgs->scales[i] = feasible->scaled[i] = 0;
  vector_zero(lbfgs->size, lbfgs->direction);
  feasible_move(feasible, lbfgs->point, 0, lbfgs->direction);
  vector_copy(lbfgs->size, lbfgs->trial, lbfgs->point);
  if (!feasible_measure(feasible, false, error) || !feasible_differentiate_all(feasible, error))
    return false;
  progress->first_value = progress->value = feasible->trial.value;
  progress->stalled = !isfinite(progress->value);
  if (progress->stalled) return true;
  vector_copy(lbfgs->size, lbfgs->trial_gradient, lbfgs->gradient);
  lbfgs_guess_lengths(lbfgs);
  limit_lengths(feasible);
  feasible_adopt(feasible);
  if (!feasible_measure_scales(feasible, error)) return false;
  if (!is_met(feasible)) {
    if (!leave_flat(feasible, error) || !meet_cheaply(feasible, error) ||
        !approach(feasible, error))
      return false;
    progress->stalled = feasible_unmet(feasible) >= 0;
    // Blocks that had no slope may have one now.
    if (!progress->stalled && !feasible_measure_scales(feasible, error)) return false;
  }
  feasible_reduce(feasible);
  progress->first_value = progress->value;
  progress->first_norm = sqrt(lbfgs_scaled_dot(lbfgs, feasible->reduced, feasible->reduced));
  return true;
}
