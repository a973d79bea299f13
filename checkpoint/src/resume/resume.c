#include "resume/resume.h"

#include <inttypes.h>

#include "array.h"
#include "levels/strides.h"
#include "levels/tiers.h"
#include "resume/candidates.h"
#include "run/application.h"
#include "run/events.h"

bool ckpt_start_anew(ckpt_handle *handle) {
  return ckpt_hash_state(handle, &handle->strides->origin_hash) &&
         ckpt_tiers_clear(handle, NULL, 0);
}

// Returns how many ranks wrote it, or 0 if they were as many as now.
static int other_ranks(const ckpt_handle *handle, const Candidate *candidate) {
  return candidate->saved.ranks == handle->options.ranks ? 0 : candidate->saved.ranks;
}

// Collective. Reads this rank's record into the channel's buffer, or verifies those of other ranks.
static bool fetch(ckpt_handle *handle, const Candidate *candidate, Channel *channel,
                  Failure *loss) {
  return other_ranks(handle, candidate)
             ? ckpt_other_ranks_verify(handle, candidate->saved, loss)
             : ckpt_channel_fetch(handle, channel, candidate->saved.key, loss);
}

// Collective. With three levels the disk tier may have vanished, in part or whole. The records that
// some rank then lacks are rejected together, with one warning.
static bool reject_vanished(ckpt_handle *handle, Candidates *candidates) {
  int64_t count = 0;
  for (RecordKind kind = RECORD_STATE; kind <= RECORD_ADJOINT; kind++) {
    const CandidateList *list = &candidates->lists[kind];
    for (int64_t i = 0; handle->budget.has_three_levels && i < list->count; i++) {
      Candidate *candidate = &list->items[i];
      bool is_there = candidate->is_archived;
      if (!is_there && !ckpt_saved_is_there(handle, candidate->saved, TIER_DISK, &is_there))
        return false;
      candidate->is_rejected = !is_there;
      count += !is_there;
    }
  }
  Failure cause;
  ckpt_fail(&cause, CKPT_ERROR_IO, "some ranks lack %" PRId64 " of the checkpoints", count);
  if (count > 0) ckpt_event_warning(handle, 0, &cause, "resuming from the others");
  return true;
}

// Collective. State 0 cannot be recomputed, but the application has just made it again. `origin`
// describes it afterwards.
static bool secure_origin(ckpt_handle *handle, const CandidateList *snapshots, Candidate *origin) {
  Channel *channel = &handle->strides->states;
  const Key key = {RECORD_STATE, 0};
  const Candidate own = {.saved = {key, handle->options.ranks}};
  const bool is_listed = snapshots->count > 0 && snapshots->items[0].saved.key.step == 0;
  *origin = is_listed ? snapshots->items[0] : own;
  if (is_listed) snapshots->items[0].is_rejected = false;
  Failure loss;
  if (!fetch(handle, origin, channel, &loss)) return false;
  if (loss.status == CKPT_OK) return true;
  ckpt_event_warning(handle, 0, &loss, "writing it again");
  *origin = own;
  if (!ckpt_tiers_clear(handle, &key, 1) ||
      !ckpt_pack_record(handle, RECORD_STATE, channel->buffer))
    return false;
  ckpt_strides_write(handle, channel, key);
  return ckpt_channel_settle(handle, channel, &loss) &&
         (loss.status == CKPT_OK || ckpt_fail_together(handle, &loss));
}

// A snapshot that the reverse sweep wrote has the first-run sums of the run's end, so a first sweep
// cannot go on from it.
static bool is_replayed(const Candidate *candidate) {
  const Key key = candidate->saved.key;
  return key.kind == RECORD_STATE && candidate->steps_taken > key.step;
}

