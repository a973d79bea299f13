#include "run/other_ranks.h"

#include <stdlib.h>

#include "array.h"
#include "clock.h"
#include "run/application.h"
#include "run/channel.h"
#include "run/strides.h"

// The earlier ranks whose records this rank reads.
typedef struct {
  int *ranks;
  int64_t count;
  int missing; // one whose record no rank sees, or NONE
  int64_t jobs[2];
} Hand;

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

// On a shared disk the first rank to look finds each, so the others look only for what it has not.
static bool assign_batch(ckpt_handle *handle, Key key, Tier tier, int first, int count,
                         Hand *hand) {
  const Disk *disk = &handle->strides->disk;
  int64_t bids[AGREED_VALUES] = {0};
  for (int pass = 0; pass < 2; pass++) {
    for (int i = 0; i < count; i++) {
      const int64_t bid = bid_for(disk, first + i);
      if (bids[i] == 0 && (bid == disk->ranks) == (pass == 0) && sees(disk, key, tier, first + i))
        bids[i] = bid;
    }
    if (!ckpt_largest(handle, bids, count)) return false;
  }
  for (int i = 0; i < count; i++) {
    if (bids[i] == 0 && hand->missing == NONE) hand->missing = first + i;
    if (bids[i] == bid_for(disk, first + i) && hand->ranks) hand->ranks[hand->count++] = first + i;
  }
  return true;
}

static bool assign(ckpt_handle *handle, Saved saved, Tier tier, Hand *hand) {
  hand->missing = NONE;
  if (!ckpt_vote(handle, NULL)) return false;
  for (int64_t first = 0; first < saved.ranks && hand->missing == NONE; first += AGREED_VALUES)
    if (!assign_batch(handle, saved.key, tier, (int)first,
                      (int)ckpt_min(saved.ranks - first, AGREED_VALUES), hand))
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
  Hand hand = {0};
  const bool assigned = assign(handle, saved, tier, &hand);
  *is_there = hand.missing == NONE;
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

static bool play_round(ckpt_handle *handle, Saved saved, ckpt_record shown, bool deals, Hand *hand,
                       Failure *loss) {
  ForeignRecord record = {0};
  if (shown.rank != NONE) *loss = read_record(handle, saved, shown.rank, &record);
  shown.region_count = record.region_count;
  shown.regions = record.regions;
  Vote vote = {.claim = loss->status == CKPT_OK ? 0 : ckpt_claim(handle)};
  const Header *header = shown.rank == NONE ? NULL : &record.preamble.header;
  const bool played =
      ckpt_vote(handle, &vote) &&
      (vote.claim ? ckpt_share_failure(handle, vote.claim, loss)
                  : ckpt_compare_jobs(handle, header, shown.state, hand->jobs, loss)) &&
      (!deals || loss->status != CKPT_OK || ckpt_call_deal(handle, &shown));
  ckpt_foreign_record_free(&record);
  return played;
}

static bool play(ckpt_handle *handle, Saved saved, Hand *hand, bool deals, Failure *loss) {
  if (!assign(handle, saved, TIER_DISK, hand)) return false;
  if (hand->missing != NONE) { // the failure to read it names the file
    hand->ranks[0] = hand->missing;
    hand->count = handle->options.rank == 0;
  }
  int64_t rounds = hand->count;
  if (!ckpt_largest(handle, &rounds, 1)) return false;
  const ckpt_sweep sweep =
      saved.key.kind == RECORD_ADJOINT ? CKPT_REVERSE_SWEEP : CKPT_FORWARD_SWEEP;
  for (int round = 0; round < rounds && loss->status == CKPT_OK; round++) {
    const ckpt_record shown = {sweep,
                               saved.key.step,
                               round,
                               (int)rounds,
                               round < hand->count ? hand->ranks[round] : NONE,
                               .ranks = saved.ranks};
    if (!play_round(handle, saved, shown, deals && hand->missing == NONE, hand, loss)) return false;
  }
  if (hand->missing != NONE && loss->status == CKPT_OK)
    ckpt_fail(loss, CKPT_ERROR_IO, "the checkpoint of rank %d comes and goes", hand->missing);
  return true;
}

static bool load(ckpt_handle *handle, Saved saved, bool deals, Failure *loss) {
  *loss = (Failure){0};
  Hand hand = {.ranks = malloc((size_t)saved.ranks * sizeof(int)), .jobs = CKPT_NO_JOBS};
  if (!hand.ranks)
    return ckpt_fail_memory(&handle->failure, (double)saved.ranks * sizeof(int), "a list of ranks");
  const bool played = play(handle, saved, &hand, deals, loss);
  free(hand.ranks);
  return played;
}

bool ckpt_other_ranks_verify(ckpt_handle *handle, Saved saved, Failure *loss) {
  return load(handle, saved, false, loss);
}

bool ckpt_other_ranks_deal(ckpt_handle *handle, Saved saved, Failure *loss) {
  return load(handle, saved, true, loss);
}
