#include "resume/candidates.h"

#include <stdlib.h>
#include <string.h>

#include "array.h"
#include "levels/strides.h"
#include "levels/tiers.h"
#include "resume/inventory.h"

// This rank's header for the key, if it has a sound one of the run that is being resumed.
static const int64_t *header_of(const Inventory *inventory, const Disk *disk, Key key) {
  const Entry *entry = ckpt_inventory_from(inventory, key);
  const bool usable = entry && entry->key.step == key.step && entry->sound &&
                      entry->header.words[WORD_RUN] == disk->run;
  return usable ? entry->header.words : NULL;
}

// Takes over the replay check in a record's header. Its hash is of use only if every rank has its
// own. If another number of ranks wrote the record, only its norm is.
static bool adopt_check(ckpt_handle *handle, const int64_t *words, bool is_foreign) {
  const bool tells = words && (!is_foreign || words[WORD_RANKS] != handle->options.ranks);
  const int64_t state = tells ? ckpt_max(words[WORD_CHECK_STATE], 0) : 0;
  int64_t largest[] = {state, -state};
  if (!ckpt_allreduce_max(handle, largest, 2)) return false;
  if (largest[0] == 0 || (!is_foreign && largest[0] != -largest[1])) return true;
  int64_t norm = tells && state == largest[0] ? words[WORD_CHECK_NORM] : INT64_MIN;
  if (is_foreign && !ckpt_allreduce_max(handle, &norm, 1)) return false;
  Check check = {.state = largest[0], .hash = tells ? (uint64_t)words[WORD_CHECK_HASH] : 0};
  memcpy(&check.norm, &norm, sizeof check.norm);
  return ckpt_checks_add(&handle->checks, check, &handle->failure);
}

static bool describe(ckpt_handle *handle, const Inventory *inventory, Candidate *candidate) {
  const Disk *disk = &handle->strides->disk;
  const Key key = candidate->saved.key;
  const int64_t *words = header_of(inventory, disk, key);
  enum { OTHER_RANKS, STEPS_TAKEN, MINUS_ENTRIES, ON_DISK, COUNT };
  int64_t values[COUNT] = {0};
  if (words && words[WORD_RANKS] != disk->ranks) values[OTHER_RANKS] = words[WORD_RANKS];
  if (words) values[STEPS_TAKEN] = words[WORD_STEPS_TAKEN];
  if (words && key.kind == RECORD_TAPE)
    values[MINUS_ENTRIES] = -ckpt_layout_count_entries(disk, key);
  values[ON_DISK] =
      !handle->budget.has_three_levels || ckpt_layout_has(disk, TIER_DISK, key, disk->rank);
  if (!ckpt_allreduce_max(handle, values, COUNT)) return false;
  candidate->is_off_disk = !values[ON_DISK];
  candidate->saved.ranks = values[OTHER_RANKS] > 0 ? (int)values[OTHER_RANKS] : disk->ranks;
  candidate->steps_taken = values[STEPS_TAKEN];
  candidate->entries = -values[MINUS_ENTRIES];
  if (key.kind == RECORD_TAPE) return true;
  return adopt_check(handle, words, values[OTHER_RANKS] > 0) &&
         (!handle->budget.has_three_levels ||
          ckpt_saved_is_there(handle, candidate->saved, TIER_ARCHIVE, &candidate->is_archived));
}

static bool list_kind(ckpt_handle *handle, const Inventory *inventory, RecordKind kind,
                      CandidateList *list) {
  for (Key key = {kind, 0};; key.step++) {
    const Entry *entry = ckpt_inventory_from(inventory, key);
    Vote vote = {.value = entry ? INT64_MAX - entry->key.step : 0};
    if (!ckpt_vote(handle, &vote)) return false;
    if (vote.value == 0) return true;
    key.step = INT64_MAX - vote.value;
    Candidate candidate = {.saved.key = key};
    if (!describe(handle, inventory, &candidate)) return false;
    Candidate *items = ckpt_array_reserve(list->items, &list->capacity, list->count + 1,
                                          sizeof candidate, &handle->failure);
    if (!items) return false;
    list->items = items;
    items[list->count++] = candidate;
  }
}

static bool find(ckpt_handle *handle, Inventory *inventory, Candidates *candidates) {
  Disk *disk = &handle->strides->disk;
  const Expectation expectation = {disk, handle->demand.steps, handle->strides->origin_hash,
                                   handle->callbacks.deal != NULL};
  if (!ckpt_inventory_take(expectation, inventory, &handle->failure) || !ckpt_vote(handle, NULL))
    return false;
  int64_t values[] = {inventory->run, inventory->inexact, inventory->has_other_groups};
  if (!ckpt_allreduce_max(handle, values, 3)) return false;
  if (values[0] > 0) disk->run = values[0];
  handle->checks.inexact = values[1];
  disk->inherits = values[2];
  candidates->other_arithmetic = inventory->other_arithmetic;
  for (RecordKind kind = RECORD_STATE; kind < RECORD_KINDS; kind++)
    if (!list_kind(handle, inventory, kind, &candidates->lists[kind])) return false;
  return true;
}

bool ckpt_candidates_find(ckpt_handle *handle, Candidates *candidates) {
  Inventory inventory = {0};
  const bool found = find(handle, &inventory, candidates);
  ckpt_inventory_free(&inventory);
  return found;
}

bool ckpt_candidates_remove_rejected(ckpt_handle *handle, const Candidates *candidates) {
  int64_t count = 0, total = 1;
  for (RecordKind kind = RECORD_STATE; kind < RECORD_KINDS; kind++)
    total += candidates->lists[kind].count;
  Key *keys = malloc((size_t)total * sizeof *keys);
  if (!keys) return ckpt_fail_memory(&handle->failure, (double)total * sizeof *keys, "a resume");
  for (RecordKind kind = RECORD_STATE; kind < RECORD_KINDS; kind++) {
    const CandidateList *list = &candidates->lists[kind];
    for (int64_t i = 0; i < list->count; i++)
      if (list->items[i].is_rejected) keys[count++] = list->items[i].saved.key;
  }
  const bool removed =
      ckpt_vote(handle, NULL) && (count == 0 || ckpt_tiers_clear(handle, keys, count));
  free(keys);
  return removed;
}

void ckpt_candidates_free(Candidates *candidates) {
  for (RecordKind kind = RECORD_STATE; kind < RECORD_KINDS; kind++)
    free(candidates->lists[kind].items);
}