// Collective. Fetches the most advanced record of a list that is whole on every rank, and rejects
// those that came after it. *newest is NULL if there is none.
static bool fetch_newest(ckpt_handle *handle, const CandidateList *list, Channel *channel,
                         const Candidate **newest) {
  for (int64_t i = 0; i < list->count; i++) {
    const bool is_adjoint = list->items[0].saved.key.kind == RECORD_ADJOINT;
    Candidate *candidate = &list->items[is_adjoint ? i : list->count - 1 - i];
    const Key key = candidate->saved.key;
    if (key.kind == RECORD_STATE && key.step == 0) break;
    candidate->is_rejected |= is_replayed(candidate);
    if (candidate->is_rejected) continue;
    Failure loss;
    *newest = candidate;
    if (!fetch(handle, candidate, channel, &loss)) return false;
    if (loss.status == CKPT_OK) return true;
    if (loss.transient) return ckpt_fail_together(handle, &loss);
    ckpt_event_warning(handle, key.step, &loss, "resuming from an earlier point");
    candidate->is_rejected = true;
  }
  *newest = NULL;
  return true;
}

// The third level learns what it has, and is offered what it lacks.
static bool tell_archive(ckpt_handle *handle, const Candidate *candidate) {
  if (candidate->is_archived) return ckpt_archive_adopt(handle, candidate->saved.key);
  if (!other_ranks(handle, candidate)) ckpt_archive_offer(handle, candidate->saved.key);
  return true;
}

static bool add_stride(ckpt_handle *handle, const Candidate *candidate, bool has_files) {
  Strides *strides = handle->strides;
  Stride stride = {candidate->saved.key.step, 0, true, other_ranks(handle, candidate)};
  if (has_files && !candidate->is_off_disk)
    ckpt_strides_count_files(strides, &stride,
                             ckpt_layout_plain_bytes(&strides->disk, RECORD_STATE));
  return ckpt_strides_insert(handle, stride) && (!has_files || tell_archive(handle, candidate));
}

// The files are read, and their damage met, only when the reverse sweep comes to them. A run that
// is never reversed may have dropped state 0.
static bool list_strides(ckpt_handle *handle, const CandidateList *list, const Candidate *origin) {
  Strides *strides = handle->strides;
  const int64_t state = handle->report.steps;
  const bool is_listed = list->count > 0 && list->items[0].saved.key.step == 0;
  if (!add_stride(handle, origin, handle->demand.reversed || is_listed)) return false;
  for (int64_t i = is_listed; i < list->count; i++) {
    const Candidate *candidate = &list->items[i];
    if (!candidate->is_rejected && candidate->saved.key.step + strides->has_final <= state &&
        !add_stride(handle, candidate, true))
      return false;
  }
  strides->buffered = strides->has_final ? NONE : state;
  handle->checks.count = ckpt_checks_before(&handle->checks, state);
  return true;
}

// Entries from the present state on will be made again.
static bool list_tape(ckpt_handle *handle, const CandidateList *list) {
  for (int64_t i = 0; i < list->count; i++) {
    Candidate *candidate = &list->items[i];
    const int64_t first = candidate->saved.key.step;
    const int64_t limit = i + 1 < list->count ? list->items[i + 1].saved.key.step : INT64_MAX;
    const int64_t end = ckpt_min(ckpt_min(first + candidate->entries, limit), handle->report.steps);
    candidate->is_rejected = !ckpt_spools(handle) || end <= first;
    if (!candidate->is_rejected && !ckpt_spool_add(handle, (Segment){first, end})) return false;
  }
  return true;
}

// Collective. An older adjoint state stays only if the archive has no newer one.
static bool find_adjoint(ckpt_handle *handle, const CandidateList *list) {
  Strides *strides = handle->strides;
  Saves *saves = &strides->saves;
  const Candidate *newest;
  if (!fetch_newest(handle, list, &strides->adjoint, &newest)) return false;
  if (!newest) return true;
  if (handle->demand.largest.adjoint == 0 && !handle->callbacks.resumed)
    return ckpt_refuse_together(handle, "the reverse sweep cannot be resumed, because no region "
                                        "with the usage CKPT_ADJOINT_STATE held its work so far");
  saves->state = newest->saved.key.step;
  saves->ranks = other_ranks(handle, newest);
  saves->steps = newest->steps_taken >= saves->state ? newest->steps_taken : NONE;
  bool is_archived = newest->is_archived;
  for (Candidate *older = list->items + (newest - list->items) + 1;
       older < list->items + list->count; older++) {
    older->is_rejected = is_archived || !older->is_archived;
    is_archived |= older->is_archived;
    if (!older->is_rejected && !tell_archive(handle, older)) return false;
  }
  return tell_archive(handle, newest);
}

