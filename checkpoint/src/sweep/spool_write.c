#include "sweep/spool_write.h"

#include <math.h>

#include "array.h"
#include "clock.h"
#include "levels/disk_space.h"
#include "levels/strides.h"
#include "run/replay_check.h"
#include "schedule/spooling.h"
#include "sweep/actions.h"

enum { STEPS_AVERAGED = 16, QUIET_STEPS_AN_ENTRY = 8 };

// A vote carries integers, so times go in as thousandths of a step, and no longer than
// NEVER_WRITTEN steps.
static const double PARTS_OF_A_STEP = 1000, NEVER_WRITTEN = 1e12;

// A first sweep that only makes a lost final state again tapes nothing.
static bool is_recording(const ckpt_handle *handle) {
  return ckpt_spools(handle) && handle->strides->saves.state == NONE;
}

bool ckpt_spool_begin_forward(ckpt_handle *handle) {
  Spool *spool = &handle->strides->spool;
  const int64_t steps = handle->demand.steps, slots = handle->budget.tape_slots;
  spool->kept_from = steps == CKPT_UNKNOWN_STEPS ? INT64_MAX : steps - slots;
  spool->next_write = spool->unwritten = handle->report.steps;
  return ckpt_reserve(handle, (Place){0, slots});
}

// Submits what the queue takes, and brings `unwritten` up to date.
static void feed(ckpt_handle *handle, int64_t state) {
  Spool *spool = &handle->strides->spool;
  while (true) {
    const bool has_room = ckpt_spool_tend(handle);
    const int64_t index = ckpt_spool_search(spool, spool->next_write);
    spool->next_write =
        index == spool->count ? state : ckpt_max(spool->next_write, spool->segments[index].first);
    if (!has_room || spool->next_write >= state) break;
    ckpt_spool_submit(handle, TRANSFER_WRITE, spool->next_write++);
  }
  spool->unwritten = ckpt_min(spool->next_write, state);
  for (int64_t i = spool->retired; i < spool->submitted; i++) {
    const Transfer *transfer = ckpt_spool_queued(spool, i);
    if (transfer->kind == TRANSFER_WRITE && !transfer->cancelled)
      spool->unwritten = ckpt_min(spool->unwritten, transfer->step);
  }
}

// Tells whether this step's slot still holds an entry that has to be written.
static bool is_blocked(const ckpt_handle *handle, int64_t state) {
  const Spool *spool = &handle->strides->spool;
  const int64_t slots = handle->budget.tape_slots;
  for (int64_t i = spool->retired; i < spool->submitted; i++) {
    const Transfer *transfer = ckpt_spool_queued(spool, i);
    if (transfer->kind == TRANSFER_WRITE && (state - transfer->step) % slots == 0) return true;
  }
  for (int64_t step = state - slots; step >= spool->next_write; step -= slots)
    if (ckpt_spool_lists(spool, step)) return true;
  return false;
}

// Returns the time to write an entry, in steps. A write that has not ended for a while raises it,
// so a stall shows before the average has seen it.
static double estimate_entry_time(const ckpt_handle *handle) {
  const Strides *strides = handle->strides;
  const Spool *spool = &strides->spool;
  const double cap = strides->disk.last_tier == TIER_DISK ? strides->disk.bytes_per_second : 0;
  const double seconds =
      fmax(spool->entry_seconds.value, cap > 0 ? (double)handle->sizes.tape / cap : 0);
  if (seconds == 0) return (double)spool->quiet_steps / QUIET_STEPS_AN_ENTRY;
  return fmin(NEVER_WRITTEN, fmax(seconds / spool->step_seconds.value,
                                  (double)spool->quiet_steps / QUIET_STEPS_AN_ENTRY));
}

