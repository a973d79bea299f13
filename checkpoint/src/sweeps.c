// The two collective calls.
#include "actions.h"
#include "clock.h"
#include "events.h"
#include "setup.h"
#include "strategy.h"

static void begin_call(ckpt_handle *handle) {
  handle->failure = handle->refused_region;
  handle->failure_is_agreed = false;
}

static bool is_last(const ckpt_handle *handle, int64_t state) {
  if (handle->planned_steps != CKPT_UNKNOWN_STEPS) return state == handle->planned_steps;
  return handle->callbacks.finished(handle->callbacks.context, state);
}

// Collective. Votes once at each state.
static bool first_sweep(ckpt_handle *handle) {
  const Strategy *strategy = handle->strategy;
  for (int64_t state = 0;; state++) {
    handle->report.steps = state;
    Vote vote = {.finished = is_last(handle, state)};
    if (!vote.finished && strategy->prepare && !strategy->prepare(handle, state, &vote))
      return false;
    if (!ckpt_vote(handle, &vote)) return false;
    if (vote.finished) return true;
    if (!strategy->keep(handle, state, &vote) || !ckpt_take_step(handle, state)) return false;
  }
}

static void turn(ckpt_handle *handle) {
  ckpt_report *report = &handle->report;
  ckpt_event_first_sweep(handle, report->steps);
  // A single level is one stride.
  report->strides = &report->steps;
  report->stride_count = report->steps > 0;
  if (handle->strategy->turn) handle->strategy->turn(handle);
}

ckpt_status ckpt_forward(ckpt_handle *handle, int64_t steps) {
  if (!handle) return CKPT_ERROR_ARGUMENT;
  ckpt_end_run(handle);
  begin_call(handle);
  ckpt_memory_begin_run(&handle->memory, 0);
  handle->phase = PHASE_FORWARD;
  handle->report = (ckpt_report){0};
  handle->reported_state = 0;
  handle->start_time = handle->reported_time = ckpt_seconds();

  // The vote after the set-up keeps `finished`, which may communicate, from running on some ranks.
  if (ckpt_set_up_run(handle, steps) && ckpt_vote(handle, NULL) && first_sweep(handle))
    turn(handle);
  if (ckpt_vote(handle, NULL))
    handle->phase = PHASE_BETWEEN_SWEEPS;
  else
    ckpt_end_run(handle);
  return handle->failure.status;
}

ckpt_status ckpt_reverse(ckpt_handle *handle) {
  if (!handle) return CKPT_ERROR_ARGUMENT;
  begin_call(handle);
  if (handle->phase != PHASE_BETWEEN_SWEEPS)
    ckpt_fail(&handle->failure, CKPT_ERROR_ARGUMENT,
              "each ckpt_reverse needs a successful ckpt_forward before it");
  if (ckpt_vote(handle, NULL)) {
    handle->phase = PHASE_REVERSE;
    handle->strategy->reverse(handle);
  }
  // In this order, so that no rank returns from a good run while another still has files.
  ckpt_end_run(handle);
  ckpt_vote(handle, NULL);
  return handle->failure.status;
}