// Collective.
static bool warn_of_arithmetic(ckpt_handle *handle, const Failure *cause) {
  Vote vote = {.claim = ckpt_claim(handle, cause)};
  if (!ckpt_vote(handle, &vote)) return false;
  return !vote.claim || ckpt_warn_together(handle, vote.claim, *cause, handle->report.steps,
                                           "the result will differ by rounding");
}

// Collective. Leaves the state in the regions, and in the buffer.
static bool load_state(ckpt_handle *handle, const Candidate *candidate) {
  char *buffer = handle->strides->states.buffer;
  if (!other_ranks(handle, candidate)) return ckpt_unpack_record(handle, RECORD_STATE, buffer);
  Failure loss;
  if (!ckpt_other_ranks_deal(handle, candidate->saved, &loss)) return false;
  if (loss.status != CKPT_OK) return ckpt_fail_together(handle, &loss);
  return ckpt_pack_record(handle, RECORD_STATE, buffer);
}

// Collective. Leaves report.resumed_state at NONE if there is nothing to go on from.
static bool load(ckpt_handle *handle, Candidates *candidates) {
  Strides *strides = handle->strides;
  const CandidateList *lists = candidates->lists;
  if (lists[RECORD_STATE].count + lists[RECORD_FINAL].count == 0) return true;
  const bool reversed = handle->demand.reversed;
  Candidate origin = {.saved = {{RECORD_STATE, 0}, handle->options.ranks}};
  const Candidate *newest;
  if (!reject_vanished(handle, candidates) ||
      (reversed && !secure_origin(handle, &lists[RECORD_STATE], &origin)) ||
      !fetch_newest(handle, &lists[RECORD_FINAL], &strides->states, &newest))
    return false;
  strides->has_final = newest != NULL;
  if (!newest && !fetch_newest(handle, &lists[RECORD_STATE], &strides->states, &newest))
    return false;
  if (!newest) return true;
  handle->report.resumed_state = handle->report.steps = handle->reported_state =
      newest->saved.key.step;
  return warn_of_arithmetic(handle, &candidates->other_arithmetic) &&
         (!reversed || find_adjoint(handle, &lists[RECORD_ADJOINT])) &&
         list_strides(handle, &lists[RECORD_STATE], &origin) && tell_archive(handle, newest) &&
         list_tape(handle, &lists[RECORD_TAPE]) && load_state(handle, newest) &&
         ckpt_candidates_remove_rejected(handle, candidates);
}

bool ckpt_load_run(ckpt_handle *handle) {
  Strides *strides = handle->strides;
  Candidates candidates = {0};
  // Nothing runs meanwhile that the cap would protect.
  const double cap = strides->disk.bytes_per_second;
  strides->disk.bytes_per_second = 0;
  const bool searched = ckpt_hash_state(handle, &strides->origin_hash) &&
                        ckpt_candidates_find(handle, &candidates) && load(handle, &candidates);
  ckpt_candidates_free(&candidates);
  if (!searched || !ckpt_vote(handle, NULL)) return false;
  strides->disk.bytes_per_second = cap;
  if (handle->report.resumed_state != NONE)
    return ckpt_call_resumed(handle, CKPT_FORWARD_SWEEP, handle->report.resumed_state);
  ckpt_checks_free(&handle->checks);
  strides->disk.run = ckpt_max(handle->run_identity, strides->disk.run);
  strides->disk.inherits = false;
  return ckpt_start_anew(handle);
}
