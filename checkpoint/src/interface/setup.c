#include "interface/setup.h"

#include <string.h>
#include <time.h>
#include <unistd.h>

#include "array.h"
#include "levels/levels.h"
#include "levels/spool.h"
#include "run/events.h"
#include "strategy/strategy.h"
#include "sweep/actions.h"

static bool refuse(ckpt_handle *handle, const char *reason) {
  return !reason || ckpt_fail(&handle->failure, CKPT_ERROR_ARGUMENT, "%s", reason);
}

static const char *objection(const ckpt_handle *handle, int64_t steps) {
  const ckpt_options *options = &handle->options;
  if (options->ranks > 1 && !handle->callbacks.agree) return "several ranks need an agree callback";
  if (strlen(options->directory) >= DIRECTORY_PATH_BYTES) return "the directory's path is too long";
  if (strlen(options->archive) >= DIRECTORY_PATH_BYTES) return "the archive's path is too long";
  return ckpt_options_objection(options, steps);
}

static int64_t hash_words(const int64_t *words, size_t bytes) {
  return (int64_t)(XXH3_64bits(words, bytes) >> 1);
}

// Of everything that decides which calls and votes are made.
static int64_t digest_choices(const ckpt_handle *handle, int64_t steps) {
  const ckpt_options *options = &handle->options;
  const ckpt_callbacks *callbacks = &handle->callbacks;
  const int64_t choices[] = {options->strategy,
                             options->schedule,
                             options->snapshots,
                             options->memory,
                             options->stride,
                             options->min_stride,
                             options->max_stride,
                             options->max_distance,
                             options->adjoint_interval,
                             options->ranks,
                             options->tape,
                             options->tape_precision,
                             options->levels,
                             options->ranks_per_file,
                             (int64_t)XXH3_64bits(options->name, strlen(options->name)),
                             !options->directory[0],
                             !callbacks->reverse,
                             !callbacks->flush,
                             !callbacks->resumed,
                             !callbacks->norm,
                             !callbacks->deal,
                             steps};
  return hash_words(choices, sizeof choices);
}

static void measure(ckpt_handle *handle) {
  const Regions *regions = &handle->regions;
  Sizes *sizes = &handle->sizes;
  sizes->snapshot = ckpt_regions_bytes(regions, SET_SNAPSHOT);
  sizes->state = sizes->snapshot + ckpt_regions_bytes(regions, SET_FIRST_RUN);
  sizes->adjoint = ckpt_regions_bytes(regions, SET_ADJOINT);
  sizes->tape = ckpt_regions_tape_bytes(regions, handle->options.tape_precision);
}

// Collective. Ranks that followed different schedules would hang, so that is ruled out here.
static bool compare_ranks(ckpt_handle *handle, int64_t steps) {
  const Regions *regions = &handle->regions;
  struct timespec now;
  clock_gettime(CLOCK_REALTIME, &now);
  const int64_t time = (int64_t)now.tv_sec * 1000000000 + now.tv_nsec;
  const int64_t unique[] = {time, getpid(), (int64_t)(intptr_t)handle, handle->run_identity};
  const int64_t digest = digest_choices(handle, steps);
  enum { DIGEST, MINUS_DIGEST, TIME, TAG, SNAPSHOT, TAPE, ADJOINT, STATE, BEFORE, AFTER, COPIES };
  int64_t values[] = {
      [DIGEST] = digest,
      [MINUS_DIGEST] = -digest,
      [TIME] = ckpt_max(time, handle->run_identity + 1),
      [TAG] = hash_words(unique, sizeof unique),
      [SNAPSHOT] = handle->sizes.snapshot,
      [TAPE] = handle->sizes.tape,
      [ADJOINT] = handle->sizes.adjoint,
      [STATE] = handle->sizes.state,
      [BEFORE] = ckpt_regions_have(regions, SET_TAPE_BEFORE),
      [AFTER] = ckpt_regions_have(regions, SET_TAPE_AFTER),
      [COPIES] = ckpt_regions_can_fail(regions),
  };
  if (!ckpt_allreduce_max(handle, values, sizeof values / sizeof *values)) return false;
  if (values[DIGEST] != -values[MINUS_DIGEST])
    return ckpt_refuse_together(handle,
                                "the ranks differ in their options, callbacks or number of steps");
  handle->run_identity = values[TIME];
  handle->unnamed_tag = (uint64_t)values[TAG];
  handle->copies_can_fail = values[COPIES];
  handle->demand =
      (Demand){.largest = {values[SNAPSHOT], values[TAPE], values[ADJOINT], values[STATE]},
               .reruns = values[AFTER],
               .stages = values[AFTER] && values[BEFORE],
               .reversed = handle->callbacks.reverse != NULL,
               .steps = steps};
  return true;
}

