#include "storage/inventory.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "array.h"

enum { DIFFERENCE_BYTES = 448 };

typedef struct {
  Expectation expectation;
  Inventory *inventory;
  Tier tier;
  Failure *failure;
} Survey;

static bool has_line(const char *text, const char *line, size_t length) {
  for (size_t found; *text; text += found + (text[found] == '\n')) {
    found = strcspn(text, "\n");
    if (found == length && memcmp(text, line, length) == 0) return true;
  }
  return false;
}

// Quotes the first line of `text` that `other` lacks.
static void quote_own_line(const char *text, const char *other, char *quote, size_t size) {
  snprintf(quote, size, "no such line");
  for (size_t length; *text; text += length + (text[length] == '\n')) {
    length = strcspn(text, "\n");
    if (has_line(other, text, length)) continue;
    snprintf(quote, size, "'%.*s'", (int)ckpt_min((int64_t)length, (int64_t)size - 3), text);
    return;
  }
}

static bool texts_differ(const char *found, const char *expected, char text[DIFFERENCE_BYTES]) {
  if (strcmp(found, expected) == 0) return false;
  char theirs[200], ours[200];
  quote_own_line(found, expected, theirs, sizeof theirs);
  quote_own_line(expected, found, ours, sizeof ours);
  if (strcmp(theirs, ours) == 0 && theirs[0] != '\'')
    snprintf(text, DIFFERENCE_BYTES, "it has this run's lines in another order");
  else
    snprintf(text, DIFFERENCE_BYTES, "it has %s where this run has %s", theirs, ours);
  return true;
}

static bool counts_differ(const char *what, int64_t found, int64_t expected,
                          char text[DIFFERENCE_BYTES]) {
  snprintf(text, DIFFERENCE_BYTES, "its %s is %" PRId64 ", and this run's is %" PRId64, what, found,
           expected);
  return found != expected;
}

static bool is_other_problem(const Expectation *expectation, Key key, const Preamble *preamble,
                             char text[DIFFERENCE_BYTES]) {
  const Disk *disk = expectation->disk;
  const int64_t *words = preamble->header.words;
  return counts_differ("number of ranks", words[WORD_RANKS], disk->ranks, text) ||
         texts_differ(preamble->notes.fingerprint, disk->notes.fingerprint, text) ||
         counts_differ("number of steps", words[WORD_PLANNED_STEPS], expectation->planned_steps,
                       text) ||
         ckpt_record_contents_differ(preamble->contents, ckpt_disk_contents(disk, key.kind), text,
                                     DIFFERENCE_BYTES);
}

static bool add(Survey *survey, Entry entry) {
  Inventory *inventory = survey->inventory;
  Entry *entries = ckpt_array_reserve(inventory->entries, &inventory->capacity,
                                      inventory->count + 1, sizeof entry, survey->failure);
  if (!entries) return false;
  inventory->entries = entries;
  entries[inventory->count++] = entry;
  return true;
}

static bool refuse(const Survey *survey, Key key, const char *difference) {
  return ckpt_fail(survey->failure, CKPT_ERROR_MISMATCH, "cannot resume from '%.500s': %s",
                   ckpt_disk_path(survey->expectation.disk, survey->tier, key).text, difference);
}

static bool is_plausible(const Expectation *expectation, Key key, const int64_t *words) {
  return words[WORD_KIND] == key.kind && words[WORD_STEP] == key.step && words[WORD_RUN] > 0 &&
         words[WORD_RANK] == expectation->disk->rank && words[WORD_PREVIOUS] < key.step &&
         words[WORD_CHECK_STATE] < key.step;
}

