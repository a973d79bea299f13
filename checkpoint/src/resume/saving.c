#include "resume/saving.h"

#include <inttypes.h>

#include "levels/pushes.h"
#include "resume/other_ranks.h"
#include "run/application.h"
#include "run/events.h"

static bool stop(ckpt_handle *handle, const Failure *loss, const char *sweep, int64_t state) {
  Failure outcome;
  if (!ckpt_archive_flush(handle)) return false;
  if (loss->status == CKPT_OK)
    ckpt_fail(&outcome, CKPT_SUSPENDED, "suspended at state %" PRId64 " of the %s sweep", state,
              sweep);
  else
    ckpt_fail(&outcome, CKPT_ERROR_IO,
              "%.900s; state %" PRId64 " of the %s sweep is not saved, so a resume starts earlier",
              loss->message, state, sweep);
  return ckpt_fail_together(handle, &outcome);
}

static bool push_again(ckpt_handle *handle, Failure *loss) {
  const int64_t state = ckpt_strides_latest(handle->strides)->start;
  ckpt_strides_release(handle, state);
  ckpt_removals_finish(handle);
  return ckpt_vote(handle, NULL) && ckpt_push_last(handle, state, loss);
}

// A write that fails may have lacked room, so it is tried again after removing the tape on disk.
bool ckpt_saving_suspend_forward(ckpt_handle *handle, int64_t state) {
  Strides *strides = handle->strides;
  ckpt_worker_hurry(strides->worker);
  ckpt_spool_hurry(handle);
  ckpt_event_first_sweep(handle, state);
  Failure loss = {0};
  const bool is_saved = strides->count > 0 && ckpt_strides_latest(strides)->start == state;
  if (!is_saved && !ckpt_push_last(handle, state, &loss)) return false;
  if (loss.status != CKPT_OK && strides->spool.count > 0 &&
      !(ckpt_spool_clear(handle) && push_again(handle, &loss)))
    return false;
  return stop(handle, &loss, "forward", state);
}

bool ckpt_saving_turn(ckpt_handle *handle) {
  Strides *strides = handle->strides;
  Saves *saves = &strides->saves;
  const int64_t steps = handle->report.steps;
  // A first sweep that is run again under other arithmetic may end elsewhere.
  if (saves->state != NONE && saves->steps != steps) {
    ckpt_strides_remove(handle, (Key){RECORD_ADJOINT, saves->state});
    ckpt_archive_forget_adjoint(handle);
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
static bool take_in(ckpt_handle *handle, const Failure *loss) {
  Strides *strides = handle->strides;
  Saves *saves = &strides->saves;
  const Key key = strides->adjoint.transfer.key;
  const bool lost = loss->status != CKPT_OK;
  if (lost && !saves->failing)
    ckpt_event_warning(handle, key.step, loss, "a resume would start from an earlier state");
  saves->failing = lost;
  if (lost) return ckpt_remove_failed_write(handle, TRANSFER_REMOVE, key);
  ckpt_archive_offer(handle, key);
  if (key.kind != RECORD_ADJOINT) return true;
  if (saves->state != NONE) ckpt_strides_remove(handle, (Key){RECORD_ADJOINT, saves->state});
  saves->state = key.step;
  saves->ranks = 0;
  ckpt_strides_release(handle, key.step);
  return true;
}

static bool settle(ckpt_handle *handle, Failure *loss) {
  Channel *channel = &handle->strides->adjoint;
  *loss = (Failure){0};
  return !channel->unjudged ||
         (ckpt_channel_settle(handle, channel, loss) && take_in(handle, loss));
}

static bool save_adjoint(ckpt_handle *handle) {
  Strides *strides = handle->strides;
  strides->saves.due = false;
  return strides->saves.state == handle->adjoint_state ||
         ckpt_strides_save(handle, &strides->adjoint, (Key){RECORD_ADJOINT, handle->adjoint_state});
}

static bool load_adjoint(ckpt_handle *handle, Failure *loss) {
  Strides *strides = handle->strides;
  Channel *channel = &strides->adjoint;
  const Saved saved = {{RECORD_ADJOINT, strides->saves.state}, strides->saves.ranks};
  if (saved.ranks > 0) return ckpt_other_ranks_deal(handle, saved, loss);
  // The resume has read it, but a first sweep that was run again has used the buffer since.
  if (!strides->has_final &&
      !(settle(handle, loss) && ckpt_channel_fetch(handle, channel, saved.key, loss)))
    return false;
  return loss->status != CKPT_OK || ckpt_unpack_record(handle, RECORD_ADJOINT, channel->buffer);
}

bool ckpt_saving_begin_reverse(ckpt_handle *handle) {
  Strides *strides = handle->strides;
  if (!strides) return true;
  Saves *saves = &strides->saves;
  saves->noted_state = handle->adjoint_state;
  if (saves->state == NONE) return true;
  Failure loss = {0};
  if (!load_adjoint(handle, &loss)) return false;
  if (loss.status != CKPT_OK) return ckpt_fail_together(handle, &loss);
  return ckpt_call_resumed(handle, CKPT_REVERSE_SWEEP, saves->state);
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
  const bool ends_stride = ckpt_strides_before(strides, state + 1)->start == state;
  const bool on_interval = options->adjoint_interval > 0 && state % options->adjoint_interval == 0;
  saves->due |= ends_stride || on_interval;
  return on_interval || (ends_stride && options->strategy == CKPT_TWOLEVEL && options->stride > 0);
}

static bool hurry_adjoint(ckpt_handle *handle) {
  Failure loss;
  ckpt_worker_hurry(handle->strides->worker);
  return settle(handle, &loss) && save_adjoint(handle);
}

// As in the first sweep, a write that fails is tried again without the tape on disk.
static bool suspend_reverse(ckpt_handle *handle) {
  Failure loss;
  if (!hurry_adjoint(handle) || !settle(handle, &loss)) return false;
  if (loss.status != CKPT_OK && handle->strides->spool.count > 0 &&
      !(ckpt_spool_clear(handle) && save_adjoint(handle) && settle(handle, &loss)))
    return false;
  return stop(handle, &loss, "reverse", handle->adjoint_state);
}

bool ckpt_saving_poll(ckpt_handle *handle) {
  Strides *strides = handle->strides;
  if (!handle->budget.resumable) {
    if (strides && ckpt_strides_latest(strides)->start >= handle->adjoint_state) {
      ckpt_strides_release(handle, handle->adjoint_state);
      ckpt_archive_release(handle, handle->adjoint_state);
    }
    return true;
  }
  Channel *channel = &strides->adjoint;
  if (note_progress(handle)) ckpt_channel_wait(handle, channel);
  Vote vote = {.suspend = ckpt_wants_to_suspend(handle)};
  ckpt_channel_watch(handle, channel, &vote.transfer);
  ckpt_archive_watch(handle, &vote);
  if (!ckpt_vote(handle, &vote)) return false;
  Failure loss;
  if (channel->unjudged && !vote.transfer.busy &&
      !(ckpt_channel_judge(handle, channel, vote.transfer, &loss) && take_in(handle, &loss)))
    return false;
  if (!ckpt_archive_tend(handle, &vote)) return false;
  if (vote.suspend) return suspend_reverse(handle);
  return !strides->saves.due || vote.transfer.busy || save_adjoint(handle);
}

bool ckpt_saving_end_reverse(ckpt_handle *handle) {
  return !handle->budget.resumable || handle->report.steps == 0 || hurry_adjoint(handle);
}
