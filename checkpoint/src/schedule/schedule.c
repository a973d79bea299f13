#include "schedule/schedule.h"

#include <stdlib.h>

#include "array.h"
#include "schedule/placement.h"

enum { NO_STATE = -1 };

bool ckpt_schedule_start(Schedule *schedule, Span span, Failure *failure) {
  const Rules *rules = &schedule->rules;
  const int64_t steps = span.end - span.first;
  const int64_t depth = ckpt_min(ckpt_room_snapshots(&rules->room), steps);
  Stored *stack =
      ckpt_array_reserve(schedule->stack, &schedule->capacity, depth, sizeof *stack, failure);
  if (!stack) return false;
  for (int64_t i = 0; i < depth; i++) stack[i].slot = i;
  *schedule = (Schedule){.rules = *rules,
                         .plan = schedule->plan,
                         .span = span,
                         .end = span.end,
                         .working = span.first,
                         .stack = stack,
                         .capacity = schedule->capacity};
  return !rules->placement->prepare || rules->placement->prepare(schedule, steps, failure);
}

void ckpt_schedule_adopt(Schedule *schedule, Stored stored) {
  schedule->stack[schedule->adopted++] = stored;
  schedule->depth += stored.state < schedule->end - 1;
  schedule->working = NO_STATE;
  schedule->taped = 1;
}

void ckpt_schedule_free(Schedule *schedule) {
  free(schedule->stack);
  ckpt_mixed_free(&schedule->plan);
  *schedule = (Schedule){0};
}

static int64_t top_state(const Schedule *schedule) {
  return schedule->depth > 0 ? schedule->stack[schedule->depth - 1].state : NO_STATE;
}

static Action copy_snapshot(const Schedule *schedule, ActionKind kind) {
  const Stored top = schedule->stack[schedule->depth - 1];
  return (Action){kind, top.state, top.state, {top.slot, 0}};
}

static Action copy_tape(const Schedule *schedule, ActionKind kind, int64_t step) {
  return (Action){
      kind, step, step, {ckpt_max(schedule->depth, schedule->adopted), schedule->taped}};
}

static Action advance(Schedule *schedule, int64_t steps) {
  const int64_t from = schedule->working;
  schedule->working = from + steps < schedule->end ? from + steps : NO_STATE;
  return (Action){.kind = ACTION_ADVANCE, .from = from, .to = from + steps};
}

static Action reverse(Schedule *schedule) {
  const int64_t step = --schedule->end;
  schedule->working = NO_STATE;
  return (Action){.kind = ACTION_REVERSE, .from = step + 1, .to = step};
}

// Two actions that belong together.
static Action in_turn(Schedule *schedule, Action first, Action (*second)(Schedule *)) {
  schedule->queued = second(schedule);
  return first;
}

static Action take_taped_step(Schedule *schedule) {
  schedule->taped++;
  return advance(schedule, 1);
}

// The application needs the final state, so a first sweep tapes and takes its last step too.
static bool is_turning(const Schedule *schedule) {
  return schedule->span.first_sweep && schedule->end == schedule->span.end;
}

// How far to go from a snapshot of the working state; 0 if none is needed.
static int64_t choose_advance(const Schedule *schedule, int64_t level) {
  const int64_t steps = schedule->end - schedule->working;
  if (steps == 1 || schedule->taped > 0) return 0;
  return schedule->rules.placement->advance(schedule, steps, level);
}

// The last state needs no snapshot, unless the run would otherwise end too far from one.
static bool is_too_far(const Schedule *schedule) {
  const int64_t distance = schedule->rules.max_distance;
  return distance > 0 && schedule->depth > 0 && schedule->end - top_state(schedule) > distance;
}

static Action go_on(Schedule *schedule) {
  const int64_t state = schedule->working;
  const bool is_stored = top_state(schedule) == state;
  const int64_t steps = choose_advance(schedule, schedule->depth - is_stored);
  if (!is_stored && (steps > 0 || is_too_far(schedule))) {
    schedule->stack[schedule->depth++].state = state;
    return copy_snapshot(schedule, ACTION_STORE);
  }
  if (steps > 0) return advance(schedule, steps);
  schedule->depth -= is_stored;
  if (state < schedule->end - 1 || is_turning(schedule) || schedule->rules.stages)
    return in_turn(schedule, copy_tape(schedule, ACTION_TAPE, state), take_taped_step);
  if (schedule->rules.room.reruns) return in_turn(schedule, advance(schedule, 1), reverse);
  return reverse(schedule);
}

Action ckpt_schedule_next(Schedule *schedule) {
  const Action queued = schedule->queued;
  schedule->queued.kind = ACTION_DONE;
  if (queued.kind != ACTION_DONE || schedule->end == schedule->span.first) return queued;
  if (schedule->working != NO_STATE) return go_on(schedule);
  if (schedule->taped > 0) {
    schedule->taped--;
    return in_turn(schedule, copy_tape(schedule, ACTION_UNTAPE, schedule->end - 1), reverse);
  }
  schedule->working = top_state(schedule);
  return copy_snapshot(schedule, ACTION_RESTORE);
}

Cost ckpt_schedule_dry_run(Schedule *schedule, int64_t snapshot_bytes, int64_t tape_bytes) {
  Cost cost = {0};
  bool replaying = !schedule->span.first_sweep;
  for (Action action; (action = ckpt_schedule_next(schedule)).kind != ACTION_DONE;) {
    if (action.kind == ACTION_REVERSE) replaying = true;
    if (action.kind == ACTION_ADVANCE && replaying) cost.replayed_steps += action.to - action.from;
    if (action.kind == ACTION_ADVANCE || action.kind == ACTION_REVERSE) continue;
    const bool is_tape = action.kind == ACTION_TAPE || action.kind == ACTION_UNTAPE;
    const double bytes = (double)(action.place.snapshots + !is_tape) * (double)snapshot_bytes +
                         (double)(action.place.tapes + is_tape) * (double)tape_bytes;
    if (bytes > cost.bytes) cost.bytes = bytes;
  }
  return cost;
}

bool ckpt_schedule_count_replays(Schedule *schedule, int64_t steps, int64_t *replayed_steps,
                                 Failure *failure) {
  if (!ckpt_schedule_start(schedule, (Span){.end = steps}, failure)) return false;
  *replayed_steps = ckpt_schedule_dry_run(schedule, 0, 0).replayed_steps;
  return true;
}
