#include "run/pushes.h"

#include <inttypes.h>

#include "run/events.h"

// A run that is never reversed keeps a second snapshot only in case the latest is damaged.
enum { FORWARD_ONLY_KEPT = 2 };

static void prune(ckpt_handle *handle) {
  Strides *strides = handle->strides;
  if (handle->demand.reversed) return;
  for (int64_t i = strides->count - 1 - FORWARD_ONLY_KEPT; i >= 0 && strides->items[i].bytes > 0;
       i--)
    ckpt_strides_remove_files(handle, &strides->items[i]);
}

bool ckpt_pushes_judge(ckpt_handle *handle, const Vote *vote) {
  Strides *strides = handle->strides;
  if (!strides->states.unjudged || vote->busy) return true;
  Failure loss;
  if (!ckpt_channel_judge(handle, &strides->states, vote, &loss)) return false;
  Stride *stride = ckpt_strides_latest(strides);
  stride->whole = loss.status == CKPT_OK;
  if (!stride->whole && !strides->failing)
    ckpt_event_warning(handle, stride->start, &loss, "the stride grows until a write succeeds");
  strides->failing = !stride->whole;
  if (!stride->whole) return true;
  ckpt_strides_count_files(strides, stride, strides->states.transfer.written.bytes);
  prune(handle);
  return true;
}

typedef struct {
  int64_t step, ranks;
} Sharers;

static bool count_sharer(void *context, const Directory *directory, FileName name) {
  (void)directory;
  Sharers *sharers = context;
  sharers->ranks += name.key.kind == RECORD_STATE && name.key.step == sharers->step;
  return true;
}

// A disk may serve all ranks, or only those of one node. Their files tell.
static double share_on_this_disk(const Strides *strides) {
  const Disk *disk = &strides->disk;
  Sharers sharers = {ckpt_strides_latest(strides)->start, 0};
  ckpt_files_visit(&disk->tiers[disk->last_tier], disk->tag, count_sharer, &sharers, &(Failure){0});
  return (double)sharers.ranks / disk->ranks;
}

// Whether there is room for another snapshot, and then for the final state and two adjoint states.
static bool has_room(const ckpt_handle *handle, Failure *cause) {
  const Strides *strides = handle->strides;
  const Disk *disk = &strides->disk;
  const double file = (double)ckpt_disk_plain_bytes(disk, RECORD_STATE);
  double needed = file * (1 + handle->budget.resumable + (disk->last_tier == TIER_ARCHIVE));
  if (handle->budget.resumable && handle->demand.reversed)
    needed += 2 * (double)ckpt_disk_plain_bytes(disk, RECORD_ADJOINT);

  const double to_all_ranks = strides->total_file_bytes / file;
  const int64_t limit = handle->options.disk_limit;
  if (limit > 0 && ((double)strides->kept_bytes + needed) * to_all_ranks > (double)limit)
    return ckpt_fail(cause, CKPT_ERROR_IO,
                     "another snapshot would exceed the disk limit of %" PRId64 " bytes", limit);

  const Directory *directory = &disk->tiers[disk->last_tier];
  const double free_bytes = ckpt_directory_free_bytes(directory);
  needed = needed * to_all_ranks + (double)handle->options.disk_reserve;
  if (free_bytes >= needed || free_bytes >= needed * share_on_this_disk(strides)) return true;
  return ckpt_fail(cause, CKPT_ERROR_IO,
                   "the disk of '%.800s' is nearly full, with %.0f bytes free", directory->path,
                   free_bytes);
}

bool ckpt_pushes_settle(ckpt_handle *handle) {
  Strides *strides = handle->strides;
  if (strides->count == 0) return true;
  Vote vote = {0};
  if (strides->states.unjudged) {
    ckpt_channel_wait(handle, &strides->states);
    ckpt_channel_watch(handle, &strides->states, &vote);
    if (!ckpt_vote(handle, &vote) || !ckpt_pushes_judge(handle, &vote)) return false;
  }
  if (strides->full) return true;
  Failure cause = {0};
  vote = (Vote){.full = has_room(handle, &cause) ? 0 : ckpt_claim(handle)};
  if (!ckpt_vote(handle, &vote)) return false;
  strides->full = vote.full != 0;
  return !strides->full || ckpt_warn_together(handle, vote.full, cause, handle->report.steps,
                                              "no more are written, and the last stride grows");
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
  strides->buffered = strides->count;
  return ckpt_strides_append(handle, (Stride){.start = state}) &&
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
  prune(handle);
  return true;
}
