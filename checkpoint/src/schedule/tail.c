#include "schedule/tail.h"

// A schedule's tables are for one room.
static bool start_in(Schedule *schedule, const Rules *rules, int64_t bytes, Span span,
                     Failure *failure) {
  ckpt_schedule_free(schedule);
  schedule->rules = *rules;
  schedule->rules.room.bytes = bytes;
  return ckpt_schedule_start(schedule, span, failure);
}

bool ckpt_tail_start(Schedule *schedule, const Budget *budget, Span span, bool *pays,
                     Failure *failure) {
  const Rules *rules = &budget->rules;
  const Span plain = {span.first, span.end, .first_sweep = false};
  span.first_sweep = true;
  *pays = budget->tail_bytes == rules->room.bytes;
  if (*pays) return start_in(schedule, rules, budget->tail_bytes, span, failure);
  if (budget->tail_bytes < rules->room.snapshot_bytes) return true;
  if (!start_in(schedule, rules, rules->room.bytes, plain, failure)) return false;
  const int64_t without = ckpt_schedule_dry_run(schedule, 0, 0).replayed_steps;
  if (!start_in(schedule, rules, budget->tail_bytes, span, failure)) return false;
  *pays = ckpt_schedule_dry_run(schedule, 0, 0).replayed_steps < without;
  return ckpt_schedule_start(schedule, span, failure);
}