bool ckpt_introduce_ranks(ckpt_handle *handle, int64_t steps) {
  measure(handle);
  return refuse(handle, objection(handle, steps)) && ckpt_vote(handle, NULL) &&
         compare_ranks(handle, steps) &&
         ckpt_allreduce_sum(handle, handle->sizes.state, &handle->total_state_bytes);
}

static const Strategy *choose_strategy(const ckpt_handle *handle) {
  static const Strategy keep_nothing = {0};
  static const Strategy *const strategies[] = {[CKPT_TWOLEVEL] = &ckpt_strategy_twolevel,
                                               [CKPT_OFFLINE] = &ckpt_strategy_offline,
                                               [CKPT_ALL] = &ckpt_strategy_all,
                                               [CKPT_ONLINE] = &ckpt_strategy_online,
                                               [CKPT_RESILIENT] = &ckpt_strategy_resilient};
  if (handle->demand.reversed) return strategies[handle->options.strategy];
  return handle->budget.resumable ? &ckpt_strategy_twolevel : &keep_nothing;
}

static const char *objection_to_run(const ckpt_handle *handle) {
  if (!handle->callbacks.step) return "the step callback is needed";
  if (handle->demand.steps == CKPT_UNKNOWN_STEPS && !handle->callbacks.finished)
    return "a run of unknown length needs a finished callback";
  if (handle->budget.uses_disk && !handle->options.directory[0])
    return "the twolevel and resilient strategies need a directory";
  return NULL;
}

static void warn_of_idle_tape(ckpt_handle *handle) {
  const ckpt_options *options = &handle->options;
  const Demand *demand = &handle->demand;
  if (options->tape != CKPT_TAPE_ON_DISK || !demand->reversed || demand->steps == 0 ||
      ckpt_spools(handle))
    return;
  Failure cause;
  ckpt_fail(&cause, CKPT_ERROR_ARGUMENT, "a tape on disk needs %s",
            options->strategy != CKPT_TWOLEVEL ? "the twolevel strategy"
            : demand->largest.tape == 0        ? "something to tape"
                                               : "the memory for two entries");
  ckpt_event_warning(handle, 0, &cause, "it stays in memory");
}

bool ckpt_set_up_run(ckpt_handle *handle, int64_t steps) {
  if (!ckpt_introduce_ranks(handle, steps)) return false;
  handle->report.snapshot_bytes = handle->demand.largest.snapshot;
  handle->report.tape_bytes = handle->demand.largest.tape;
  if (!ckpt_budget(&handle->options, &handle->demand, &handle->budget, &handle->failure) ||
      !refuse(handle, objection_to_run(handle)))
    return false;
  warn_of_idle_tape(handle);
  handle->strategy = choose_strategy(handle);
  handle->schedule.rules = handle->budget.rules;
  if (handle->options.memory > 0)
    handle->memory.limit = (size_t)(handle->options.memory - handle->budget.buffer_bytes);
  return ckpt_reserve(handle, (Place){0, 0}) &&
         (!handle->budget.uses_disk || ckpt_levels_open(handle));
}
