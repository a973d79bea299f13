#include "run/resume.h"

#include <stdlib.h>
#include <string.h>

#include "array.h"
#include "run/application.h"
#include "run/events.h"
#include "run/strides.h"
#include "run/tiers.h"
#include "storage/inventory.h"

// The steps, in order, at which any rank knows of a record of one kind.
typedef struct {
  int64_t *steps, count, capacity;
} Candidates;

typedef struct {
  ckpt_handle *handle;
  Inventory inventory;
  Candidates candidates[RECORD_ADJOINT + 1];
} Search;

bool ckpt_start_anew(ckpt_handle *handle) {
  return ckpt_hash_state(handle, &handle->strides->origin_hash) && ckpt_tiers_clear(handle);
}

// This rank's header for the key, if it has a sound one of the run that is being resumed.
static const int64_t *header_of(const Search *search, Key key) {
  const Entry *entry = ckpt_inventory_from(&search->inventory, key);
  const bool usable = entry && entry->key.step == key.step && entry->sound &&
                      entry->header.words[WORD_RUN] == search->handle->strides->disk.run;
  return usable ? entry->header.words : NULL;
}

// Collective. A record's check is of use only if every rank has it.
static bool adopt_check(const Search *search, Key key) {
  ckpt_handle *handle = search->handle;
  const int64_t *words = header_of(search, key);
  const int64_t state = words ? ckpt_max(words[WORD_CHECK_STATE], 0) : 0;
  int64_t range[] = {state, -state};
  if (!ckpt_largest(handle, range, 2)) return false;
  if (!words || state == 0 || range[0] != -range[1]) return true;
  Check check = {.state = state, .hash = (uint64_t)words[WORD_CHECK_HASH]};
  memcpy(&check.norm, &words[WORD_CHECK_NORM], sizeof check.norm);
  return ckpt_checks_add(&handle->checks, check, &handle->failure);
}

// Collective.
static bool list_candidates(Search *search, RecordKind kind) {
  Candidates *list = &search->candidates[kind];
  for (Key key = {kind, 0};; key.step++) {
    const Entry *entry = ckpt_inventory_from(&search->inventory, key);
    Vote vote = {.value = entry ? INT64_MAX - entry->key.step : 0};
    if (!ckpt_vote(search->handle, &vote)) return false;
    if (vote.value == 0) return true;
    key.step = INT64_MAX - vote.value;
    if (!adopt_check(search, key)) return false;
    int64_t *steps = ckpt_array_reserve(list->steps, &list->capacity, list->count + 1,
                                        sizeof *steps, &search->handle->failure);
    if (!steps) return false;
    list->steps = steps;
    steps[list->count++] = key.step;
  }
}

// Collective.
static bool survey(Search *search) {
  ckpt_handle *handle = search->handle;
  Strides *strides = handle->strides;
  if (!ckpt_hash_state(handle, &strides->origin_hash)) return false;
  const Expectation expectation = {&strides->disk, handle->demand.steps, strides->origin_hash};
  if (!ckpt_inventory_take(expectation, &search->inventory, &handle->failure) ||
      !ckpt_vote(handle, NULL))
    return false;
  int64_t values[] = {search->inventory.run, search->inventory.inexact};
  if (!ckpt_largest(handle, values, 2)) return false;
  if (values[0] > 0) strides->disk.run = values[0];
  handle->checks.inexact = values[1];
  return list_candidates(search, RECORD_STATE) && list_candidates(search, RECORD_FINAL) &&
         list_candidates(search, RECORD_ADJOINT);
}

// Collective. State 0 cannot be recomputed, but the application has just made it again.
static bool secure_origin(ckpt_handle *handle) {
  Channel *channel = &handle->strides->states;
  const Key key = {RECORD_STATE, 0};
  Failure loss;
  if (!ckpt_channel_fetch(handle, channel, key, &loss)) return false;
  if (loss.status == CKPT_OK) return true;
  ckpt_event_warning(handle, 0, &loss, "writing it again");
  if (!ckpt_pack_record(handle, RECORD_STATE, channel->buffer)) return false;
  ckpt_strides_write(handle, channel, key);
  return ckpt_channel_settle(handle, channel, &loss) &&
         (loss.status == CKPT_OK || ckpt_fail_together(handle, &loss));
}

// Collective. Reads the most advanced record of a kind that is whole on every rank into the
// channel's buffer, and removes those that came after it. *step is NONE if there is none.
static bool fetch_newest(Search *search, RecordKind kind, Channel *channel, int64_t *step) {
  ckpt_handle *handle = search->handle;
  const Candidates *list = &search->candidates[kind];
  for (int64_t i = 0; i < list->count; i++) {
    *step = list->steps[kind == RECORD_ADJOINT ? i : list->count - 1 - i];
    if (kind == RECORD_STATE && *step == 0) break;
    Failure loss;
    if (!ckpt_channel_fetch(handle, channel, (Key){kind, *step}, &loss)) return false;
    if (loss.status == CKPT_OK) return true;
    if (loss.transient) return ckpt_fail_together(handle, &loss);
    ckpt_event_warning(handle, *step, &loss, "resuming from an earlier point");
    ckpt_strides_remove(handle, (Key){kind, *step});
  }
  *step = NONE;
  return true;
}

