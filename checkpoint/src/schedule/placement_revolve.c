// Snapshots alone, at Griewank and Walther's binomial distances.
#include "array.h"
#include "schedule/binomial.h"
#include "schedule/placement.h"

// With a longest distance, as Walther and Narayanan do: no further than that, but far enough for
// the other snapshots to cover the rest.
static int64_t advance(const Schedule *schedule, int64_t steps, int64_t level) {
  const int64_t snapshots = ckpt_room_snapshots(&schedule->rules.room) - level;
  const int64_t best = ckpt_binomial_advance(steps, snapshots);
  const int64_t distance = schedule->rules.max_distance;
  if (distance == 0 || steps <= distance) return best;
  const int64_t least = snapshots - 1 > steps / distance ? 0 : steps - distance * (snapshots - 1);
  return ckpt_max(ckpt_min(best, distance), least);
}

const Placement ckpt_placement_revolve = {"revolve", false, NULL, advance};
