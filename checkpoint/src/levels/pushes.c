#include "levels/pushes.h"

#include "levels/disk_space.h"
#include "run/events.h"

// A run that is never reversed needs only its latest snapshots.
static void prune(ckpt_handle *handle) {
  Strides *strides = handle->strides;
  if (handle->demand.reversed) return;
  for (int64_t i = strides->count - 1 - FORWARD_ONLY_KEPT; i >= 0 && strides->items[i].bytes > 0;
       i--)
    ckpt_strides_remove_files(handle, &strides->items[i]);
}

// Books the latest write, once it has been judged, and returns whether it succeeded.
static bool take_in(ckpt_handle *handle, const Failure *loss) {
  Strides *strides = handle->strides;
  Stride *stride = ckpt_strides_latest(strides);
  stride->whole = loss->status == CKPT_OK;
  if (!stride->whole) return false;
  ckpt_strides_count_files(strides, stride, strides->states.transfer.written.bytes);
  ckpt_archive_offer(handle, (Key){RECORD_STATE, stride->start});
  prune(handle);
  return true;
}

// A run of failed writes gets one warning.
static void take_in_or_warn(ckpt_handle *handle, const Failure *loss) {
  Strides *strides = handle->strides;
  const bool whole = take_in(handle, loss);
  if (!whole && !strides->failing)
    ckpt_event_warning(handle, ckpt_strides_latest(strides)->start, loss,
                       "the stride grows until a write succeeds");
  strides->failing = !whole;
}

void ckpt_pushes_watch(ckpt_handle *handle, Vote *vote) {
  ckpt_channel_watch(handle, &handle->strides->states, &vote->transfer);
  ckpt_archive_watch(handle, vote);
}

bool ckpt_pushes_judge(ckpt_handle *handle, const Vote *vote) {
  Channel *channel = &handle->strides->states;
  if (channel->unjudged && !vote->transfer.busy) {
    Failure loss;
    if (!ckpt_channel_judge(handle, channel, vote->transfer, &loss)) return false;
    take_in_or_warn(handle, &loss);
  }
  return ckpt_archive_tend(handle, vote);
}

bool ckpt_pushes_settle(ckpt_handle *handle) {
  Strides *strides = handle->strides;
  if (strides->count == 0) return true;
  if (strides->states.unjudged) {
    Failure loss;
    if (!ckpt_channel_settle(handle, &strides->states, &loss)) return false;
    take_in_or_warn(handle, &loss);
  }
  if (ckpt_pushes_have_ended(handle)) return true;
  Failure cause;
  if (!ckpt_space_make(handle, &cause)) return false;
  strides->full = cause.status != CKPT_OK;
  if (strides->full && !strides->was_full)
    ckpt_event_warning(handle, handle->report.steps, &cause,
                       handle->budget.has_three_levels
                           ? "the strides grow, at the archive's pace"
                           : "no more are written, and the last stride grows");
  strides->was_full |= strides->full;
  return true;
}

// If its write failed, the latest stride joins the one before.
static void drop_if_lost(ckpt_handle *handle) {
  const Strides *strides = handle->strides;
  if (strides->count > 1 && !ckpt_strides_latest(strides)->whole)
    ckpt_strides_release(handle, ckpt_strides_latest(strides)->start);
}

bool ckpt_push(ckpt_handle *handle, int64_t state) {
  Strides *strides = handle->strides;
  drop_if_lost(handle);
  strides->buffered = state;
  return ckpt_strides_insert(handle, (Stride){.start = state}) &&
         ckpt_strides_save(handle, &strides->states, (Key){RECORD_STATE, state});
}

// On a full disk it borrows the final state's room, and gives back that of the snapshot before.
bool ckpt_push_last(ckpt_handle *handle, int64_t state, Failure *loss) {
  Strides *strides = handle->strides;
  if (!ckpt_pushes_settle(handle)) return false;
  drop_if_lost(handle);
  const bool replaces = strides->full && strides->count > 1;
  Stride replaced = replaces ? strides->items[--strides->count] : (Stride){0};
  if (!ckpt_push(handle, state) || !ckpt_channel_settle(handle, &strides->states, loss))
    return false;
  if (loss->status != CKPT_OK) return true;
  if (replaces) ckpt_strides_remove_files(handle, &replaced);
  take_in(handle, loss);
  return true;
}
