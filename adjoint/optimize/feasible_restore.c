// Brings a trial point back onto the constraints, by Newton's method. Cheap constraints give fresh
// normals at every step. The others keep the point's, with Broyden's updates.
#include "adjoint/optimize/feasible_internal.h"
#include "base/vector.h"

static const double SOFTNESS = 1e-12;
// Cheap constraints are met to rounding, or what they miss by would hide the last gains.
static const double ROUNDING = 1e-14;
// The share of its distance that a correction may leave. Cheap ones may take their time.
static const double COSTLY_LEFT = 0.5, CHEAP_LEFT = 0.99;
// A costly inequality aims inside its limit by a share of what it missed, but at most of its size,
// so that one correction is mostly enough.
static const double MARGIN_OF_MISS = 0.1, MARGIN_OF_SIZE = 0.01;
enum { MOST_CHEAP_MEASURES = 30, MOST_FULL_MEASURES = 8 };

// Moves the trial, and estimates its constraints there.
static void advance(Feasible *feasible, double step, const double *move) {
  const Lbfgs *lbfgs = &feasible->lbfgs;
  FeasibleTrial *trial = &feasible->trial;
  double *moved = lbfgs->trial_gradient;
  vector_copy(lbfgs->size, lbfgs->trial, moved);
  feasible_move(feasible, lbfgs->trial, step, move);
  vector_add(lbfgs->size, -1, lbfgs->trial, moved);
  for (int i = 0; i < feasible->problem.constraint_count; i++)
    trial->constraints[i] -= lbfgs_dot(lbfgs, trial->normals + i * lbfgs->size, moved);
}

static void correct(Feasible *feasible) {
  const double *move = feasible->model.move;
  feasible_find_correction(feasible, SOFTNESS);
  advance(feasible, lbfgs_first_step(&feasible->lbfgs, move), move);
}

// The largest share by which some constraints miss the trial's aims.
static double distance(const Feasible *feasible, const double *constraints, bool cheap_only) {
  const FeasibleTrial *trial = &feasible->trial;
  double most = 0;
  for (int i = 0; i < feasible->problem.constraint_count; i++)
    if (!cheap_only || feasible->problem.cheap[i])
      most = fmax(most, feasible_miss(trial->aims[i], constraints[i], trial->sizes[i]));
  return most;
}

static bool any_is_cheap(const FeasibleProblem *problem) {
  for (int i = 0; i < problem->constraint_count; i++)
    if (problem->cheap[i]) return true;
  return false;
}

static bool cheap_are_met(Feasible *feasible) {
  const FeasibleProblem *problem = &feasible->problem;
  FeasibleTrial *trial = &feasible->trial;
  for (int i = 0; i < problem->constraint_count; i++)
    trial->settling[i] =
        problem->cheap[i] ? trial->constraints[i] : feasible_clamp(problem->limits[i], 0);
  return feasible_worst(feasible, trial->settling, trial->sizes, true) < 0;
}

bool feasible_settle(Feasible *feasible, Error *error) {
  const FeasibleProblem *problem = &feasible->problem;
  FeasibleTrial *trial = &feasible->trial;
  trial->value = 0;
  if (!any_is_cheap(problem)) return true;
  for (int measures = 1;; measures++) {
    if (!feasible_measure(feasible, true, error)) return false;
    if (!isfinite(trial->value)) return true;
    const double left = distance(feasible, trial->constraints, true);
    if (left <= ROUNDING || measures == MOST_CHEAP_MEASURES ||
        (measures > 1 && left > CHEAP_LEFT * distance(feasible, trial->settling, true)))
      break;
    vector_copy(problem->constraint_count, trial->constraints, trial->settling);
    for (int i = 0; i < problem->constraint_count; i++)
      if (problem->cheap[i] && !feasible_differentiate(feasible, i, error)) return false;
    if (!isfinite(trial->value)) return true;
    correct(feasible);
  }
  if (!cheap_are_met(feasible)) trial->value = INFINITY;
  return true;
}

// A constraint that holds the direction back is to follow its tangent. A costly one keeps what the
// point misses by, since to make that good could cost more than a last step gains.
static void take_aim(Feasible *feasible, double step) {
  const Lbfgs *lbfgs = &feasible->lbfgs;
  const FeasibleProblem *problem = &feasible->problem;
  FeasibleTrial *trial = &feasible->trial;
  const bool met = feasible_worst(feasible, feasible->constraints, feasible->sizes, false) < 0;
  for (int i = 0; i < problem->constraint_count; i++) {
    const double at = feasible->constraints[i];
    const double kept = met && !problem->cheap[i] ? feasible_excess(problem->limits[i], at) : 0;
    const Range limits = {problem->limits[i].lowest + kept, problem->limits[i].highest + kept};
    const double change = lbfgs_dot(lbfgs, feasible->normals + i * lbfgs->size, lbfgs->direction);
    const double aim = feasible_clamp(limits, at + step * change);
    trial->aims[i] = trial->multipliers[i] != 0 ? (Range){aim, aim} : limits;
  }
}

