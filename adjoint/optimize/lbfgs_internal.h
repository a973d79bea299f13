// The steps of L-BFGS that lbfgs.c shares with the search under constraints, feasible.h. They are
// private to this folder.
#ifndef NEKADJ_ADJOINT_OPTIMIZE_LBFGS_INTERNAL_H
#define NEKADJ_ADJOINT_OPTIMIZE_LBFGS_INTERNAL_H

#include "adjoint/optimize/lbfgs.h"

enum { LBFGS_MOST_TRIALS = 20 }; // of one line search

// As lbfgs_init, with more words at the state's end. Returns those, or NULL if there is no memory.
double *lbfgs_init_with(Lbfgs *lbfgs, Pool *pool, LbfgsProblem problem, size_t extra_words);

// These take whole points.
size_t lbfgs_block_size(const Lbfgs *lbfgs, int block);
double lbfgs_block_dot(const Lbfgs *lbfgs, int block, const double *a, const double *b);
double lbfgs_block_norm(const Lbfgs *lbfgs, int block, const double *a);
double lbfgs_dot(const Lbfgs *lbfgs, const double *a, const double *b);

// The product of two gradients, with each block weighted by its scale.
double lbfgs_scaled_dot(const Lbfgs *lbfgs, const double *a, const double *b);

// Multiplies each block by its scale, and by the factor.
void lbfgs_scale(const Lbfgs *lbfgs, double factor, double *a);

// Asks the problem for the lengths, if it guesses them.
void lbfgs_guess_lengths(Lbfgs *lbfgs);

// A block that shows no curvature is scaled to move by its length. One without a slope is left.
bool lbfgs_measure_scale(Lbfgs *lbfgs, int block, Error *error);

// A block without a scale yet is taken to matter, over its length, as much as the others do.
// Returns the gradient's scaled square; if that is zero, there is nothing to go by.
double lbfgs_fill_scales(Lbfgs *lbfgs);

// How far a block may go in a first step: half its length, or half its way so far.
double lbfgs_reach(const Lbfgs *lbfgs, int block);

// The whole step, unless a block would go beyond its reach.
double lbfgs_first_step(const Lbfgs *lbfgs, const double *direction);

// The highest value that Armijo's condition admits.
double lbfgs_armijo_bound(double start, double step, double slope);

// The share of the step at which a parabola through `value` is lowest.
double lbfgs_parabola_cut(double start, double step, double slope, double value);

// Cuts a step to that share, within reason.
double lbfgs_shorten(double step, double cut);

// What the newest pair says that the scales should be multiplied by.
double lbfgs_pair_factor(const Lbfgs *lbfgs);

// Turns a gradient into its quasi-Newton step, in place.
void lbfgs_descend(const Lbfgs *lbfgs, double *direction);

// Keeps a pair, unless its curvature is not positive. `gradient` is that before the move.
bool lbfgs_add_pair(Lbfgs *lbfgs, const double *move, const double *turn, const double *gradient);

// After a line search in vain: drops the pairs, which may mislead, or stalls if there are none.
void lbfgs_fall_back(Lbfgs *lbfgs);

#endif
