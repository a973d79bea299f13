#include "setup.h"

#include <math.h>
#include <string.h>
#include <time.h>
#include <unistd.h>
#include <xxhash.h>

#include "directory.h"
#include "strategy.h"

static const Strategy *find_strategy(ckpt_strategy strategy) {
  switch (strategy) {
  case CKPT_TWOLEVEL:
    return &ckpt_strategy_twolevel;
  case CKPT_OFFLINE:
    return &ckpt_strategy_offline;
  case CKPT_ALL:
    return &ckpt_strategy_all;
  }
  return NULL;
}

// Why no run is possible, or NULL.
static const char *objection(const ckpt_options *options, const ckpt_callbacks *callbacks,
                             int64_t steps) {
  if (options->rank < 0 || options->rank >= options->ranks) return "rank must be 0 to ranks - 1";
  if (options->ranks > 1 && !callbacks->agree) return "several ranks need an agree callback";
  if (!callbacks->step || !callbacks->reverse) return "the step and reverse callbacks are needed";
  if (!find_strategy(options->strategy)) return "the strategy is unknown";
  if (options->schedule != CKPT_REVOLVE) return "the schedule is unknown";
  if (options->snapshots < 1) return "at least one snapshot is needed";
  if (options->stride < 0 || options->min_stride < 0) return "a stride cannot be negative";
  if (!isfinite(options->bandwidth) || options->bandwidth < 0)
    return "the bandwidth must be finite and not negative";
  if (steps < CKPT_UNKNOWN_STEPS) return "the number of steps cannot be negative";
  if (steps == CKPT_UNKNOWN_STEPS && options->strategy == CKPT_OFFLINE)
    return "the offline strategy needs the number of steps in advance";
  if (steps == CKPT_UNKNOWN_STEPS && !callbacks->finished)
    return "a run of unknown length needs a finished callback";
  if (options->strategy != CKPT_TWOLEVEL) return NULL;
  if (!options->directory[0]) return "the twolevel strategy needs a directory";
  if (strlen(options->directory) >= DIRECTORY_PATH_BYTES) return "the directory's path is too long";
  return NULL;
}

static int64_t hash_words(const int64_t *words, size_t bytes) {
  return (int64_t)(XXH3_64bits(words, bytes) >> 1);
}

static int64_t propose_identity(const ckpt_handle *handle) {
  struct timespec now;
  clock_gettime(CLOCK_REALTIME, &now);
  const int64_t words[] = {now.tv_sec, now.tv_nsec, getpid(), (int64_t)(intptr_t)handle,
                           handle->run_identity};
  return hash_words(words, sizeof words);
}

static bool refuse_together(ckpt_handle *handle, const char *reason) {
  Failure failure;
  ckpt_fail(&failure, CKPT_ERROR_ARGUMENT, "%s", reason);
  return ckpt_fail_together(handle, &failure);
}

// Collective. Ranks that followed different schedules would hang, so that is ruled out here.
static bool compare_ranks(ckpt_handle *handle) {
  const ckpt_options *options = &handle->options;
  const int64_t choices[] = {options->strategy,    options->schedule,   options->snapshots,
                             options->stride,      options->min_stride, options->ranks,
                             handle->planned_steps};
  const int64_t digest = hash_words(choices, sizeof choices);
  enum { DIGEST, MINUS_DIGEST, IDENTITY, SNAPSHOT_BYTES, TAPE_BYTES, COUNT };
  int64_t values[COUNT] = {[DIGEST] = digest,
                           [MINUS_DIGEST] = -digest,
                           [IDENTITY] = propose_identity(handle),
                           [SNAPSHOT_BYTES] = (int64_t)handle->snapshot_bytes,
                           [TAPE_BYTES] = (int64_t)handle->tape_bytes};
  if (!ckpt_largest(handle, values, COUNT)) return false;
  if (values[DIGEST] != -values[MINUS_DIGEST])
    return refuse_together(handle, "the ranks differ in their options or number of steps");
  handle->run_identity = values[IDENTITY];
  handle->report.snapshot_bytes = values[SNAPSHOT_BYTES];
  handle->report.tape_bytes = values[TAPE_BYTES];
  return true;
}

// Collective. Sums the snapshots' sizes with a maximum alone, by giving each rank its own entry.
// An entry that stays empty shows that two ranks have one number, and would share their files.
static bool take_census(ckpt_handle *handle) {
  enum { BATCH = 512 };
  const int64_t rank = handle->options.rank, ranks = handle->options.ranks;
  handle->total_snapshot_bytes = 0;
  for (int64_t first = 0; first < ranks; first += BATCH) {
    const int count = ranks - first < BATCH ? (int)(ranks - first) : BATCH;
    int64_t sizes[BATCH];
    for (int i = 0; i < count; i++)
      sizes[i] = first + i == rank ? (int64_t)handle->snapshot_bytes : -1;
    if (!ckpt_largest(handle, sizes, count)) return false;
    for (int i = 0; i < count; i++) {
      if (sizes[i] < 0) return refuse_together(handle, "the ranks' numbers are not all different");
      handle->total_snapshot_bytes += (double)sizes[i];
    }
  }
  return true;
}

bool ckpt_set_up_run(ckpt_handle *handle, int64_t steps) {
  const char *reason = objection(&handle->options, &handle->callbacks, steps);
  if (reason) return ckpt_fail(&handle->failure, CKPT_ERROR_ARGUMENT, "%s", reason);
  handle->planned_steps = steps;
  handle->snapshot_bytes = ckpt_regions_bytes(&handle->regions, SET_SNAPSHOT);
  handle->tape_bytes = ckpt_regions_bytes(&handle->regions, SET_TAPE);
  if (!ckpt_vote(handle, NULL) || !compare_ranks(handle) || !take_census(handle)) return false;
  handle->strategy = find_strategy(handle->options.strategy);
  return handle->strategy->begin(handle);
}