// Returns how long a snapshot holds the tape up, in steps. One that is under way counts in full.
static double snapshot_time(const ckpt_handle *handle, double entry_time) {
  const Sizes sizes = handle->demand.largest;
  return handle->strides->disk.moves_files ? 0
                                           : entry_time * (double)sizes.state / (double)sizes.tape;
}

void ckpt_spool_watch(ckpt_handle *handle, int64_t state, Vote *vote) {
  if (!is_recording(handle)) return;
  Spool *spool = &handle->strides->spool;
  const double now = ckpt_seconds();
  if (spool->step_start > 0)
    ckpt_average_add(&spool->step_seconds, now - spool->step_start, STEPS_AVERAGED);
  const bool yields = vote->transfer.busy && !handle->strides->disk.moves_files;
  spool->quiet_steps = spool->retired < spool->submitted && !yields ? spool->quiet_steps + 1 : 0;
  feed(handle, state);
  const double entry_time = estimate_entry_time(handle);
  const double backlog = (double)ckpt_spool_count(spool, spool->unwritten) * entry_time;
  const bool has_lost = spool->loss.status != CKPT_OK;
  vote->tape = (TapeStatus){
      .entry_time = (int64_t)(entry_time * PARTS_OF_A_STEP),
      .backlog = (int64_t)(fmin(backlog, NEVER_WRITTEN) * PARTS_OF_A_STEP),
      .blocked = is_blocked(handle, state),
      .lost = ckpt_claim(handle, &spool->loss),
      .lost_step = has_lost ? spool->lost_step + 1 : 0,
  };
}

// Entries with a gap after them spare no replay, so their whole segment goes. After a failed write
// the disk is left alone until the next stride.
static bool take_loss(ckpt_handle *handle, TapeStatus status) {
  Spool *spool = &handle->strides->spool;
  const int64_t step = status.lost_step - 1;
  if (!status.lost) return true;
  if (!ckpt_spool_warn(handle, status.lost, &spool->loss, step)) return false;
  spool->loss = (Failure){0};
  spool->allowance = 0;
  return !ckpt_spool_lists(spool, step) ||
         ckpt_spool_discard(handle, ckpt_spool_search(spool, step));
}

static bool warn_of_lateness(ckpt_handle *handle, int64_t state) {
  Failure cause;
  ckpt_fail(&cause, CKPT_ERROR_IO, "the disk has fallen behind the tape");
  return ckpt_spool_warn(handle, 0, &cause, state);
}

// An estimate so slow that nothing is written would never be measured again. So it is halved after
// each stride that ended without entries.
static bool begin_stride(ckpt_handle *handle, int64_t state) {
  Spool *spool = &handle->strides->spool;
  if (!ckpt_spool_lists(spool, state - 1)) spool->entry_seconds.value /= 2;
  spool->is_open = false;
  spool->allowance = 0;
  return handle->strides->full || ckpt_space_for_tape(handle, state, &spool->allowance);
}

// Where the stride's entries will end, as far as is known.
static int64_t horizon(const ckpt_handle *handle, int64_t state) {
  const Strides *strides = handle->strides;
  const int64_t end = ckpt_max(strides->pushed + handle->budget.shortest_stride, state + 1);
  return ckpt_min(end, strides->spool.kept_from);
}

// Keeps the open segment, or drops it if the disk has fallen behind or has no more room.
static bool keep_or_drop_segment(ckpt_handle *handle, int64_t state, Spooling spooling,
                                 bool is_blocked) {
  Spool *spool = &handle->strides->spool;
  if (!is_blocked && spool->allowance > 0 &&
      !ckpt_spooling_gives_up(spooling, horizon(handle, state) - state))
    return true;
  // The estimate may be due to a stall. With a count of 0, the next write's time replaces it.
  spool->entry_seconds = (Average){spooling.entry_time * spool->step_seconds.value, 0};
  return (spool->opened == 1 || spool->allowance == 0 || warn_of_lateness(handle, state)) &&
         ckpt_spool_discard(handle, spool->count - 1);
}

