#include "resume/other_ranks.h"

#include <stdlib.h>

#include "array.h"
#include "clock.h"
#include "levels/channel.h"
#include "levels/strides.h"
#include "run/application.h"

// The earlier ranks whose records this rank reads.
typedef struct {
  int *ranks;
  int64_t count;
  int missing; // one whose record no rank sees, or NONE
  JobRange jobs;
} Assignment;

static bool sees(const Disk *disk, Key key, Tier first, int rank) {
  for (Tier tier = first; tier <= disk->last_tier; tier++)
    if (ckpt_layout_has(disk, tier, key, rank)) return true;
  return false;
}

// An earlier rank's record goes to the first present one that sees it, counting round from its own
// number. That one has the highest bid.
static int64_t bid_for(const Disk *disk, int rank) {
  return disk->ranks - ((int64_t)disk->rank + disk->ranks - rank % disk->ranks) % disk->ranks;
}

// In the first pass only the rank with the highest bid looks for each record, which is enough on a
// shared disk. In the second, every rank looks for those that were not found.
static bool assign_batch(ckpt_handle *handle, Key key, Tier tier, int first, int count,
                         Assignment *assignment) {
  const Disk *disk = &handle->strides->disk;
  int64_t bids[AGREED_VALUES] = {0};
  for (int pass = 0; pass < 2; pass++) {
    for (int i = 0; i < count; i++) {
      const int64_t bid = bid_for(disk, first + i);
      if (bids[i] == 0 && (bid == disk->ranks) == (pass == 0) && sees(disk, key, tier, first + i))
        bids[i] = bid;
    }
    if (!ckpt_allreduce_max(handle, bids, count)) return false;
  }
  for (int i = 0; i < count; i++) {
    if (bids[i] == 0 && assignment->missing == NONE) assignment->missing = first + i;
    if (bids[i] == bid_for(disk, first + i) && assignment->ranks)
      assignment->ranks[assignment->count++] = first + i;
  }
  return true;
}

static bool assign(ckpt_handle *handle, Saved saved, Tier tier, Assignment *assignment) {
  assignment->missing = NONE;
  if (!ckpt_vote(handle, NULL)) return false;
  for (int64_t first = 0; first < saved.ranks && assignment->missing == NONE;
       first += AGREED_VALUES)
    if (!assign_batch(handle, saved.key, tier, (int)first,
                      (int)ckpt_min(saved.ranks - first, AGREED_VALUES), assignment))
      return false;
  return true;
}

bool ckpt_saved_is_there(ckpt_handle *handle, Saved saved, Tier tier, bool *is_there) {
  const Disk *disk = &handle->strides->disk;
  if (saved.ranks == disk->ranks) {
    Vote vote = {.value = !sees(disk, saved.key, tier, disk->rank)};
    const bool voted = ckpt_vote(handle, &vote);
    *is_there = !vote.value;
    return voted;
  }
  Assignment assignment = {0};
  const bool assigned = assign(handle, saved, tier, &assignment);
  *is_there = assignment.missing == NONE;
  return assigned;
}

static bool read_from(const Disk *disk, Saved saved, int rank, ForeignRecord *record,
                      Transfer *transfer) {
  const Site source = ckpt_layout_source(disk, transfer->tier, saved.key, saved.key.step, rank);
  ckpt_foreign_record_free(record);
  transfer->failure = (Failure){0};
  return ckpt_disk_read_foreign(disk, source, saved.ranks, record, &transfer->failure);
}

// On the solver's thread, since the application has nothing to do until it has the record.
static Failure read_record(ckpt_handle *handle, Saved saved, int rank, ForeignRecord *record) {
  const Disk *disk = &handle->strides->disk;
  const bool is_near = ckpt_layout_has(disk, TIER_DISK, saved.key, rank);
  Transfer transfer = {TRANSFER_READ,
                       disk,
                       saved.key,
                       saved.key.step,
                       .tier = is_near ? TIER_DISK : disk->last_tier,
                       .start = ckpt_seconds()};
  if (!read_from(disk, saved, rank, record, &transfer) && is_near &&
      ckpt_layout_has(disk, TIER_ARCHIVE, saved.key, rank)) {
    transfer.tier = TIER_ARCHIVE;
    read_from(disk, saved, rank, record, &transfer);
  }
  transfer.end = ckpt_seconds();
  ckpt_report_transfer(handle, &transfer);
  return transfer.failure;
}

static bool load_round(ckpt_handle *handle, Saved saved, ckpt_record shown, bool deals,
                       Assignment *assignment, Failure *loss) {
  ForeignRecord record = {0};
  if (shown.rank != NONE) *loss = read_record(handle, saved, shown.rank, &record);
  shown.region_count = record.region_count;
  shown.regions = record.regions;
  Vote vote = {.claim = ckpt_claim(handle, loss)};
  const Header *header = shown.rank == NONE ? NULL : &record.preamble.header;
  const bool loaded =
      ckpt_vote(handle, &vote) &&
      (vote.claim ? ckpt_share_failure(handle, vote.claim, loss)
                  : ckpt_compare_jobs(handle, header, shown.state, &assignment->jobs, loss)) &&
      (!deals || loss->status != CKPT_OK || ckpt_call_deal(handle, &shown));
  ckpt_foreign_record_free(&record);
  return loaded;
}

static bool load_rounds(ckpt_handle *handle, Saved saved, Assignment *assignment, bool deals,
                        Failure *loss) {
  if (!assign(handle, saved, TIER_DISK, assignment)) return false;
  if (assignment->missing != NONE) { // the failure to read it names the file
    assignment->ranks[0] = assignment->missing;
    assignment->count = handle->options.rank == 0;
  }
  int64_t rounds = assignment->count;
  if (!ckpt_allreduce_max(handle, &rounds, 1)) return false;
  const ckpt_sweep sweep =
      saved.key.kind == RECORD_ADJOINT ? CKPT_REVERSE_SWEEP : CKPT_FORWARD_SWEEP;
  for (int round = 0; round < rounds && loss->status == CKPT_OK; round++) {
    const ckpt_record shown = {sweep,
                               saved.key.step,
                               round,
                               (int)rounds,
                               round < assignment->count ? assignment->ranks[round] : NONE,
                               .ranks = saved.ranks};
    if (!load_round(handle, saved, shown, deals && assignment->missing == NONE, assignment, loss))
      return false;
  }
  if (assignment->missing != NONE && loss->status == CKPT_OK)
    ckpt_fail(loss, CKPT_ERROR_IO, "the checkpoint of rank %d comes and goes", assignment->missing);
  return true;
}

static bool load(ckpt_handle *handle, Saved saved, bool deals, Failure *loss) {
  *loss = (Failure){0};
  Assignment assignment = {.ranks = malloc((size_t)saved.ranks * sizeof(int)),
                           .jobs = ckpt_no_jobs()};
  if (!assignment.ranks)
    return ckpt_fail_memory(&handle->failure, (double)saved.ranks * sizeof(int), "a list of ranks");
  const bool loaded = load_rounds(handle, saved, &assignment, deals, loss);
  free(assignment.ranks);
  return loaded;
}

bool ckpt_other_ranks_verify(ckpt_handle *handle, Saved saved, Failure *loss) {
  return load(handle, saved, false, loss);
}

bool ckpt_other_ranks_deal(ckpt_handle *handle, Saved saved, Failure *loss) {
  return load(handle, saved, true, loss);
}
