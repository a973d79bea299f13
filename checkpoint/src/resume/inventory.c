#include "resume/inventory.h"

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
  const bool is_foreign = counts_differ("number of ranks", words[WORD_RANKS], disk->ranks, text);
  return (is_foreign && !expectation->takes_other_ranks) ||
         texts_differ(preamble->notes.fingerprint, disk->notes.fingerprint, text) ||
         counts_differ("number of steps", words[WORD_PLANNED_STEPS], expectation->planned_steps,
                       text) ||
         (!is_foreign && ckpt_record_contents_differ(preamble->contents, disk->contents[key.kind],
                                                     text, DIFFERENCE_BYTES));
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

static bool refuse(const Survey *survey, const Site *site, const char *difference) {
  return ckpt_fail(survey->failure, CKPT_ERROR_MISMATCH, "cannot resume from '%.500s': %s",
                   site->path.text, difference);
}

static bool is_plausible(const Site *site, const int64_t *words) {
  const Key key = site->name.key;
  return words[WORD_KIND] == key.kind && words[WORD_STEP] == key.step && words[WORD_RUN] > 0 &&
         words[WORD_RANK] == site->rank && words[WORD_RANKS] > site->rank &&
         words[WORD_RANKS] <= INT32_MAX && words[WORD_PREVIOUS] < key.step &&
         words[WORD_CHECK_STATE] < key.step;
}

// Tells whether the record has the bits that this job would give it, and notes why not.
static bool is_exact(const Survey *survey, const Preamble *preamble) {
  const Disk *disk = survey->expectation.disk;
  const int64_t *words = preamble->header.words;
  Failure *cause = &survey->inventory->other_arithmetic;
  char difference[DIFFERENCE_BYTES];
  if (words[WORD_RANKS] != disk->ranks)
    return ckpt_fail(cause, CKPT_ERROR_MISMATCH,
                     "the run was saved on %" PRId64 " rank%s, and goes on with %d",
                     words[WORD_RANKS], words[WORD_RANKS] == 1 ? "" : "s", disk->ranks);
  if (texts_differ(preamble->notes.arithmetic, disk->notes.arithmetic, difference))
    return ckpt_fail(cause, CKPT_ERROR_MISMATCH, "the run was saved under other arithmetic: %s",
                     difference);
  return !words[WORD_INEXACT];
}

static bool examine(Survey *survey, const Site *site, const Preamble *preamble) {
  const Expectation *expectation = &survey->expectation;
  Inventory *inventory = survey->inventory;
  const int64_t *words = preamble->header.words;
  const Key key = site->name.key;
  char difference[DIFFERENCE_BYTES];
  counts_differ("format version", words[WORD_VERSION], RECORD_VERSION, difference);
  if (!ckpt_record_is_readable(&preamble->header)) return refuse(survey, site, difference);
  const bool is_own = site->rank == expectation->disk->rank;
  const bool is_foreign = words[WORD_RANKS] != expectation->disk->ranks;
  // How many ranks wrote a key is for rank 0's record to say.
  const bool counts = is_foreign && expectation->takes_other_ranks ? site->rank == 0 : is_own;
  if (!counts || !is_plausible(site, words)) return add(survey, (Entry){.key = key});

  const bool exact = is_exact(survey, preamble);
  inventory->inexact |= !exact;
  inventory->has_other_groups |= is_foreign;
  if (is_other_problem(expectation, key, preamble, difference))
    return refuse(survey, site, difference);
  // Any other difference would say more, so the search goes on.
  if (exact && (uint64_t)words[WORD_ORIGIN_HASH] != expectation->origin_hash)
    refuse(survey, site, "it started from another initial state");
  inventory->run = ckpt_max(inventory->run, words[WORD_RUN]);
  const Key previous = {RECORD_STATE, words[WORD_PREVIOUS]};
  return add(survey, (Entry){key, true, site->tier, preamble->header}) &&
         (previous.step < 0 || add(survey, (Entry){.key = previous}));
}

static bool inspect(Survey *survey, FileName name, int rank) {
  const Disk *disk = survey->expectation.disk;
  const Site site = ckpt_layout_site(disk, survey->tier, name, rank);
  Preamble preamble;
  Failure fault;
  bool going = false;
  if (ckpt_disk_read_preamble(disk, site, &preamble, &fault))
    going = examine(survey, &site, &preamble);
  else if (fault.transient)
    *survey->failure = fault;
  else // damage is reported when the record is needed, by the read that fails
    going = add(survey, (Entry){.key = name.key});
  free(preamble.data);
  return going;
}

// The tape is a cache, so a file that does not suit this job is only of no use.
static bool inspect_tape(Survey *survey, FileName name) {
  const Disk *disk = survey->expectation.disk;
  Preamble preamble = {0};
  char difference[DIFFERENCE_BYTES];
  const bool suits =
      ckpt_groups_are_same(name.ranks, disk->group) &&
      ckpt_disk_read_preamble(disk, ckpt_layout_site(disk, survey->tier, name, disk->rank),
                              &preamble, &(Failure){0}) &&
      ckpt_record_is_readable(&preamble.header) &&
      preamble.header.words[WORD_RANKS] == disk->ranks &&
      !ckpt_record_contents_differ(preamble.contents, disk->contents[RECORD_TAPE], difference,
                                   sizeof difference);
  free(preamble.data);
  return add(survey, suits ? (Entry){name.key, true, survey->tier, preamble.header}
                           : (Entry){.key = name.key});
}

static bool visit(void *context, const Directory *directory, FileName name) {
  Survey *survey = context;
  const Disk *disk = survey->expectation.disk;
  const Group ranks = name.ranks;
  const bool is_own = ckpt_group_place(ranks, disk->rank) >= 0;
  const bool is_first = ranks.first == 0 && disk->rank > 0 && survey->expectation.takes_other_ranks;
  survey->inventory->has_other_groups |= is_own && !ckpt_groups_are_same(ranks, disk->group);
  if (name.temporary && is_own) unlink(ckpt_file_path(directory, name).text);
  if (name.temporary || !(is_own || is_first)) return true;
  if (name.key.kind == RECORD_TAPE) return inspect_tape(survey, name);
  return (!is_own || inspect(survey, name, disk->rank)) && (!is_first || inspect(survey, name, 0));
}

static int compare_keys(Key a, Key b) {
  if (a.kind != b.kind) return a.kind < b.kind ? -1 : 1;
  return (a.step > b.step) - (a.step < b.step);
}

// Of the entries of one key, the latest run's comes first; one that is not sound has no run. Then
// the archive's does, since a node's disk may have missed a job.
static int compare_entries(const void *first, const void *second) {
  const Entry *a = first, *b = second;
  const int64_t a_run = a->header.words[WORD_RUN], b_run = b->header.words[WORD_RUN];
  const int order = compare_keys(a->key, b->key);
  if (order != 0) return order;
  return a_run != b_run ? (a_run < b_run) - (a_run > b_run) : (int)b->tier - (int)a->tier;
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
