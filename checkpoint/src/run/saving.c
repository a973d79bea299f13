#include "run/saving.h"

#include <inttypes.h>

#include "run/application.h"
#include "run/events.h"
#include "run/pushes.h"

static bool stop(ckpt_handle *handle, const Failure *loss, const char *sweep, int64_t state) {
  Failure outcome;
  if (loss->status == CKPT_OK)
    ckpt_fail(&outcome, CKPT_SUSPENDED, "suspended at state %" PRId64 " of the %s sweep", state,
              sweep);
  else
    ckpt_fail(&outcome, CKPT_ERROR_IO,
              "%.900s; state %" PRId64 " of the %s sweep is not saved, so a resume starts earlier",
              loss->message, state, sweep);
  return ckpt_fail_together(handle, &outcome);
}

bool ckpt_saving_suspend_forward(ckpt_handle *handle, int64_t state) {
  Strides *strides = handle->strides;
  ckpt_worker_hurry(strides->worker);
  ckpt_event_first_sweep(handle, state);
  Failure loss = {0};
  const bool is_saved = strides->count > 0 && ckpt_strides_latest(strides)->start == state;
  if (!is_saved && !ckpt_push_last(handle, state, &loss)) return false;
  return stop(handle, &loss, "forward", state);
}

bool ckpt_saving_turn(ckpt_handle *handle) {
  Strides *strides = handle->strides;
  Saves *saves = &strides->saves;
  const int64_t steps = handle->report.steps;
  // A first sweep that is run again under other arithmetic may end elsewhere.
  if (saves->state != NONE && saves->steps != steps) {
    ckpt_strides_remove(handle, (Key){RECORD_ADJOINT, saves->state});
    saves->state = NONE;
  }
  if (saves->state != NONE) {
    handle->adjoint_state = handle->report.resumed_adjoint_state = saves->state;
    handle->report.reversed_steps = steps - saves->state;
    ckpt_strides_release(handle, saves->state);
  }
  if (!handle->budget.resumable || strides->has_final || steps == 0) return true;
  Channel *channel = handle->demand.reversed ? &strides->adjoint : &strides->states;
  ckpt_channel_cancel(channel);
  return ckpt_strides_save(handle, channel, (Key){RECORD_FINAL, steps});
}

// After the channel's write has been judged. The older files go only now.
static void take_in(ckpt_handle *handle, const Failure *loss) {
  Strides *strides = handle->strides;
  Saves *saves = &strides->saves;
  const Key key = strides->adjoint.transfer.key;
  const bool lost = loss->status != CKPT_OK;
  if (lost && !saves->failing)
    ckpt_event_warning(handle, key.step, loss, "a resume would start from an earlier state");
  saves->failing = lost;
  if (lost) ckpt_strides_remove(handle, key);
  if (lost || key.kind != RECORD_ADJOINT) return;
  if (saves->state != NONE) ckpt_strides_remove(handle, (Key){RECORD_ADJOINT, saves->state});
  saves->state = key.step;
  ckpt_strides_release(handle, key.step);
}

static bool settle(ckpt_handle *handle, Failure *loss) {
  Channel *channel = &handle->strides->adjoint;
  *loss = (Failure){0};
  if (!channel->unjudged) return true;
  if (!ckpt_channel_settle(handle, channel, loss)) return false;
  take_in(handle, loss);
  return true;
}

static bool save_adjoint(ckpt_handle *handle) {
  Strides *strides = handle->strides;
  strides->saves.due = false;
  return strides->saves.state == handle->adjoint_state ||
         ckpt_strides_save(handle, &strides->adjoint, (Key){RECORD_ADJOINT, handle->adjoint_state});
}

bool ckpt_saving_begin_reverse(ckpt_handle *handle) {
  Strides *strides = handle->strides;
  if (!strides) return true;
  Saves *saves = &strides->saves;
  saves->noted_state = handle->adjoint_state;
  // A run that ended where it had been suspended has an empty stride there.
  saves->ahead = strides->count;
  if (saves->ahead > 0 && ckpt_strides_latest(strides)->start == handle->adjoint_state)
    saves->ahead--;
  if (saves->state == NONE) return true;
  Channel *channel = &strides->adjoint;
  Failure loss = {0};
  // The resume has read it, but a first sweep that was run again has used the buffer since.
  if (!strides->has_final &&
      !(settle(handle, &loss) &&
        ckpt_channel_fetch(handle, channel, (Key){RECORD_ADJOINT, saves->state}, &loss)))
    return false;
  if (loss.status != CKPT_OK) return ckpt_fail_together(handle, &loss);
  return ckpt_unpack_record(handle, RECORD_ADJOINT, channel->buffer) &&
         ckpt_call_resumed(handle, CKPT_REVERSE_SWEEP, saves->state);
}

// Returns whether the save is worth waiting for: one that the user placed is, but strides that
// follow the disk never wait for it.
static bool note_progress(ckpt_handle *handle) {
  const ckpt_options *options = &handle->options;
  Strides *strides = handle->strides;
  Saves *saves = &strides->saves;
  const int64_t state = handle->adjoint_state;
  if (state == saves->noted_state) return false;
  saves->noted_state = state;
  const bool ends_stride = saves->ahead > 0 && strides->items[saves->ahead - 1].start == state;
  const bool on_interval = options->adjoint_interval > 0 && state % options->adjoint_interval == 0;
  saves->ahead -= ends_stride;
  saves->due |= ends_stride || on_interval;
  return on_interval || (ends_stride && options->strategy == CKPT_TWOLEVEL && options->stride > 0);
}

static bool hurry_adjoint(ckpt_handle *handle) {
  Failure loss;
  ckpt_worker_hurry(handle->strides->worker);
  return settle(handle, &loss) && save_adjoint(handle);
}

bool ckpt_saving_poll(ckpt_handle *handle) {
  Strides *strides = handle->strides;
  if (!handle->budget.resumable) {
    if (strides) ckpt_strides_release(handle, handle->adjoint_state);
    return true;
  }
  Channel *channel = &strides->adjoint;
  if (note_progress(handle)) ckpt_channel_wait(handle, channel);
  Vote vote = {.suspend = ckpt_wants_to_suspend(handle)};
  ckpt_channel_watch(handle, channel, &vote);
  if (!ckpt_vote(handle, &vote)) return false;
  Failure loss;
  if (channel->unjudged && !vote.busy) {
    if (!ckpt_channel_judge(handle, channel, &vote, &loss)) return false;
    take_in(handle, &loss);
  }
  if (vote.suspend)
    return hurry_adjoint(handle) && settle(handle, &loss) &&
           stop(handle, &loss, "reverse", handle->adjoint_state);
  return !strides->saves.due || vote.busy || save_adjoint(handle);
}

bool ckpt_saving_end_reverse(ckpt_handle *handle) {
  return !handle->budget.resumable || handle->report.steps == 0 || hurry_adjoint(handle);
}
