// Minimization with bounds and constraints, along a feasible path: every iterate meets them all,
// and is lower than the last. It is L-BFGS on the Lagrangian, whose trial points are brought back
// onto the constraints. search.h calls it. It is collective if its callbacks are.
#ifndef NEKADJ_ADJOINT_OPTIMIZE_FEASIBLE_H
#define NEKADJ_ADJOINT_OPTIMIZE_FEASIBLE_H

#include "adjoint/optimize/dual.h"
#include "adjoint/optimize/lbfgs.h"
#include "base/range.h"

// Its arrays outlive the search.
typedef struct {
  LbfgsProblem blocks; // `evaluate` is unused, and so is `noise`, since the value never rises
  // [block]: every entry stays within. All ranks hold a block with a finite bound alike, and its
  // product is the Euclidean one.
  const Range *bounds;
  int constraint_count;
  const Range *limits; // [constraint]: equal ends make an equality
  const bool *cheap;   // [constraint]: it needs no flow run
  // Gives the value and every constraint; or with `cheap_only` the cheap ones, and a value of zero.
  // Where there is no value it gives infinity; to fail is to end the search. A constraint's size is
  // that of the terms that add up to it, and sets its tolerance.
  bool (*measure)(void *context, const double *point, bool cheap_only, double *value,
                  double *constraints, double *sizes, Error *error);
  // Gives the gradient of a constraint, or of the objective for -1, at the point that was last
  // measured: in full, unless the constraint is cheap. If it is not found, the point has no value.
  bool (*differentiate)(void *context, int which, const double *point, double *gradient,
                        bool *found, Error *error);
  // Optional. Gives any direction, not zero, in which a block may move.
  bool (*seed)(void *context, int block, double *part, Error *error);
} FeasibleProblem;

// What is known of lbfgs.trial.
typedef struct {
  double value;
  double *constraints, *sizes, *normals; // measured, or estimated between measures
  Range *aims;                           // [constraint]: where it is to be brought
  double *multipliers;                   // of the direction that led to it
  double
      *bound_multipliers; // the Lagrangian's slope where that holds an entry at its bound, or zero
  double *given, *given_sizes; // [constraint]: as `measure` gave them
  double *earlier, *settling;  // [constraint]: at the last full measure, and the last cheap one
} FeasibleTrial;

// The solution of a quadratic model.
typedef struct {
  double *move, *multipliers;
  signed char *pinned; // [entry]: the bound that the move ends at: -1, 1, or 0 for none
  double *weights;     // [constraint]: the scaled square of its normal
  double *between;     // [constraint]: multipliers on the way to the dual's solution
  Dual dual;
} FeasibleModel;

typedef struct {
  Lbfgs lbfgs; // its gradient is the objective's
  FeasibleProblem problem;

  // The rest of lbfgs.state, in order.
  double *constraints, *sizes; // [constraint]: at the point
  // [constraint]: the Lagrangian is the value plus these times the constraints. Each is the rate at
  // which the best value falls as its limit rises.
  double *multipliers;
  double *reduced; // the Lagrangian's gradient, less what the bounds forbid
  double *normals; // [constraint][size]: the constraints' gradients

  FeasibleTrial trial;
  FeasibleModel model;
  bool *scaled; // [block]: the start has measured its scale
} Feasible;

// The arrays of a point's size, scratch included.
static inline int feasible_points(int constraint_count) {
  return LBFGS_POINTS + 4 + 2 * constraint_count;
}

// The arrays live in the pool; check it after. Then set lbfgs.point, and lbfgs.lengths unless the
// problem guesses them; or load lbfgs.state.
void feasible_init(Feasible *feasible, Pool *pool, FeasibleProblem problem);

// Clips the point into the bounds, evaluates it, measures the scales, and moves to a point that
// meets the constraints, whose value is the first. If the point has no value, it leaves that
// infinite and the search stalled. If it cannot meet them, it stalls as close as it has come.
bool feasible_start(Feasible *feasible, Error *error);

// Moves to a feasible point with a lower value, or stalls.
bool feasible_iterate(Feasible *feasible, Error *error);

// The scaled norm of `reduced`, over what it was at the first feasible point.
double feasible_reduction(const Feasible *feasible);

// The constraint that the point misses by the largest share, or -1 if it meets them all or has no
// value.
int feasible_unmet(const Feasible *feasible);

#endif
