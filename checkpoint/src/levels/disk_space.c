#include "levels/disk_space.h"

#include <inttypes.h>
#include <math.h>

#include "array.h"
#include "levels/strides.h"

typedef struct {
  int64_t step, ranks;
} Sharers;

static bool count_sharers(void *context, const Directory *directory, FileName name) {
  (void)directory;
  Sharers *sharers = context;
  if (ckpt_keys_are_same(name.key, (Key){RECORD_STATE, sharers->step}))
    sharers->ranks += name.ranks.count;
  return true;
}

// Returns the share of the ranks that write to this rank's disk, which may serve all of them or
// only one node. The names of a snapshot's files there tell.
static double share_on(const Strides *strides, Tier tier) {
  const Disk *disk = &strides->disk;
  const Stride *latest = ckpt_strides_latest(strides);
  const bool has_latest = latest->whole && (tier == TIER_ARCHIVE || !disk->moves_files);
  Sharers sharers = {has_latest ? latest->start : 0, 0};
  ckpt_files_visit(&disk->tiers[tier], disk->tag, count_sharers, &sharers, &(Failure){0});
  return sharers.ranks > 0 && sharers.ranks < disk->ranks ? (double)sharers.ranks / disk->ranks : 1;
}

// Bytes are those of all ranks together.
typedef struct {
  Tier tier;
  double bytes;   // beyond what is set aside
  double leaving; // are being removed
} Request;

// Returns how much is lacking, and says why.
static double shortfall(const ckpt_handle *handle, Request request, Failure *cause) {
  const Strides *strides = handle->strides;
  const Disk *disk = &strides->disk;
  const double file = (double)ckpt_layout_plain_bytes(disk, RECORD_STATE);
  double aside = file * (handle->budget.resumable + disk->moves_files);
  if (handle->budget.resumable && handle->demand.reversed)
    aside += 2 * (double)ckpt_layout_plain_bytes(disk, RECORD_ADJOINT);
  const double to_all_ranks = strides->total_file_bytes / file;
  const double needed = aside * to_all_ranks + request.bytes;

  const Spool *spool = &strides->spool;
  const double kept = (double)strides->kept_bytes * to_all_ranks +
                      (double)ckpt_spool_count(spool, 0) * spool->total_entry_bytes;
  const int64_t limit = handle->options.disk_limit;
  const double beyond_limit = limit > 0 ? kept + needed - (double)limit : 0;

  const Directory *directory = &disk->tiers[request.tier];
  const double free_bytes = ckpt_directory_free_bytes(directory);
  const double coming =
      (double)ckpt_spool_count(spool, spool->unwritten) * spool->total_entry_bytes;
  const double wanted = needed + (double)handle->options.disk_reserve + coming - request.leaving;
  const double beyond_disk =
      free_bytes >= wanted ? 0 : wanted - free_bytes / share_on(strides, request.tier);
  if (beyond_limit > 0)
    ckpt_fail(cause, CKPT_ERROR_IO,
              "another snapshot would exceed the disk limit of %" PRId64 " bytes", limit);
  else if (beyond_disk > 0)
    ckpt_fail(cause, CKPT_ERROR_IO, "the disk of '%.800s' is nearly full, with %.0f bytes free",
              directory->path, free_bytes);
  return fmax(0, fmax(beyond_limit, beyond_disk));
}

static bool vote_on(ckpt_handle *handle, Request request, Vote *vote, Failure *cause) {
  *cause = (Failure){0};
  const double lack = shortfall(handle, request, cause);
  *vote = (Vote){.claim = ckpt_claim(handle, cause), .value = (int64_t)fmin(ceil(lack), 0x1p62)};
  return ckpt_vote(handle, vote);
}

static Tier tier_of_snapshots(const Strides *strides) {
  return strides->disk.moves_files ? TIER_ARCHIVE : TIER_DISK;
}

// With three levels, removes the disk tier's oldest snapshot that can be spared, and returns
// whether there was one. If the archive lacks it, its stride joins the one before.
static bool evict_snapshot(ckpt_handle *handle) {
  Strides *strides = handle->strides;
  for (int64_t i = 0; handle->budget.has_three_levels && i < strides->count; i++) {
    Stride *stride = &strides->items[i];
    const Key key = {RECORD_STATE, stride->start};
    const bool is_archived = ckpt_archive_has(handle, key);
    const bool is_needed = i == 0 || i == strides->count - 1 || ckpt_archive_wants(handle, key);
    if (stride->bytes == 0 || (is_needed && !is_archived)) continue;
    ckpt_strides_remove_files(handle, stride);
    ckpt_removals_finish(handle);
    if (!is_archived) ckpt_strides_forget(strides, stride);
    return true;
  }
  return false;
}

// The solver does not wait for the tape's files to go, so they count as gone.
static bool evict_tape(ckpt_handle *handle, Request *request) {
  const Spool *spool = &handle->strides->spool;
  const Segment oldest = spool->segments[0];
  const int64_t written = ckpt_max(0, ckpt_min(oldest.end, spool->unwritten) - oldest.first);
  if (request->tier == TIER_DISK) request->leaving += (double)written * spool->total_entry_bytes;
  return ckpt_spool_discard(handle, 0);
}

bool ckpt_space_make(ckpt_handle *handle, Failure *cause) {
  Strides *strides = handle->strides;
  Request request = {tier_of_snapshots(strides), strides->total_file_bytes, 0};
  for (Vote vote;;) {
    if (!vote_on(handle, request, &vote, cause)) return false;
    if (!vote.claim) return true;
    if (strides->spool.count > 0) {
      if (!evict_tape(handle, &request)) return false;
    } else if (!(evict_snapshot(handle) && ckpt_vote(handle, NULL))) {
      return !handle->failure_is_agreed && ckpt_share_failure(handle, vote.claim, cause);
    }
  }
}

// Finds the share of the last `bytes` of a request that there is room for.
static bool find_share(ckpt_handle *handle, Request request, double bytes, double *share) {
  Vote vote;
  if (!vote_on(handle, request, &vote, &(Failure){0})) return false;
  *share = bytes > (double)vote.value ? 1 - (double)vote.value / bytes : 0;
  return true;
}

bool ckpt_space_for_snapshots(ckpt_handle *handle, int64_t wanted, int64_t *snapshots) {
  const double bytes = (double)wanted * handle->strides->total_file_bytes;
  double share;
  ckpt_removals_finish(handle);
  if (!ckpt_vote(handle, NULL) ||
      !find_share(handle, (Request){TIER_DISK, bytes, 0}, bytes, &share))
    return false;
  *snapshots = (int64_t)(share * (double)wanted);
  return true;
}

bool ckpt_space_for_tape(ckpt_handle *handle, int64_t state, int64_t *entries) {
  const Strides *strides = handle->strides;
  const int64_t stride = handle->budget.shortest_stride;
  const bool is_open_ended = handle->demand.steps == CKPT_UNKNOWN_STEPS;
  const int64_t steps = is_open_ended ? stride : strides->spool.kept_from - state;
  const int64_t snapshots = is_open_ended ? 2 : (handle->demand.steps - state - 1) / stride + 1;
  const double bytes = (double)steps * strides->spool.total_entry_bytes;
  const Request request = {TIER_DISK, bytes + (double)snapshots * strides->total_file_bytes, 0};
  double share = 0;
  if (steps > 0 && !find_share(handle, request, bytes, &share)) return false;
  *entries = (int64_t)(share * (double)ckpt_min(steps, stride));
  return true;
}