static bool examine(Survey *survey, Key key, const Preamble *preamble) {
  const Expectation *expectation = &survey->expectation;
  Inventory *inventory = survey->inventory;
  const int64_t *words = preamble->header.words;
  char difference[DIFFERENCE_BYTES];
  if (counts_differ("format version", words[WORD_VERSION], RECORD_VERSION, difference))
    return refuse(survey, key, difference);
  if (!is_plausible(expectation, key, words)) return add(survey, (Entry){.key = key});

  bool exact = !words[WORD_INEXACT];
  if (texts_differ(preamble->notes.arithmetic, expectation->disk->notes.arithmetic, difference)) {
    ckpt_fail(&inventory->other_arithmetic, CKPT_ERROR_MISMATCH,
              "the run was saved under other arithmetic: %s", difference);
    exact = false;
  }
  inventory->inexact |= !exact;
  if (is_other_problem(expectation, key, preamble, difference))
    return refuse(survey, key, difference);
  // Any other difference would say more, so the search goes on.
  if (exact && (uint64_t)words[WORD_ORIGIN_HASH] != expectation->origin_hash)
    refuse(survey, key, "it started from another initial state");
  inventory->run = ckpt_max(inventory->run, words[WORD_RUN]);
  const Key previous = {RECORD_STATE, words[WORD_PREVIOUS]};
  return add(survey, (Entry){key, true, preamble->header}) &&
         (previous.step < 0 || add(survey, (Entry){.key = previous}));
}

static bool visit(void *context, const Directory *directory, FileName name) {
  Survey *survey = context;
  const Disk *disk = survey->expectation.disk;
  if (name.rank != disk->rank) return true;
  if (name.temporary) {
    unlink(ckpt_file_path(directory, name).text);
    return true;
  }
  Preamble preamble;
  Failure fault;
  bool going = false;
  if (ckpt_disk_read_preamble(disk, survey->tier, name.key, &preamble, &fault))
    going = examine(survey, name.key, &preamble);
  else if (fault.transient)
    *survey->failure = fault;
  else // damage is reported when the record is needed, by the read that fails
    going = add(survey, (Entry){.key = name.key});
  free(preamble.data);
  return going;
}

static int compare_keys(Key a, Key b) {
  if (a.kind != b.kind) return a.kind < b.kind ? -1 : 1;
  return (a.step > b.step) - (a.step < b.step);
}

// Of the entries of one key, the latest run's comes first; one that is not sound has no run.
static int compare_entries(const void *first, const void *second) {
  const Entry *a = first, *b = second;
  const int64_t a_run = a->header.words[WORD_RUN], b_run = b->header.words[WORD_RUN];
  const int order = compare_keys(a->key, b->key);
  return order != 0 ? order : (a_run < b_run) - (a_run > b_run);
}

bool ckpt_inventory_take(Expectation expectation, Inventory *inventory, Failure *failure) {
  const Disk *disk = expectation.disk;
  for (Tier tier = TIER_DISK; tier <= disk->last_tier; tier++) {
    Survey survey = {expectation, inventory, tier, failure};
    if (!ckpt_files_visit(&disk->tiers[tier], disk->tag, visit, &survey, failure)) return false;
  }
  if (failure->status != CKPT_OK) return false;
  if (inventory->count == 0) return true;
  Entry *entries = inventory->entries;
  qsort(entries, (size_t)inventory->count, sizeof *entries, compare_entries);
  int64_t kept = 1;
  for (int64_t i = 1; i < inventory->count; i++)
    if (compare_keys(entries[i].key, entries[kept - 1].key) != 0) entries[kept++] = entries[i];
  inventory->count = kept;
  return true;
}

const Entry *ckpt_inventory_from(const Inventory *inventory, Key key) {
  int64_t low = 0;
  for (int64_t high = inventory->count; low < high;) {
    const int64_t middle = (low + high) / 2;
    if (compare_keys(inventory->entries[middle].key, key) < 0)
      low = middle + 1;
    else
      high = middle;
  }
  const bool found = low < inventory->count && inventory->entries[low].key.kind == key.kind;
  return found ? &inventory->entries[low] : NULL;
}

void ckpt_inventory_free(Inventory *inventory) {
  free(inventory->entries);
  *inventory = (Inventory){0};
}
