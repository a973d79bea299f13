// What tells one schedule from another: where it puts its next snapshot. The iterator of schedule.h
// does all the rest. To add a schedule, write a Placement in one file, and list it in placement.c.
#ifndef CKPT_PLACEMENT_H
#define CKPT_PLACEMENT_H

#include "schedule/schedule.h"

struct Placement {
  const char *name;
  bool tapes; // it tapes runs of steps, and not only the one that it reverses
  // Optional. Plans a span of this many steps.
  bool (*prepare)(Schedule *schedule, int64_t steps, Failure *failure);
  // Returns how far to advance, with `steps` left to reverse, from a snapshot that has `level`
  // others below it; or 0 if the steps are to be taped.
  int64_t (*advance)(const Schedule *schedule, int64_t steps, int64_t level);
};

// Returns the placement of a schedule, or NULL if there is no such schedule.
const Placement *ckpt_placement(ckpt_schedule schedule);

#endif
