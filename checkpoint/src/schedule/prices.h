// Mixed schedules by Lagrangian relaxation, for the spans that are too long for the table of
// mixed.h.
//
// Pay a price b for each step that a schedule covers, and charge 1 for each step that it takes. The
// most profitable schedule is optimal for its own length, and its profit above j snapshots is
//
//   V(j, b) = max( one step, one full pass, V(j, b - 1) + V(j + 1, b) ),
//
// which takes no search. Bisection finds two close prices whose schedules are shorter and longer
// than the run. The run follows one or the other in every branch but one, so it misses the optimum
// by a few steps at most.
#ifndef CKPT_PRICES_H
#define CKPT_PRICES_H

#include "failure.h"
#include "schedule/room.h"

// A zeroed Prices is empty.
typedef struct {
  int64_t steps, levels, rows; // the price rises by 1 from row to row
  double *shorter, *longer;    // the two schedules' lengths, at [row * levels + j]
} Prices;

// Finds the two prices for a span of `steps`. `top` >= 1 is the most snapshots to use.
bool ckpt_prices_settle(Prices *prices, const Room *room, int64_t steps, int64_t top,
                        Failure *failure);

// Answers as ckpt_mixed_advance does, for steps that do not fit one pass.
int64_t ckpt_prices_advance(const Prices *prices, const Room *room, int64_t steps, int64_t level);

void ckpt_prices_free(Prices *prices);

#endif