// Opens a segment if the disk can take the rest of the stride. Inside a stride it starts one step
// later, so that the replay of the steps before it ends at this state, which is checked.
static bool consider_opening(ckpt_handle *handle, int64_t state, Spooling spooling) {
  Spool *spool = &handle->strides->spool;
  const int64_t first = state + (state > handle->strides->pushed);
  const int64_t entries = horizon(handle, state) - first;
  if (entries > spool->allowance || !ckpt_spooling_starts(spooling, entries)) return true;
  spool->is_open = true;
  spool->opened++;
  return ckpt_spool_add(handle, (Segment){first, first}) &&
         (first == state || ckpt_take_check(handle, state));
}

// Opens, keeps or drops the stride's segment. It goes by the vote, so all ranks do the same.
static bool steer(ckpt_handle *handle, int64_t state, const Vote *vote) {
  Strides *strides = handle->strides;
  Spool *spool = &strides->spool;
  const bool is_new = state == strides->pushed;
  Spooling spooling = {handle->budget.tape_slots, (double)vote->tape.entry_time / PARTS_OF_A_STEP,
                       (double)vote->tape.backlog / PARTS_OF_A_STEP};
  if (is_new || vote->transfer.busy) spooling.backlog += snapshot_time(handle, spooling.entry_time);
  if (is_new && !begin_stride(handle, state)) return false;
  if (state >= spool->kept_from) {
    spool->is_open = false;
    return !vote->tape.blocked || warn_of_lateness(handle, state);
  }
  if (spool->is_open) return keep_or_drop_segment(handle, state, spooling, vote->tape.blocked);
  return vote->tape.blocked || consider_opening(handle, state, spooling);
}

// Copies the step to the ring, if the open segment takes it or it is one of the run's last.
static bool take_entry(ckpt_handle *handle, int64_t state, const Vote *vote) {
  Spool *spool = &handle->strides->spool;
  const bool is_listed = spool->is_open && spool->segments[spool->count - 1].end == state;
  if (!is_listed && (state < spool->kept_from || vote->tape.blocked)) {
    spool->resident = NONE;
    return state + 1 != spool->kept_from || ckpt_take_check(handle, state);
  }
  if (is_listed) spool->segments[spool->count - 1].end++;
  spool->allowance -= is_listed;
  if (spool->resident == NONE) spool->resident = state;
  spool->resident = ckpt_max(spool->resident, state + 1 - handle->budget.tape_slots);
  const Place place = {0, ckpt_spool_slot(handle, state)};
  return ckpt_perform(handle, (Action){ACTION_TAPE, state, state, place});
}

// A step's time leaves out the copy, which is slow only while the ring's pages are fresh.
bool ckpt_spool_record(ckpt_handle *handle, int64_t state, const Vote *vote) {
  if (!is_recording(handle)) return true;
  if (!take_loss(handle, vote->tape) || !steer(handle, state, vote) ||
      !take_entry(handle, state, vote))
    return false;
  handle->strides->spool.step_start = ckpt_seconds();
  return true;
}

bool ckpt_spool_end_forward(ckpt_handle *handle) {
  if (!is_recording(handle)) return true;
  Spool *spool = &handle->strides->spool;
  const int64_t steps = handle->report.steps;
  Vote vote = {0};
  ckpt_spool_watch(handle, steps, &vote);
  ckpt_spool_cancel(spool);
  vote.value = steps - spool->unwritten;
  if (!ckpt_vote(handle, &vote) || !take_loss(handle, vote.tape)) return false;
  spool->unwritten = steps - vote.value;
  for (int64_t i = spool->count - 1; i >= 0 && spool->segments[i].end >= spool->unwritten; i--) {
    spool->segments[i].end = spool->unwritten;
    if (spool->segments[i].first >= spool->unwritten && !ckpt_spool_discard(handle, i))
      return false;
  }
  return true;
}
