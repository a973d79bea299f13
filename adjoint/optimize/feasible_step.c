// The quadratic models of a search under constraints, which are linear in these.
//
// With the blocks' scales for its curvature, a model is solved exactly, bounds and all, by Newton's
// method on its dual. That tells which entries go to a bound. The pairs then give the step of the
// others, as in Bertsekas's two-metric projection.
#include "adjoint/optimize/feasible_internal.h"
#include "base/vector.h"

// Multipliers are drawn to their last values by this share of their weights, so that dependent
// normals leave the dual a solution.
static const double INERTIA = 1e-12;
static const double SHARE_PRECISION = 1e-3;
enum { MOST_ROUNDS = 50, MOST_HALVINGS = 70, MOST_PINNINGS = 5 };

typedef struct {
  const double *from, *slope, *normals;
  double factor; // of the scales
  double softness;
} Projection;

static double free_dot(void *context, int block, const double *a, const double *b) {
  const Feasible *feasible = context;
  const LbfgsProblem *blocks = &feasible->lbfgs.problem;
  if (!feasible_is_bounded(feasible, block)) return blocks->dot(blocks->context, block, a, b);
  const signed char *pinned = feasible->model.pinned + blocks->starts[block];
  const size_t size = lbfgs_block_size(&feasible->lbfgs, block);
  double sum = 0;
  for (size_t i = 0; i < size; i++) sum += pinned[i] ? 0 : a[i] * b[i];
  return sum;
}

// The same L-BFGS, with products that leave out the pinned entries.
static Lbfgs free_part(Feasible *feasible) {
  Lbfgs part = feasible->lbfgs;
  part.problem.dot = free_dot;
  part.problem.context = feasible;
  return part;
}

// Sets the model's move for some multipliers. Tells if that pins other entries than before.
static bool find_move(Feasible *feasible, Projection projection, const double *multipliers) {
  const Lbfgs *lbfgs = &feasible->lbfgs;
  FeasibleModel *model = &feasible->model;
  vector_copy(lbfgs->size, projection.slope, model->move);
  feasible_add_normals(feasible, multipliers, projection.normals, model->move);
  lbfgs_scale(lbfgs, -projection.factor, model->move);
  bool changed = false;
  for (int block = 0; block < lbfgs->problem.block_count; block++) {
    if (!feasible_is_bounded(feasible, block)) continue;
    const Range bounds = feasible->problem.bounds[block];
    for (size_t i = lbfgs->problem.starts[block]; i < lbfgs->problem.starts[block + 1]; i++) {
      const Range room = {bounds.lowest - projection.from[i], bounds.highest - projection.from[i]};
      const bool above = model->move[i] > room.highest || bounds.lowest == bounds.highest;
      const int side = above ? 1 : -(model->move[i] < room.lowest);
      changed |= side != model->pinned[i];
      model->pinned[i] = (signed char)side;
      model->move[i] = feasible_clamp(room, model->move[i]);
    }
  }
  return changed;
}

// Solves the dual, whose matrix is set, about the model's multipliers and their move.
static void solve_dual(Feasible *feasible, const double *normals, const double *move,
                       double softness) {
  FeasibleModel *model = &feasible->model;
  Dual *dual = &model->dual;
  for (int i = 0; i < dual->count; i++) {
    double *row = dual->matrix + i * dual->count;
    row[i] += INERTIA * model->weights[i];
    dual->changes[i] = lbfgs_dot(&feasible->lbfgs, normals + i * feasible->lbfgs.size, move) +
                       vector_dot(dual->count, row, model->multipliers);
    row[i] += softness * model->weights[i];
  }
  dual_solve(dual);
}

// What a multiplier costs the dual function.
static double price(Range room, double multiplier) {
  return multiplier == 0 ? 0 : multiplier * (multiplier > 0 ? room.highest : room.lowest);
}

// The dual function's slope, a share of the way from the multipliers to the dual's solution.
static double ascent(Feasible *feasible, Projection projection, double share) {
  FeasibleModel *model = &feasible->model;
  const Dual *dual = &model->dual;
  for (int i = 0; i < dual->count; i++)
    model->between[i] = (1 - share) * model->multipliers[i] + share * dual->solution[i];
  find_move(feasible, projection, model->between);
  double slope = 0;
  for (int i = 0; i < dual->count; i++) {
    const double *normal = projection.normals + i * feasible->lbfgs.size;
    const double change = lbfgs_dot(&feasible->lbfgs, normal, model->move) -
                          projection.softness * model->weights[i] * model->between[i];
    slope += (dual->solution[i] - model->multipliers[i]) * change -
             price(dual->rooms[i], dual->solution[i]) +
             price(dual->rooms[i], model->multipliers[i]);
  }
  return slope;
}

// Where entries join or leave their bounds, Newton's whole step may overshoot, and even cycle.
static void ascend(Feasible *feasible, Projection projection) {
  FeasibleModel *model = &feasible->model;
  double low = ascent(feasible, projection, 1) >= 0, high = 1;
  for (int i = 0; i < MOST_HALVINGS && high - low > SHARE_PRECISION * high; i++) {
    const double middle = (low + high) / 2;
    *(ascent(feasible, projection, middle) >= 0 ? &low : &high) = middle;
  }
  vector_copy(model->dual.count, model->between, model->multipliers);
}