static void aim_inside(Feasible *feasible) {
  const FeasibleProblem *problem = &feasible->problem;
  FeasibleTrial *trial = &feasible->trial;
  for (int i = 0; i < problem->constraint_count; i++) {
    Range inside = problem->limits[i];
    const double excess = feasible_excess(inside, trial->constraints[i]);
    const double margin = fmin(MARGIN_OF_MISS * fmin(fabs(excess), inside.highest - inside.lowest),
                               MARGIN_OF_SIZE * feasible->sizes[i]);
    if (problem->cheap[i] || margin == 0) continue;
    *(excess > 0 ? &inside.highest : &inside.lowest) -= copysign(margin, excess);
    trial->aims[i] = (Range){feasible_clamp(inside, trial->aims[i].lowest),
                             feasible_clamp(inside, trial->aims[i].highest)};
  }
}

// The value that the trial would have at its aims, to first order.
static double value_at_aims(const Feasible *feasible) {
  const FeasibleTrial *trial = &feasible->trial;
  double value = trial->value;
  for (int i = 0; i < feasible->problem.constraint_count; i++)
    value += trial->multipliers[i] * feasible_excess(trial->aims[i], trial->constraints[i]);
  return value;
}

// Broyden's update, for the move from `anchor`, which it spoils. From the point, whose normals are
// exact, a parabola's slope turns twice as far as its chord.
static void update_normals(Feasible *feasible, double *anchor, bool from_point) {
  const Lbfgs *lbfgs = &feasible->lbfgs;
  FeasibleTrial *trial = &feasible->trial;
  double *back = anchor, *turn = lbfgs->trial_gradient;
  vector_add(lbfgs->size, -1, lbfgs->trial, back);
  vector_copy(lbfgs->size, back, turn);
  for (int i = 0; i < lbfgs->problem.block_count; i++)
    vector_scale(lbfgs_block_size(lbfgs, i), 1 / lbfgs->scales[i], turn + lbfgs->problem.starts[i]);
  const double square = lbfgs_dot(lbfgs, back, turn);
  for (int i = 0; i < feasible->problem.constraint_count && square > 0; i++) {
    if (feasible->problem.cheap[i]) continue;
    double *normal = trial->normals + i * lbfgs->size;
    const double surprise =
        trial->earlier[i] - trial->constraints[i] - lbfgs_dot(lbfgs, normal, back);
    vector_add(lbfgs->size, (from_point ? 2 : 1) * surprise / square, turn, normal);
  }
}

// Corrections keep an entry at its bound, unless they need it more than the Lagrangian does.
static void place(Feasible *feasible, double step) {
  const Lbfgs *lbfgs = &feasible->lbfgs;
  FeasibleTrial *trial = &feasible->trial;
  feasible_reset_trial(feasible);
  take_aim(feasible, step);
  advance(feasible, step, lbfgs->direction);
  vector_copy(lbfgs->size, lbfgs->gradient, trial->bound_multipliers);
  feasible_add_normals(feasible, trial->multipliers, feasible->normals, trial->bound_multipliers);
  feasible_forbidden(feasible, lbfgs->trial, trial->bound_multipliers, trial->bound_multipliers);
}

bool feasible_restore(Feasible *feasible, double step, double bound, Error *error) {
  const Lbfgs *lbfgs = &feasible->lbfgs;
  const int count = feasible->problem.constraint_count;
  FeasibleTrial *trial = &feasible->trial;
  double *anchor = lbfgs->found_gradient; // the last point that was measured in full
  place(feasible, step);
  vector_copy(lbfgs->size, lbfgs->point, anchor);
  vector_copy(count, feasible->constraints, trial->earlier);
  for (int measures = 1;; measures++) {
    correct(feasible);
    if (!feasible_settle(feasible, error) ||
        (isfinite(trial->value) && !feasible_measure(feasible, false, error)))
      return false;
    if (!isfinite(trial->value)) return true;
    const double left = distance(feasible, trial->constraints, false);
    const bool last =
        measures == MOST_FULL_MEASURES || left <= ROUNDING ||
        (measures > 1 && left > COSTLY_LEFT * distance(feasible, trial->earlier, false));
    if (trial->value <= bound &&
        feasible_worst(feasible, trial->constraints, trial->sizes, last) < 0)
      return true;
    const double estimate = value_at_aims(feasible);
    if (last || estimate > bound) {
      trial->value = estimate > bound ? estimate : INFINITY;
      return true;
    }
    update_normals(feasible, anchor, measures == 1);
    vector_copy(lbfgs->size, lbfgs->trial, anchor);
    vector_copy(count, trial->constraints, trial->earlier);
    aim_inside(feasible);
  }
}
