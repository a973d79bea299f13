// Revolve. A snapshot takes one unit.
#include "schedule.h"

#include <stdlib.h>

#include "binomial.h"

enum { NO_STATE = -1, TURN_ACTIONS = 3 };

bool ckpt_schedule_start(Schedule *schedule, Span span, Failure *failure) {
  ckpt_schedule_free(schedule);
  const int64_t steps = span.end - span.first;
  if (steps == 0) return true;
  const int64_t depth = span.snapshots < steps ? span.snapshots : steps;
  int64_t *stored = calloc((size_t)depth, sizeof *stored);
  if (!stored) return ckpt_fail_memory(failure, (double)depth * sizeof *stored, "the schedule");
  *schedule = (Schedule){.span = span, .end = span.end, .stored = stored};
  if (span.first_sweep) {
    schedule->working = span.first;
    schedule->turn_actions = TURN_ACTIONS;
  } else {
    schedule->working = NO_STATE;
    stored[schedule->depth++] = span.first;
  }
  return true;
}

void ckpt_schedule_free(Schedule *schedule) {
  free(schedule->stored);
  *schedule = (Schedule){0};
}

static int64_t top_state(const Schedule *schedule) {
  return schedule->depth > 0 ? schedule->stored[schedule->depth - 1] : NO_STATE;
}

static int64_t top_unit(const Schedule *schedule) {
  return schedule->depth - 1 + (schedule->span.first_sweep ? 0 : UNIT_ORIGIN);
}

// The application needs the final state, so the last step is taped and taken before it is reversed.
static Action turn(Schedule *schedule) {
  const int64_t step = schedule->working, unit = top_unit(schedule) + 1;
  const Action actions[TURN_ACTIONS] = {{ACTION_TAPE, step, step, unit},
                                        {ACTION_ADVANCE, step, step + 1, 0},
                                        {ACTION_UNTAPE, step, step, unit}};
  return actions[TURN_ACTIONS - schedule->turn_actions--];
}

static Action reverse(Schedule *schedule) {
  const int64_t step = --schedule->end;
  if (top_state(schedule) == step) schedule->depth--;
  schedule->working = NO_STATE;
  return (Action){ACTION_REVERSE, step + 1, step, 0};
}

Action ckpt_schedule_next(Schedule *schedule) {
  if (schedule->end == schedule->span.first) return (Action){.kind = ACTION_DONE};
  const int64_t state = schedule->working, top = top_state(schedule);
  if (state == schedule->end - 1)
    return schedule->turn_actions > 0 ? turn(schedule) : reverse(schedule);
  if (state == NO_STATE) {
    schedule->working = top;
    return (Action){ACTION_RESTORE, top, top, top_unit(schedule)};
  }
  if (state != top) {
    schedule->stored[schedule->depth++] = state;
    return (Action){ACTION_STORE, state, state, top_unit(schedule)};
  }
  const int64_t snapshots = schedule->span.snapshots - schedule->depth + 1;
  schedule->working += ckpt_binomial_advance(schedule->end - state, snapshots);
  return (Action){ACTION_ADVANCE, state, schedule->working, 0};
}

bool ckpt_schedule_dry_run(Span span, Tally *tally, Failure *failure) {
  *tally = (Tally){.last_snapshot_unit = -1, .last_tape_unit = -1};
  Schedule schedule = {0};
  if (!ckpt_schedule_start(&schedule, span, failure)) return false;
  bool replaying = !span.first_sweep;
  for (Action action; (action = ckpt_schedule_next(&schedule)).kind != ACTION_DONE;) {
    if (action.kind == ACTION_REVERSE) replaying = true;
    if (action.kind == ACTION_ADVANCE && replaying)
      tally->replayed_steps += action.to - action.from;
    if (action.kind == ACTION_STORE && action.unit > tally->last_snapshot_unit)
      tally->last_snapshot_unit = action.unit;
    if (action.kind == ACTION_TAPE && action.unit > tally->last_tape_unit)
      tally->last_tape_unit = action.unit;
  }
  ckpt_schedule_free(&schedule);
  return true;
}
