// The performance model of two and three levels, with the tape in memory or on disk.
#include <math.h>

#include "array.h"
#include "schedule/forecast.h"
#include "schedule/spooling.h"
#include "schedule/subdivision.h"
#include "schedule/tail.h"

// How the first sweep divides the run: so many full strides, and a last one.
typedef struct {
  int64_t stride, full, last;
  int64_t evicted; // with three levels, the first strides have left the disk tier by the end
} Division;

static bool add_strides(Forecast *forecast, int64_t steps, int64_t count, double *seconds) {
  if (steps == 0 || count == 0) return true;
  if (!ckpt_schedule_start(&forecast->schedule, (Span){.end = steps}, &forecast->failure))
    return false;
  *seconds = ckpt_forecast_add(forecast, &forecast->schedule, count);
  return true;
}

// Adds a tail of this many steps, or leaves 0 of them if it would not pay.
static bool add_tail(Forecast *forecast, int64_t *steps) {
  Schedule schedule = {0};
  bool pays = false;
  const bool started = forecast->workload->open_ended ||
                       ckpt_tail_start(&schedule, &forecast->budget, (Span){.end = *steps}, &pays,
                                       &forecast->failure);
  if (started && pays) ckpt_forecast_add(forecast, &schedule, 1);
  if (!pays) *steps = 0;
  ckpt_schedule_free(&schedule);
  return started;
}

// The tail starts once no more steps are left than a stride is known to have.
static bool reverse_in_memory(Forecast *forecast, Division division) {
  const int64_t steps = forecast->workload->steps, stride = division.stride;
  const int64_t full = division.full - division.evicted, kept = steps - division.evicted * stride;
  int64_t tail = steps / 2 >= stride ? ckpt_max(stride, division.last / 2)
                                     : ckpt_max(forecast->budget.shortest_stride, steps / 2);
  tail = ckpt_min(tail, kept);
  if (!add_tail(forecast, &tail)) return false;
  const int64_t rest = kept - tail;
  if (rest == 0) return true;
  const int64_t whole = ckpt_min(full, (rest - 1) / stride);
  double seconds = 0;
  if (!add_strides(forecast, rest - whole * stride, 1, &seconds) ||
      !add_strides(forecast, stride, whole, &seconds))
    return false;
  // The last snapshot is not read, and without a tail neither is the one before.
  const double transfer = forecast->transfer_seconds * (1 + forecast->adjoint_share);
  if (whole > 0)
    forecast->reverse_wait = (double)(full - (tail == 0)) * ckpt_excess(transfer, seconds);
  return true;
}

// Returns how many of a stride's last steps are taped, and leaves the backlog of its end.
static int64_t spool_stride(Spooling *spooling, int64_t steps, int64_t allowance) {
  for (int64_t entries = steps; entries > 0; entries--) {
    if (entries <= allowance && ckpt_spooling_starts(*spooling, entries)) {
      const double behind = (double)entries * (spooling->entry_time - 1);
      spooling->backlog = fmax(0, spooling->backlog + behind);
      return entries;
    }
    spooling->backlog = fmax(0, spooling->backlog - 1);
  }
  return 0;
}

