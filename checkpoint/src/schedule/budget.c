#include "schedule/budget.h"

#include "schedule/placement.h"

#include <inttypes.h>
#include <math.h>

#include "array.h"

// More than any machine has, and small enough to add to.
static const int64_t BOUNDLESS = INT64_MAX / 4;

const char *ckpt_options_objection(const ckpt_options *options, int64_t steps) {
  const ckpt_strategy strategy = options->strategy;
  if (options->rank < 0 || options->rank >= options->ranks) return "rank must be 0 to ranks - 1";
  if ((unsigned)strategy > CKPT_RESILIENT) return "the strategy is unknown";
  if (!ckpt_placement(options->schedule)) return "the schedule is unknown";
  if ((unsigned)options->compression > CKPT_LOSSLESS) return "the compression is unknown";
  if ((unsigned)options->tape > CKPT_TAPE_ON_DISK) return "the place of the tape is unknown";
  if ((unsigned)options->tape_precision > CKPT_SINGLE) return "the tape's precision is unknown";
  if (options->levels != 2 && options->levels != 3) return "there must be 2 or 3 levels";
  if (options->levels == 3 && !ckpt_has_archive(options)) return "three levels need an archive";
  if (options->ranks_per_file < 1) return "a file needs at least one rank";
  if (options->memory < 0) return "the memory cannot be negative";
  if (options->memory == 0 && options->snapshots < 1) return "at least one snapshot is needed";
  if (options->stride < 0 || options->min_stride < 0 || options->max_stride < 0)
    return "a stride cannot be negative";
  if (options->max_stride > 0 && options->min_stride > options->max_stride)
    return "the least stride exceeds the greatest";
  if (options->max_distance < 0) return "the greatest distance cannot be negative";
  if (options->adjoint_interval < 0) return "the adjoint interval cannot be negative";
  if (options->disk_limit < 0 || options->disk_reserve < 0)
    return "the disk's limit and reserve cannot be negative";
  if (!isfinite(options->bandwidth) || options->bandwidth < 0)
    return "the bandwidth must be finite and not negative";
  if (!(options->tolerance >= 0)) return "the tolerance cannot be negative";
  return steps < CKPT_UNKNOWN_STEPS ? "the number of steps cannot be negative" : NULL;
}

int64_t ckpt_budget_state_buffer(const Budget *budget, Sizes sizes) {
  return budget->uses_disk ? sizes.state : 0;
}

int64_t ckpt_budget_adjoint_buffer(const Budget *budget, Sizes sizes, bool reversed) {
  return budget->resumable && reversed ? ckpt_max(sizes.state, sizes.adjoint) : 0;
}

bool ckpt_budget_allows_tape(const ckpt_options *options, int64_t tape_bytes, int64_t steps,
                             Failure *failure) {
  if (options->memory == 0 || tape_bytes == 0 || steps <= options->memory / tape_bytes) return true;
  return ckpt_fail(failure, CKPT_ERROR_ARGUMENT,
                   "taping all of %" PRId64 " steps takes %.0f bytes, but the memory is %" PRId64,
                   steps, (double)steps * (double)tape_bytes, options->memory);
}

static bool find_room(const ckpt_options *options, const Demand *demand, Budget *budget,
                      Failure *failure) {
  const Sizes sizes = demand->largest;
  Room *room = &budget->rules.room;
  *room = (Room){0, ckpt_max(sizes.snapshot, 1), ckpt_max(sizes.tape, 1), demand->reruns};
  room->bytes = ckpt_min(options->snapshots, BOUNDLESS / room->snapshot_bytes);
  budget->tail_bytes = room->bytes *= room->snapshot_bytes;
  if (options->memory == 0) return true;

  const bool spare_tape = options->strategy != CKPT_TWOLEVEL || demand->reruns;
  const int64_t beside = budget->buffer_bytes + (spare_tape && demand->reversed ? sizes.tape : 0);
  const bool needs_snapshot = demand->reversed && options->strategy != CKPT_ALL;
  const int64_t least = needs_snapshot ? beside + sizes.snapshot : budget->buffer_bytes;
  room->bytes = ckpt_max(ckpt_min(options->memory, BOUNDLESS) - beside, room->snapshot_bytes);
  budget->tail_bytes = room->bytes - (spare_tape ? 0 : sizes.tape);
  if (options->memory >= least) return true;
  return ckpt_fail(failure, CKPT_ERROR_ARGUMENT,
                   "a memory of %" PRId64 " bytes is too small: this strategy needs %" PRId64
                   ", with snapshots of %" PRId64,
                   options->memory, least, sizes.snapshot);
}

