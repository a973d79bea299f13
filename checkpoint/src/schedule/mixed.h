// Mixed checkpointing, in which snapshots and tape entries share one memory. Dynamic programming
// finds where the snapshots go, and schedule.c follows its plan.
//
// A snapshot never gains from lying above a tape entry, where its own steps would have less room.
// So a pass over some steps stores snapshots first, and then tapes what is left, and the least cost
// G(n, j) of n steps above j snapshots is that of taping them, if they fit, or else
//
//   G(n, j) = min over 0 < i < n of  i + G(i, j) + G(n - i, j + 1).
#ifndef CKPT_MIXED_H
#define CKPT_MIXED_H

#include "failure.h"
#include "schedule/prices.h"

enum { MIXED_EXACT_STEPS = 5000 };

// A zeroed Mixed is empty. It serves one room, and keeps its table from span to span.
typedef struct {
  int16_t *advances; // the best i, at [j * (table_steps + 1) + n]
  int64_t table_steps;
  Prices prices;
  bool priced; // the present span is too long for a table
} Mixed;

// Plans a span of this many steps.
bool ckpt_mixed_prepare(Mixed *mixed, const Room *room, int64_t steps, Failure *failure);

// Returns how far to advance from a snapshot that has `level` others below it, or 0 if the steps
// are to be taped.
int64_t ckpt_mixed_advance(const Mixed *mixed, const Room *room, int64_t steps, int64_t level);

void ckpt_mixed_free(Mixed *mixed);

#endif
