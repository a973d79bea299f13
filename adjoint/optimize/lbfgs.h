// Minimization by limited-memory BFGS (L-BFGS) with a line search. search.h calls it. It knows its
// problem only by callbacks, and is collective if they are.
//
// A point is made of blocks, which may have any units: the search measures the curvature of each,
// and scales it by that.
#ifndef NEKADJ_ADJOINT_OPTIMIZE_LBFGS_H
#define NEKADJ_ADJOINT_OPTIMIZE_LBFGS_H

#include <stdint.h>

#include "base/pool.h"

enum {
  LBFGS_PAIRS = 12,
  LBFGS_STATE_POINTS = 2 + 2 * LBFGS_PAIRS,
  LBFGS_POINTS = LBFGS_STATE_POINTS + 4, // the arrays of a point's size, scratch included
};

typedef struct {
  int block_count;
  const size_t *starts;                                                      // [block + 1]
  double (*dot)(void *context, int block, const double *a, const double *b); // of two blocks
  // Gives the value, and if that is at most `bound`, the gradient. Where there is no value it gives
  // infinity; to fail is to end the search.
  bool (*evaluate)(void *context, const double *point, double bound, double *value,
                   double *gradient, Error *error);
  void *context;
  // Optional. A guess at a large step for a block, asked for right after the first evaluation.
  // `reach` is the step over which its slope would change the value by as much as that is.
  double (*guess_length)(void *context, int block, double reach);
  // The share of the value by which it may stray from the function that has these gradients. Where
  // the values cannot tell a better point from a worse one, the slopes then decide.
  double noise;
} LbfgsProblem;

// Stored files hold this, as eight words.
typedef struct {
  int64_t iteration, evaluations;
  int64_t pairs;   // made since they were last dropped; the newest LBFGS_PAIRS are kept
  int64_t stalled; // the last iteration found nothing better, and did not count
  double value, first_value;
  double step;       // the multiple of its direction that the last iteration took
  double first_norm; // of the scaled gradient
} LbfgsProgress;

typedef struct {
  LbfgsProblem problem;
  size_t size;

  // All that one iteration hands to the next. The pointers below it are its parts, in order.
  void *state;
  size_t state_words;
  LbfgsProgress *progress;
  double *lengths, *scales; // [block]: a large step, and the inverse of the curvature
  double *point, *gradient;
  double *moves, *turns; // [pair][size]: differences of points, and of gradients

  double *direction, *trial, *trial_gradient, *found_gradient;
} Lbfgs;

// The arrays live in the pool; check it after. Then set `point`, and `lengths` unless the problem
// guesses them; or load `state`.
void lbfgs_init(Lbfgs *lbfgs, Pool *pool, LbfgsProblem problem);

// Evaluates the point, and measures the scales, which takes a gradient or more for each block. If
// the point has no value, it leaves that infinite and the search stalled.
bool lbfgs_start(Lbfgs *lbfgs, Error *error);

// Moves to a point with a lower value, or stalls. With noise the value may rise by that much, but
// not above the first.
bool lbfgs_iterate(Lbfgs *lbfgs, Error *error);

// The norm of the scaled gradient, over what it was at the start.
double lbfgs_reduction(const Lbfgs *lbfgs);

#endif