static void bound_strides(const ckpt_options *options, const Demand *demand, Budget *budget) {
  const Room *room = &budget->rules.room;
  const bool tapes = ckpt_placement(options->schedule)->tapes && demand->largest.tape > 0;
  const int64_t one_pass =
      ckpt_max(ckpt_room_snapshots(room) + 1, tapes ? ckpt_room_pass(room, 0) : 0);
  const bool twolevel = options->strategy == CKPT_TWOLEVEL;
  const int64_t most = twolevel ? options->max_stride : options->max_distance;
  budget->longest_stride = most > 0 ? ckpt_min(most, BOUNDLESS) : BOUNDLESS;
  budget->shortest_stride =
      ckpt_min(options->min_stride > 0 ? options->min_stride : one_pass, budget->longest_stride);
  if (twolevel && options->stride > 0)
    budget->shortest_stride = budget->longest_stride = ckpt_min(options->stride, BOUNDLESS);
}

// A tape on disk needs at least two slots, since one is filled while another is written.
static int64_t count_tape_slots(const ckpt_options *options, const Demand *demand,
                                const Room *room) {
  const int64_t slots = room->bytes / room->tape_bytes;
  const bool spools = options->tape == CKPT_TAPE_ON_DISK && options->strategy == CKPT_TWOLEVEL &&
                      demand->reversed && demand->largest.tape > 0 && slots >= 2;
  if (!spools) return 0;
  return demand->steps == CKPT_UNKNOWN_STEPS ? slots : ckpt_min(slots, demand->steps);
}

static bool allows_steps(const ckpt_options *options, const Demand *demand, const Rules *rules,
                         Failure *failure) {
  const ckpt_strategy strategy = options->strategy;
  const int64_t steps = demand->steps, snapshots = ckpt_room_snapshots(&rules->room);
  if (strategy == CKPT_ALL)
    return ckpt_budget_allows_tape(options, demand->largest.tape, steps, failure);
  if (steps == CKPT_UNKNOWN_STEPS && (strategy == CKPT_OFFLINE || strategy == CKPT_RESILIENT))
    return ckpt_fail(failure, CKPT_ERROR_ARGUMENT,
                     "the %s strategy needs the number of steps in advance",
                     strategy == CKPT_OFFLINE ? "offline" : "resilient");
  if (rules->max_distance == 0 || (steps - 1) / rules->max_distance < snapshots) return true;
  return ckpt_fail(failure, CKPT_ERROR_ARGUMENT,
                   "%" PRId64 " snapshots at most %" PRId64 " steps apart cannot cover %" PRId64
                   " steps; the distance must be at least %" PRId64,
                   snapshots, rules->max_distance, steps, (steps - 1) / snapshots + 1);
}

bool ckpt_budget(const ckpt_options *options, const Demand *demand, Budget *budget,
                 Failure *failure) {
  const ckpt_strategy strategy = options->strategy;
  const bool has_disk = strategy == CKPT_TWOLEVEL || strategy == CKPT_RESILIENT;
  const bool resumable = has_disk && options->name && options->name[0];
  const bool has_schedule = strategy == CKPT_TWOLEVEL || strategy == CKPT_OFFLINE;
  *budget = (Budget){
      .rules = {.placement = ckpt_placement(has_schedule ? options->schedule : CKPT_REVOLVE),
                .stages = demand->stages,
                .max_distance = strategy == CKPT_RESILIENT ? options->max_distance : 0},
      .uses_disk = has_disk && (demand->reversed || resumable),
      .resumable = resumable};
  budget->buffer_bytes = ckpt_budget_state_buffer(budget, demand->largest) +
                         ckpt_budget_adjoint_buffer(budget, demand->largest, demand->reversed);
  if (!find_room(options, demand, budget, failure)) return false;
  bound_strides(options, demand, budget);
  budget->tape_slots = count_tape_slots(options, demand, &budget->rules.room);
  budget->has_three_levels = budget->uses_disk && options->levels == 3;
  return !demand->reversed || allows_steps(options, demand, &budget->rules, failure);
}