// The files are read, and their damage met, only when the reverse sweep comes to them.
static bool list_strides(const Search *search, int64_t state) {
  ckpt_handle *handle = search->handle;
  Strides *strides = handle->strides;
  const Candidates *list = &search->candidates[RECORD_STATE];
  const int64_t file_bytes = ckpt_disk_plain_bytes(&strides->disk, RECORD_STATE);
  if (!ckpt_strides_append(handle, (Stride){.whole = true})) return false;
  // A run that is never reversed may have dropped state 0.
  if (handle->demand.reversed || (list->count > 0 && list->steps[0] == 0))
    ckpt_strides_count_files(strides, ckpt_strides_latest(strides), file_bytes);
  for (int64_t i = 0; i < list->count && list->steps[i] + strides->has_final <= state; i++) {
    if (list->steps[i] == 0) continue;
    if (!ckpt_strides_append(handle, (Stride){.start = list->steps[i], .whole = true}))
      return false;
    ckpt_strides_count_files(strides, ckpt_strides_latest(strides), file_bytes);
  }
  strides->buffered = strides->has_final ? NONE : strides->count - 1;
  handle->checks.count = ckpt_checks_before(&handle->checks, state);
  return true;
}

// Collective.
static bool find_adjoint(Search *search) {
  ckpt_handle *handle = search->handle;
  Strides *strides = handle->strides;
  Saves *saves = &strides->saves;
  if (!fetch_newest(search, RECORD_ADJOINT, &strides->adjoint, &saves->state)) return false;
  if (saves->state == NONE) return true;
  if (handle->demand.largest.adjoint == 0 && !handle->callbacks.resumed)
    return ckpt_refuse_together(handle, "the reverse sweep cannot be resumed, because no region "
                                        "with the usage CKPT_ADJOINT_STATE held its work so far");
  const Candidates *list = &search->candidates[RECORD_ADJOINT];
  for (int64_t i = 0; i < list->count; i++)
    if (list->steps[i] > saves->state)
      ckpt_strides_remove(handle, (Key){RECORD_ADJOINT, list->steps[i]});
  const int64_t *words = header_of(search, (Key){RECORD_ADJOINT, saves->state});
  saves->steps = words && words[WORD_STEPS_TAKEN] >= saves->state ? words[WORD_STEPS_TAKEN] : NONE;
  return ckpt_largest(handle, &saves->steps, 1);
}

// Collective.
static bool warn_of_arithmetic(const Search *search, int64_t state) {
  ckpt_handle *handle = search->handle;
  const Failure *cause = &search->inventory.other_arithmetic;
  Vote vote = {.mishap = cause->status == CKPT_OK ? 0 : ckpt_claim(handle)};
  if (!ckpt_vote(handle, &vote)) return false;
  return !vote.mishap || ckpt_warn_together(handle, vote.mishap, *cause, state,
                                            "the result will differ by rounding");
}

// Collective. Leaves report.resumed_state at NONE if there is nothing to go on from.
static bool load(Search *search) {
  ckpt_handle *handle = search->handle;
  Strides *strides = handle->strides;
  const Candidates *candidates = search->candidates;
  if (candidates[RECORD_STATE].count + candidates[RECORD_FINAL].count == 0) return true;
  const bool reversed = handle->demand.reversed;
  int64_t state;
  if ((reversed && !secure_origin(handle)) ||
      !fetch_newest(search, RECORD_FINAL, &strides->states, &state))
    return false;
  strides->has_final = state != NONE;
  if (state == NONE && !fetch_newest(search, RECORD_STATE, &strides->states, &state)) return false;
  if (state == NONE) return true;
  handle->report.resumed_state = handle->report.steps = handle->reported_state = state;
  return warn_of_arithmetic(search, state) && (!reversed || find_adjoint(search)) &&
         list_strides(search, state) &&
         ckpt_unpack_record(handle, RECORD_STATE, strides->states.buffer);
}

bool ckpt_load_run(ckpt_handle *handle) {
  Strides *strides = handle->strides;
  Search search = {.handle = handle};
  // Nothing runs meanwhile that the cap would protect.
  const double cap = strides->disk.bytes_per_second;
  strides->disk.bytes_per_second = 0;
  const bool searched = survey(&search) && load(&search);
  ckpt_inventory_free(&search.inventory);
  for (RecordKind kind = RECORD_STATE; kind <= RECORD_ADJOINT; kind++)
    free(search.candidates[kind].steps);
  // What was rejected must be gone from every rank before any writes that state again.
  for (int i = 0; i < REMOVALS; i++) ckpt_channel_wait(handle, &strides->removals[i]);
  if (!searched || !ckpt_vote(handle, NULL)) return false;
  strides->disk.bytes_per_second = cap;
  if (handle->report.resumed_state != NONE)
    return ckpt_call_resumed(handle, CKPT_FORWARD_SWEEP, handle->report.resumed_state);
  ckpt_checks_free(&handle->checks);
  strides->disk.run = ckpt_max(handle->run_identity, strides->disk.run);
  return ckpt_start_anew(handle);
}
