#include "sweep/actions.h"

#include "clock.h"
#include "resume/saving.h"
#include "run/application.h"
#include "run/events.h"
#include "run/replay_check.h"

bool ckpt_start_span(ckpt_handle *handle, Schedule *schedule, Span span, Cost *cost) {
  handle->vote_is_due = true;
  if (!ckpt_schedule_start(schedule, span, &handle->failure)) return false;
  const Cost dry_run = ckpt_schedule_dry_run(schedule, handle->sizes.snapshot, handle->sizes.tape);
  if (cost) *cost = dry_run;
  return ckpt_memory_reserve(&handle->memory, dry_run.bytes, &handle->failure) &&
         ckpt_schedule_start(schedule, span, &handle->failure);
}

static double offset_of(const ckpt_handle *handle, Place place) {
  return (double)place.snapshots * (double)handle->sizes.snapshot +
         (double)place.tapes * (double)handle->sizes.tape;
}

bool ckpt_reserve(ckpt_handle *handle, Place place) {
  return ckpt_memory_reserve(&handle->memory, offset_of(handle, place), &handle->failure);
}

// A tape entry holds what is read from before its step, and then what is read from after it.
static char *after_part(const ckpt_handle *handle, int64_t entry) {
  return handle->memory.data + entry + ckpt_regions_bytes(&handle->regions, SET_TAPE_BEFORE);
}

bool ckpt_take_step(ckpt_handle *handle, int64_t step) {
  const int64_t entry = handle->open_tape;
  handle->open_tape = NONE;
  return ckpt_call_step(handle, step) &&
         (entry == NONE || ckpt_pack(handle, SET_TAPE_AFTER, after_part(handle, entry)));
}

static bool replay(ckpt_handle *handle, int64_t from, int64_t to) {
  for (int64_t step = from; step < to; step++)
    if (!ckpt_saving_poll(handle) || !ckpt_take_step(handle, step) ||
        !ckpt_check_replay(handle, step + 1))
      return false;
  return true;
}

// The gradient must not depend on which steps went through the tape.
static bool reverse(ckpt_handle *handle, int64_t step) {
  if (!ckpt_saving_poll(handle) || !(handle->is_untaped || ckpt_round(handle)) ||
      !ckpt_call_reverse(handle, step))
    return false;
  handle->adjoint_state = step;
  handle->report.reversed_steps = handle->report.steps - step;
  return true;
}

static bool carry_out(ckpt_handle *handle, Action action) {
  const int64_t offset = (int64_t)offset_of(handle, action.place);
  char *place = handle->memory.data + offset;
  switch (action.kind) {
  case ACTION_ADVANCE:
    return replay(handle, action.from, action.to);
  case ACTION_STORE:
    return ckpt_pack(handle, SET_SNAPSHOT, place);
  case ACTION_RESTORE:
    return ckpt_unpack(handle, SET_SNAPSHOT, place);
  case ACTION_TAPE:
    handle->open_tape = offset;
    return ckpt_pack(handle, SET_TAPE_BEFORE, place);
  case ACTION_UNTAPE:
    return ckpt_unpack(handle, SET_TAPE_BEFORE, place) &&
           ckpt_unpack(handle, SET_TAPE_AFTER, after_part(handle, offset));
  case ACTION_REVERSE:
    return reverse(handle, action.to);
  case ACTION_DONE:
    break;
  }
  return true;
}

bool ckpt_perform(ckpt_handle *handle, Action action) {
  if (handle->phase == PHASE_FORWARD) ckpt_event_first_sweep(handle, action.from);
  const double start = ckpt_seconds();
  if (!carry_out(handle, action)) return false;
  handle->is_untaped = action.kind == ACTION_UNTAPE;
  ckpt_event_action(handle, action, start);
  return true;
}

bool ckpt_reverse_from_tape(ckpt_handle *handle, int64_t step, int64_t slot) {
  return ckpt_perform(handle, (Action){ACTION_UNTAPE, step, step, {0, slot}}) &&
         ckpt_perform(handle, (Action){ACTION_REVERSE, step + 1, step, {0, 0}});
}

// The first sweep takes the steps itself, so an advance only says where the next action is due. The
// state before an advance's end is checked, since a replay of those steps stops there.
bool ckpt_follow_first_sweep(ckpt_handle *handle, Schedule *schedule, int64_t state,
                             bool (*perform)(ckpt_handle *handle, Action action)) {
  if (state == handle->next_action - 1) return ckpt_take_check(handle, state);
  while (handle->next_action <= state) {
    const Action action = ckpt_schedule_next(schedule);
    if (action.kind == ACTION_ADVANCE)
      handle->next_action = action.to;
    else if (action.from == state && !perform(handle, action))
      return false;
  }
  return true;
}

bool ckpt_perform_schedule(ckpt_handle *handle, Schedule *schedule) {
  for (Action action; (action = ckpt_schedule_next(schedule)).kind != ACTION_DONE;)
    if (!ckpt_perform(handle, action)) return false;
  return true;
}

bool ckpt_finish_schedule(ckpt_handle *handle) {
  return ckpt_perform_schedule(handle, &handle->schedule);
}
