#include "actions.h"

#include <inttypes.h>

#include "clock.h"
#include "events.h"

static bool reserve(ckpt_handle *handle, int64_t unit, size_t bytes) {
  return unit < 0 || ckpt_memory_reserve(&handle->memory, unit, bytes, &handle->failure);
}

bool ckpt_reserve_span(ckpt_handle *handle, Span span, int64_t *replayed_steps) {
  Tally tally;
  if (!ckpt_schedule_dry_run(span, &tally, &handle->failure)) return false;
  if (replayed_steps) *replayed_steps = tally.replayed_steps;
  return reserve(handle, tally.last_tape_unit, handle->tape_bytes) &&
         reserve(handle, tally.last_snapshot_unit, handle->snapshot_bytes);
}

static bool check_callback(ckpt_handle *handle, int result, const char *what, int64_t step) {
  if (result == 0) return true;
  return ckpt_fail(&handle->failure, CKPT_ERROR_CALLBACK,
                   "%s %" PRId64 " failed on rank %d (its callback returned %d)", what, step,
                   handle->options.rank, result);
}

bool ckpt_take_step(ckpt_handle *handle, int64_t step) {
  const bool replay = handle->phase == PHASE_REVERSE;
  handle->report.replayed_steps += replay;
  const int result = handle->callbacks.step(handle->callbacks.context, step, replay);
  return check_callback(handle, result, replay ? "the replay of step" : "step", step);
}

static bool reverse_step(ckpt_handle *handle, int64_t step) {
  const int result = handle->callbacks.reverse(handle->callbacks.context, step);
  return check_callback(handle, result, "the adjoint of step", step);
}

static char *place(const ckpt_handle *handle, int64_t unit) {
  return unit == UNIT_ORIGIN ? handle->origin : ckpt_memory_at(&handle->memory, unit);
}

static bool carry_out(ckpt_handle *handle, Action action) {
  switch (action.kind) {
  case ACTION_ADVANCE:
    for (int64_t step = action.from; step < action.to; step++)
      if (!ckpt_take_step(handle, step)) return false;
    break;
  case ACTION_STORE:
    ckpt_regions_pack(&handle->regions, SET_SNAPSHOT, place(handle, action.unit));
    break;
  case ACTION_RESTORE:
    ckpt_regions_unpack(&handle->regions, SET_SNAPSHOT, place(handle, action.unit));
    break;
  case ACTION_TAPE:
    ckpt_regions_pack(&handle->regions, SET_TAPE, place(handle, action.unit));
    break;
  case ACTION_UNTAPE:
    ckpt_regions_unpack(&handle->regions, SET_TAPE, place(handle, action.unit));
    break;
  case ACTION_REVERSE:
    return reverse_step(handle, action.to);
  case ACTION_DONE:
    break;
  }
  return true;
}

bool ckpt_perform(ckpt_handle *handle, Action action) {
  if (handle->phase == PHASE_FORWARD) ckpt_event_first_sweep(handle, action.from);
  const double start = ckpt_seconds();
  if (!carry_out(handle, action)) return false;
  ckpt_event_action(handle, action, start);
  return true;
}

bool ckpt_finish_schedule(ckpt_handle *handle) {
  for (Action action; (action = ckpt_schedule_next(&handle->schedule)).kind != ACTION_DONE;)
    if (!ckpt_perform(handle, action)) return false;
  return true;
}
