#include "schedule/subdivision.h"

#include "array.h"

bool ckpt_subdivide(Schedule *schedule, const Budget *budget, int64_t steps, int64_t snapshots,
                    Subdivision *subdivision, Failure *failure) {
  const int64_t spacing =
      ckpt_max(budget->shortest_stride, (steps - 1) / (ckpt_min(snapshots, steps) + 2) + 1);
  const int64_t inner = (steps - 1) / spacing;
  int64_t of_inner = 0, of_last = 0;
  subdivision->spacing = steps;
  if (!ckpt_schedule_count_replays(schedule, steps, &subdivision->replayed_steps, failure))
    return false;
  if (snapshots == 0 || inner < 2) return true;
  if (!ckpt_schedule_count_replays(schedule, spacing, &of_inner, failure) ||
      !ckpt_schedule_count_replays(schedule, steps - inner * spacing, &of_last, failure))
    return false;
  const int64_t total = inner * (spacing + of_inner) + of_last;
  if (total < subdivision->replayed_steps) *subdivision = (Subdivision){spacing, total};
  return true;
}
