// What the files behind feasible.h share. It is private to them.
#ifndef NEKADJ_ADJOINT_OPTIMIZE_FEASIBLE_INTERNAL_H
#define NEKADJ_ADJOINT_OPTIMIZE_FEASIBLE_INTERNAL_H

#include <math.h>

#include "adjoint/optimize/feasible.h"
#include "adjoint/optimize/lbfgs_internal.h"

static inline double feasible_clamp(Range range, double x) {
  return fmin(fmax(x, range.lowest), range.highest);
}

// How far a number lies above its range, or below it if negative.
static inline double feasible_excess(Range range, double x) {
  return x - feasible_clamp(range, x);
}

static inline bool feasible_is_bounded(const Feasible *feasible, int block) {
  const Range bounds = feasible->problem.bounds[block];
  return isfinite(bounds.lowest) || isfinite(bounds.highest);
}

// feasible_point.c: measuring points, and moving between them.

// Sets the trial to `from` + step move, clipped into the bounds. `from` may be the trial.
void feasible_move(Feasible *feasible, const double *from, double step, const double *move);

// Measures the trial. Its value is infinite if it has none.
bool feasible_measure(Feasible *feasible, bool cheap_only, Error *error);

// Finds a gradient at the trial, which loses its value if there is none. -1 is the objective's.
bool feasible_differentiate(Feasible *feasible, int which, Error *error);

// Finds them all.
bool feasible_differentiate_all(Feasible *feasible, Error *error);

// Makes the trial the point. It needs the lengths.
void feasible_adopt(Feasible *feasible);

// Makes the point the trial, which aims at the limits.
void feasible_reset_trial(Feasible *feasible);

// Lets the next steps be longer than this one, which has gone as its slope promised.
void feasible_lengthen(Feasible *feasible, double step, const double *move);

// The share of its size by which a constraint is outside a range.
double feasible_miss(Range range, double constraint, double size);

// The constraint that misses its limits by most, of those beyond their tolerance, or -1. The loose
// tolerance is for constraints that will come no closer.
int feasible_worst(const Feasible *feasible, const double *constraints, const double *sizes,
                   bool loose);

// Adds the normals, times their multipliers.
void feasible_add_normals(const Feasible *feasible, const double *multipliers,
                          const double *normals, double *sum);

// Sets what the bounds forbid of a slope at a point, and zero elsewhere.
void feasible_forbidden(const Feasible *feasible, const double *point, const double *slope,
                        double *forbidden);

// feasible_step.c: the quadratic models. Each leaves its solution in `model`.

// Finds the multipliers and the reduced gradient of the point.
void feasible_reduce(Feasible *feasible);

// Finds lbfgs.direction, and the trial's multipliers.
void feasible_find_direction(Feasible *feasible);

// Finds the shortest move that brings the trial to its aims, to first order. Softness shortens it,
// as Levenberg and Marquardt's damping does, and settles conflicts by least squares.
void feasible_find_correction(Feasible *feasible, double softness);

// feasible_restore.c: bringing a trial back onto the constraints.

// Meets the cheap constraints without a full measure. The value is infinite if that fails.
bool feasible_settle(Feasible *feasible, Error *error);

// Looks for a feasible point near point + step direction. If the trial's value is at most `bound`
// after it, it has found one; otherwise that is an estimate, or infinite.
bool feasible_restore(Feasible *feasible, double step, double bound, Error *error);

// feasible_scales.c

// Measures the Lagrangian's curvature in each block that has a slope, and is not yet `scaled`.
bool feasible_measure_scales(Feasible *feasible, Error *error);

#endif
