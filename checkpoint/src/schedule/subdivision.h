// Whether a long stride of a three-level run is worth running once more, to lay snapshots on the
// disk tier between those of the archive. A run and its prediction share this rule.
#ifndef CKPT_SUBDIVISION_H
#define CKPT_SUBDIVISION_H

#include "schedule/budget.h"

typedef struct {
  int64_t spacing;        // of the snapshots; the whole stride if none pays
  int64_t replayed_steps; // in all, that run included
} Subdivision;

// Plans for so many steps, with room for so many snapshots. The last part needs none. It uses
// the schedule as scratch.
bool ckpt_subdivide(Schedule *schedule, const Budget *budget, int64_t steps, int64_t snapshots,
                    Subdivision *subdivision, Failure *failure);

#endif
