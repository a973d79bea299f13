// Snapshots and tape entries share the memory, as mixed.h plans it.
#include "schedule/placement.h"

static bool prepare(Schedule *schedule, int64_t steps, Failure *failure) {
  return ckpt_mixed_prepare(&schedule->plan, &schedule->rules.room, steps, failure);
}

static int64_t advance(const Schedule *schedule, int64_t steps, int64_t level) {
  return ckpt_mixed_advance(&schedule->plan, &schedule->rules.room, steps, level);
}

const Placement ckpt_placement_mixed = {"mixed", true, prepare, advance};