// Follows the first sweep's rules, stride by stride. Where the run may end anywhere, its last
// stride is taped as the others are.
static bool reverse_with_spool(Forecast *forecast, Division division) {
  const ckpt_workload *workload = forecast->workload;
  const int64_t slots = forecast->budget.tape_slots;
  const int64_t end = workload->steps - (workload->open_ended ? 0 : slots);
  const bool yields = !ckpt_forecast_moves_files(forecast);
  Spooling spooling = {slots, forecast->entry_seconds / workload->step_seconds, 0};
  double room =
      ckpt_forecast_spare_bytes(forecast, division.full + 1) / forecast->total_entry_bytes;
  double seconds = 0;
  int64_t *written = &forecast->prediction->tape_entries_written;
  forecast->memory_bytes = (double)slots * (double)forecast->tape_bytes;
  for (int64_t i = division.evicted; i <= division.full && i * division.stride < end; i++) {
    const int64_t left = end - i * division.stride;
    const int64_t steps = i < division.full ? ckpt_min(left, division.stride) : left;
    const int64_t planned = workload->open_ended ? ckpt_max(steps, division.stride) : steps;
    const double allowance = fmin((double)planned, room * (double)steps / (double)left);
    if (yields) spooling.backlog += forecast->transfer_seconds / workload->step_seconds;
    const int64_t entries =
        ckpt_max(0, spool_stride(&spooling, planned, (int64_t)allowance) - (planned - steps));
    if (!add_strides(forecast, steps - entries, 1, &seconds)) return false;
    forecast->reverse_wait +=
        ckpt_excess((double)entries * forecast->entry_seconds,
                    (double)(entries + slots) * workload->adjoint_step_seconds);
    ckpt_forecast_count_files(forecast, entries > 0);
    room -= (double)entries;
    *written += entries;
  }
  int64_t *bytes = &forecast->prediction->disk_bytes;
  *bytes = ckpt_saturate((double)*bytes + (double)*written * forecast->total_entry_bytes);
  return true;
}

// The archive takes every so many of the snapshots. Where the others have left the disk tier, they
// are laid again if that pays.
static bool add_archive(Forecast *forecast, Division *division) {
  ckpt_prediction *prediction = forecast->prediction;
  const double stride_seconds = (double)division->stride * forecast->workload->step_seconds;
  const int64_t every =
      ckpt_min(ckpt_max(1, ckpt_saturate(ceil(forecast->archive_seconds / stride_seconds))),
               division->full + 1);
  const int64_t allowed = ckpt_forecast_allowed_files(forecast);
  const int64_t gone = ckpt_max(0, division->full + 1 - allowed);
  const int64_t spans = ckpt_min((gone + every - 1) / every, division->full / every);
  prediction->archive_stride = every * division->stride;
  ckpt_forecast_keep_files(forecast, division->full / every + 1);
  prediction->archive_bytes = prediction->disk_bytes;
  division->evicted = spans * every;
  ckpt_forecast_keep_files(forecast, division->full + 1 - gone);
  if (spans == 0) return true;
  Subdivision subdivision;
  if (!ckpt_subdivide(&forecast->schedule, &forecast->budget, prediction->archive_stride, allowed,
                      &subdivision, &forecast->failure))
    return false;
  ckpt_forecast_add_replays(forecast, subdivision.replayed_steps, spans);
  return true;
}

bool ckpt_predict_twolevel(Forecast *forecast) {
  const ckpt_workload *workload = forecast->workload;
  const Budget *budget = &forecast->budget;
  const double transfer = forecast->transfer_seconds;
  const int64_t natural = ckpt_saturate(transfer / workload->step_seconds + 0.5);
  const int64_t stride =
      ckpt_min(ckpt_max(natural, budget->shortest_stride), budget->longest_stride);
  int64_t full = (workload->steps - 1) / stride;
  if (!budget->has_three_levels) full = ckpt_min(full, ckpt_forecast_allowed_files(forecast) - 1);
  Division division = {stride, full, workload->steps - full * stride, 0};
  forecast->prediction->stride = full > 0 ? ckpt_max(stride, division.last) : division.last;
  forecast->prediction->stride_count = full + 1;
  forecast->memory_bytes = (double)workload->snapshot_bytes;
  // A stride that follows the disk never waits for it.
  if (stride == budget->longest_stride)
    forecast->forward_wait =
        (double)full * ckpt_excess(transfer, (double)stride * workload->step_seconds);
  if (!budget->has_three_levels)
    ckpt_forecast_keep_files(forecast, full + 1);
  else if (!add_archive(forecast, &division))
    return false;
  return (budget->tape_slots > 0 ? reverse_with_spool : reverse_in_memory)(forecast, division);
}