// Solves the model without pairs, for the dual's rooms. A second round takes out the inertia.
static void project(Feasible *feasible, Projection projection) {
  FeasibleModel *model = &feasible->model;
  const Lbfgs part = free_part(feasible);
  const int count = model->dual.count;
  const double *normals = projection.normals;
  for (int i = 0; i < count; i++) {
    const double *normal = normals + i * part.size;
    model->weights[i] = projection.factor * lbfgs_scaled_dot(&feasible->lbfgs, normal, normal);
    model->multipliers[i] = 0;
  }
  find_move(feasible, projection, model->multipliers);
  for (int round = 0, calm = 0; count > 0 && round < MOST_ROUNDS && calm < 2; round++) {
    for (int i = 0; i < count; i++)
      for (int j = 0; j <= i; j++)
        model->dual.matrix[i * count + j] = model->dual.matrix[j * count + i] =
            projection.factor *
            lbfgs_scaled_dot(&part, normals + i * part.size, normals + j * part.size);
    solve_dual(feasible, normals, model->move, projection.softness);
    calm = find_move(feasible, projection, model->dual.solution) ? 0 : calm + 1;
    if (calm)
      vector_copy(count, model->dual.solution, model->multipliers);
    else
      ascend(feasible, projection);
  }
}

// The point counts as meeting its limits, so the model always has a solution.
static void project_gradient(Feasible *feasible, double factor) {
  const Lbfgs *lbfgs = &feasible->lbfgs;
  for (int i = 0; i < feasible->problem.constraint_count; i++) {
    const Range limits = feasible->problem.limits[i];
    const double at = feasible_clamp(limits, feasible->constraints[i]);
    feasible->model.dual.rooms[i] = (Range){limits.lowest - at, limits.highest - at};
  }
  project(feasible, (Projection){lbfgs->point, lbfgs->gradient, feasible->normals, factor, 0});
}

void feasible_reduce(Feasible *feasible) {
  const Lbfgs *lbfgs = &feasible->lbfgs;
  double *forbidden = feasible->trial.bound_multipliers;
  project_gradient(feasible, 1);
  vector_copy(feasible->model.dual.count, feasible->model.multipliers, feasible->multipliers);
  vector_copy(lbfgs->size, lbfgs->gradient, feasible->reduced);
  feasible_add_normals(feasible, feasible->multipliers, feasible->normals, feasible->reduced);
  feasible_forbidden(feasible, lbfgs->point, feasible->reduced, forbidden);
  vector_add(lbfgs->size, -1, forbidden, feasible->reduced);
}

void feasible_find_correction(Feasible *feasible, double softness) {
  const FeasibleTrial *trial = &feasible->trial;
  for (int i = 0; i < feasible->problem.constraint_count; i++)
    feasible->model.dual.rooms[i] = (Range){trial->aims[i].lowest - trial->constraints[i],
                                            trial->aims[i].highest - trial->constraints[i]};
  project(feasible, (Projection){feasible->lbfgs.trial, trial->bound_multipliers, trial->normals, 1,
                                 softness});
}

// The free entries step by the pairs, and the pinned ones as in the model's move.
static void follow_pairs(Feasible *feasible, const Lbfgs *part) {
  const FeasibleModel *model = &feasible->model;
  vector_copy(part->size, part->gradient, part->direction);
  feasible_add_normals(feasible, model->multipliers, feasible->normals, part->direction);
  lbfgs_descend(part, part->direction);
  for (size_t i = 0; i < part->size; i++)
    if (model->pinned[i]) part->direction[i] = model->move[i];
}

static void solve_with_pairs(Feasible *feasible, const Lbfgs *part) {
  FeasibleModel *model = &feasible->model;
  const int count = model->dual.count;
  for (int i = 0; i < count; i++) {
    vector_copy(part->size, feasible->normals + i * part->size, part->direction);
    lbfgs_descend(part, part->direction);
    for (int j = 0; j <= i; j++)
      model->dual.matrix[i * count + j] = model->dual.matrix[j * count + i] =
          -lbfgs_dot(part, feasible->normals + j * part->size, part->direction);
  }
  follow_pairs(feasible, part);
  solve_dual(feasible, feasible->normals, part->direction, 0);
  vector_copy(count, model->dual.solution, model->multipliers);
  follow_pairs(feasible, part);
}

// Pins the entries that are at a bound, and that `slope` would take past it. Tells if any are new.
static bool pin_blocked(Feasible *feasible, const double *slope) {
  FeasibleModel *model = &feasible->model;
  double *forbidden = feasible->trial.bound_multipliers;
  bool any = false;
  feasible_forbidden(feasible, feasible->lbfgs.point, slope, forbidden);
  for (size_t i = 0; i < feasible->lbfgs.size; i++) {
    if (forbidden[i] == 0 || model->pinned[i]) continue;
    model->pinned[i] = (signed char)(forbidden[i] > 0 ? -1 : 1);
    model->move[i] = 0;
    any = true;
  }
  return any;
}

void feasible_find_direction(Feasible *feasible) {
  FeasibleModel *model = &feasible->model;
  const Lbfgs part = free_part(feasible);
  double *uphill = part.trial;
  project_gradient(feasible, 1); // for the entries that the pairs' factor is to leave out
  if (part.progress->pairs > 0) project_gradient(feasible, lbfgs_pair_factor(&part));
  vector_copy(part.size, model->move, part.direction);
  for (int round = 0; round < MOST_PINNINGS && part.progress->pairs > 0; round++) {
    solve_with_pairs(feasible, &part);
    vector_copy(part.size, part.direction, uphill);
    vector_scale(part.size, -1, uphill);
    if (!pin_blocked(feasible, uphill)) break;
  }
  vector_copy(model->dual.count, model->multipliers, feasible->trial.multipliers);
}
