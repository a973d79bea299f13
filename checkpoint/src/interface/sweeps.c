// The collective calls that run, reverse and discard.
#include "clock.h"
#include "interface/lifetime.h"
#include "interface/setup.h"
#include "levels/strides.h"
#include "levels/tiers.h"
#include "resume/resume.h"
#include "resume/saving.h"
#include "run/application.h"
#include "run/events.h"
#include "strategy/strategy.h"
#include "sweep/actions.h"

static bool is_last(const ckpt_handle *handle, int64_t state) {
  if (handle->strides && handle->strides->has_final) return true;
  if (handle->demand.steps != CKPT_UNKNOWN_STEPS) return state >= handle->demand.steps;
  return handle->callbacks.finished(handle->callbacks.context, state);
}

// Collective. Votes at each state.
static bool first_sweep(ckpt_handle *handle) {
  const Strategy *strategy = handle->strategy;
  handle->reported_time = ckpt_seconds();
  for (int64_t state = handle->report.steps;; handle->report.steps = ++state) {
    Vote vote = {.finished = is_last(handle, state), .suspend = ckpt_wants_to_suspend(handle)};
    if (!vote.finished && strategy->prepare && !strategy->prepare(handle, state, &vote))
      return false;
    if (!ckpt_vote(handle, &vote)) return false;
    if (vote.finished) return true;
    if (vote.suspend) return ckpt_saving_suspend_forward(handle, state);
    if (strategy->keep && !strategy->keep(handle, state, &vote)) return false;
    if (!ckpt_take_step(handle, state)) return false;
  }
}

// Collective.
static bool turn(ckpt_handle *handle) {
  ckpt_report *report = &handle->report;
  ckpt_event_first_sweep(handle, report->steps);
  handle->adjoint_state = report->steps;
  // A single level is one stride.
  report->strides = &report->steps;
  report->stride_count = report->steps > 0;
  if (handle->strides && !(ckpt_saving_turn(handle) && ckpt_strides_report(handle))) return false;
  return !handle->demand.reversed || !handle->strategy->turn || handle->strategy->turn(handle);
}

// Collective.
static bool begin_run(ckpt_handle *handle, int64_t steps, bool resumes) {
  handle->phase = PHASE_FORWARD;
  handle->memory.used_bytes = 0;
  handle->report = (ckpt_report){.resumed_state = NONE, .resumed_adjoint_state = NONE};
  handle->reported_state = handle->next_action = 0;
  handle->open_tape = NONE;
  handle->is_untaped = false;
  handle->start_time = ckpt_seconds();
  if (!ckpt_set_up_run(handle, steps)) return false;
  if (handle->budget.resumable && !(resumes ? ckpt_load_run(handle) : ckpt_start_anew(handle)))
    return false;
  return !handle->strategy->begin || handle->strategy->begin(handle);
}

static ckpt_status run(ckpt_handle *handle, int64_t steps, bool resumes) {
  if (!handle) return CKPT_ERROR_ARGUMENT;
  ckpt_end_run(handle, resumes ? END_KEEPING : END_DROPPING);
  ckpt_begin_call(handle);
  if (begin_run(handle, steps, resumes) && ckpt_vote(handle, NULL) && first_sweep(handle))
    turn(handle);
  if (ckpt_vote(handle, NULL))
    handle->phase = handle->demand.reversed ? PHASE_BETWEEN_SWEEPS : PHASE_IDLE;
  else
    ckpt_end_run(handle, END_KEEPING);
  return handle->failure.status;
}

ckpt_status ckpt_forward(ckpt_handle *handle, int64_t steps) {
  return run(handle, steps, false);
}

ckpt_status ckpt_resume(ckpt_handle *handle, int64_t steps) {
  return run(handle, steps, true);
}

ckpt_status ckpt_reverse(ckpt_handle *handle) {
  if (!handle) return CKPT_ERROR_ARGUMENT;
  ckpt_begin_call(handle);
  if (handle->phase != PHASE_BETWEEN_SWEEPS)
    ckpt_fail(&handle->failure, CKPT_ERROR_ARGUMENT,
              "each ckpt_reverse needs a reverse callback, and a successful first sweep before it");
  if (ckpt_vote(handle, NULL)) {
    handle->phase = PHASE_REVERSE;
    if (ckpt_saving_begin_reverse(handle) && handle->strategy->reverse(handle))
      ckpt_saving_end_reverse(handle);
  }
  // Before the vote, so that no rank returns from a good run while another still has files.
  if (!handle->budget.resumable) ckpt_end_run(handle, END_DROPPING);
  if (!ckpt_vote(handle, NULL)) ckpt_end_run(handle, END_KEEPING);
  handle->phase = PHASE_IDLE;
  return handle->failure.status;
}

ckpt_status ckpt_discard(ckpt_handle *handle) {
  if (!handle) return CKPT_ERROR_ARGUMENT;
  const ckpt_callbacks callbacks = handle->callbacks;
  handle->callbacks.event = NULL; // the application has closed its output
  ckpt_end_run(handle, END_DROPPING);
  handle->callbacks = callbacks;
  ckpt_begin_call(handle);
  if (ckpt_introduce_ranks(handle, 0) && ckpt_tiers_clear(handle, NULL, 0))
    ckpt_tiers_close(handle);
  ckpt_vote(handle, NULL);
  return handle->failure.status;
}
