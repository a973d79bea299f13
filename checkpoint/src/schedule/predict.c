// The performance model: a dry run of the schedule, priced by the workload's times.
#include <math.h>
#include <stdio.h>

#include "array.h"
#include "schedule/budget.h"
#include "schedule/online.h"
#include "schedule/tail.h"

typedef struct {
  const ckpt_options *options;
  const ckpt_workload *workload;
  Budget budget;
  Schedule schedule;
  double total_bytes, transfer_seconds; // of one snapshot on all ranks
  double adjoint_share;                 // the adjoint state's size in snapshots, if it is saved
  double memory_bytes, forward_wait, reverse_wait;
  ckpt_prediction *prediction;
  Failure failure;
} Forecast;

static int64_t saturate(double value) {
  return value < 9e18 ? (int64_t)value : INT64_MAX;
}

static double excess(double seconds, double hidden) {
  return seconds > hidden ? seconds - hidden : 0;
}

// Adds `count` runs of a schedule that has just been started, and returns the time of one.
static double add_schedule(Forecast *forecast, Schedule *schedule, int64_t count) {
  const ckpt_workload *workload = forecast->workload;
  const Span span = schedule->span;
  const Tally tally =
      ckpt_schedule_dry_run(schedule, workload->snapshot_bytes, workload->tape_bytes);
  int64_t *total = &forecast->prediction->replayed_steps;
  const bool fits = tally.replayed_steps <= (INT64_MAX - *total) / count;
  *total = fits ? *total + count * tally.replayed_steps : INT64_MAX;
  if (tally.bytes > forecast->memory_bytes) forecast->memory_bytes = tally.bytes;
  return (double)tally.replayed_steps * workload->step_seconds +
         (double)(span.end - span.first) * workload->adjoint_step_seconds;
}

static bool start(Forecast *forecast, int64_t steps, bool first_sweep) {
  return ckpt_schedule_start(&forecast->schedule, (Span){0, steps, first_sweep},
                             &forecast->failure);
}

// In snapshots: the final state and two adjoint states; and with an archive, state 0 and the file
// in flight, which are on both tiers.
static double files_beside_strides(const Forecast *forecast) {
  const char *archive = forecast->options->archive;
  return (forecast->budget.resumable ? 1 + 2 * forecast->adjoint_share : 0) +
         (archive && archive[0] ? 2 : 0);
}

static int64_t allowed_files(const Forecast *forecast) {
  const double limit = (double)forecast->options->disk_limit;
  if (limit == 0 || forecast->total_bytes == 0) return INT64_MAX;
  return ckpt_max(1, saturate(limit / forecast->total_bytes - files_beside_strides(forecast)));
}

static void keep_files(Forecast *forecast, int64_t count) {
  forecast->prediction->stride_count = count;
  forecast->prediction->disk_bytes =
      saturate(((double)count + files_beside_strides(forecast)) * forecast->total_bytes);
}

// Adds a tail of this many steps, or leaves 0 of them if it would not pay.
static bool add_tail(Forecast *forecast, int64_t *steps) {
  Schedule schedule = {0};
  bool pays = false;
  const bool started = forecast->workload->open_ended ||
                       ckpt_tail_start(&schedule, &forecast->budget, (Span){.end = *steps}, &pays,
                                       &forecast->failure);
  if (started && pays) add_schedule(forecast, &schedule, 1);
  if (!pays) *steps = 0;
  ckpt_schedule_free(&schedule);
  return started;
}

static bool predict_twolevel(Forecast *forecast) {
  const ckpt_workload *workload = forecast->workload;
  const Budget *budget = &forecast->budget;
  const double transfer = forecast->transfer_seconds;
  const int64_t natural = saturate(transfer / workload->step_seconds + 0.5);
  const int64_t stride =
      ckpt_min(ckpt_max(natural, budget->shortest_stride), budget->longest_stride);
  const int64_t full = ckpt_min((workload->steps - 1) / stride, allowed_files(forecast) - 1);
  const int64_t last = workload->steps - full * stride;
  keep_files(forecast, full + 1);
  forecast->prediction->stride = full > 0 ? ckpt_max(stride, last) : last;
  forecast->memory_bytes = (double)workload->snapshot_bytes;
  // A stride that follows the disk never waits for it.
  if (stride == budget->longest_stride)
    forecast->forward_wait =
        (double)full * excess(transfer, (double)stride * workload->step_seconds);

  // The tail starts once no more steps are left than a stride is known to have.
  int64_t tail = workload->steps / 2 >= stride
                     ? ckpt_max(stride, last / 2)
                     : ckpt_max(budget->shortest_stride, workload->steps / 2);
  tail = ckpt_min(tail, workload->steps);
  if (!add_tail(forecast, &tail)) return false;
  const int64_t rest = workload->steps - tail;
  if (rest == 0) return true;
  const int64_t whole = ckpt_min(full, (rest - 1) / stride);
  if (!start(forecast, rest - whole * stride, false)) return false;
  add_schedule(forecast, &forecast->schedule, 1);
  if (whole == 0) return true;
  if (!start(forecast, stride, false)) return false;
  const double seconds = add_schedule(forecast, &forecast->schedule, whole);
  // The last snapshot is not read, and without a tail neither is the one before.
  forecast->reverse_wait =
      (double)(full - (tail == 0)) * excess(transfer * (1 + forecast->adjoint_share), seconds);
  return true;
}

static bool predict_offline(Forecast *forecast) {
  if (!start(forecast, forecast->workload->steps, true)) return false;
  add_schedule(forecast, &forecast->schedule, 1);
  return true;
}

// Each of the first sweep's snapshots waits for the write of the one before.
static bool predict_resilient(Forecast *forecast) {
  const ckpt_workload *workload = forecast->workload;
  if (!start(forecast, workload->steps, true)) return false;
  int64_t count = 1, latest = 0, longest = 0;
  for (Action action; (action = ckpt_schedule_next(&forecast->schedule)).kind != ACTION_TAPE;) {
    if (action.kind != ACTION_STORE || action.from == 0 || count == allowed_files(forecast))
      continue;
    const int64_t gap = action.from - latest;
    forecast->forward_wait +=
        excess(forecast->transfer_seconds, (double)gap * workload->step_seconds);
    longest = ckpt_max(longest, gap);
    latest = action.from;
    count++;
  }
  forecast->prediction->stride = ckpt_max(longest, workload->steps - latest);
  keep_files(forecast, count);
  return predict_offline(forecast);
}

static bool predict_online(Forecast *forecast) {
  Online online = {.snapshots = ckpt_room_snapshots(&forecast->budget.rules.room)};
  bool succeeded = start(forecast, forecast->workload->steps, true);
  for (int64_t state = 0; succeeded && state < forecast->workload->steps; state++)
    if ((succeeded = ckpt_online_reserve(&online, &forecast->failure)))
      ckpt_online_visit(&online, state);
  if (succeeded) {
    ckpt_online_hand_over(&online, &forecast->schedule);
    add_schedule(forecast, &forecast->schedule, 1);
  }
  ckpt_online_free(&online);
  return succeeded;
}

static bool predict_strategy(Forecast *forecast) {
  const ckpt_workload *workload = forecast->workload;
  if (workload->steps == 0) return true;
  forecast->prediction->stride = workload->steps;
  forecast->prediction->stride_count = 1;
  switch (forecast->options->strategy) {
  case CKPT_TWOLEVEL:
    return predict_twolevel(forecast);
  case CKPT_OFFLINE:
    return predict_offline(forecast);
  case CKPT_ONLINE:
    return predict_online(forecast);
  case CKPT_RESILIENT:
    return predict_resilient(forecast);
  case CKPT_ALL:
    forecast->memory_bytes = (double)workload->steps * (double)workload->tape_bytes;
  }
  return true;
}

static const char *objection(const ckpt_workload *workload) {
  const int64_t sizes[] = {workload->snapshot_bytes, workload->tape_bytes, workload->adjoint_bytes};
  if (workload->steps < 0) return "a prediction needs the number of steps";
  for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++)
    if (sizes[i] < 0 || sizes[i] > INT64_MAX / 8) return "a size is negative or impossibly large";
  if (workload->total_snapshot_bytes < 0) return "a size is negative or impossibly large";
  if (!(workload->step_seconds > 0) || !(workload->adjoint_step_seconds >= 0) ||
      !isfinite(workload->step_seconds + workload->adjoint_step_seconds))
    return "a step must take a positive and finite time";
  return workload->bandwidth >= 0 ? NULL : "the bandwidth cannot be negative";
}

static bool set_up(Forecast *forecast) {
  const ckpt_options *options = forecast->options;
  const ckpt_workload *workload = forecast->workload;
  const char *reason = objection(workload);
  if (!reason) reason = ckpt_options_objection(options, workload->steps);
  if (reason) return ckpt_fail(&forecast->failure, CKPT_ERROR_ARGUMENT, "%s", reason);
  const int64_t snapshot = workload->snapshot_bytes;
  const Demand demand = {
      .largest = {snapshot, workload->tape_bytes, workload->adjoint_bytes, snapshot},
      .reruns = workload->reruns,
      .reversed = true,
      .steps = workload->steps};
  if (!ckpt_budget(options, &demand, &forecast->budget, &forecast->failure)) return false;
  forecast->schedule.rules = forecast->budget.rules;

  forecast->total_bytes = workload->total_snapshot_bytes > 0
                              ? (double)workload->total_snapshot_bytes
                              : (double)snapshot * options->ranks;
  double bandwidth = workload->bandwidth > 0 ? workload->bandwidth : INFINITY;
  if (options->bandwidth > 0 && options->bandwidth < bandwidth) bandwidth = options->bandwidth;
  forecast->transfer_seconds = forecast->total_bytes / bandwidth;
  if (forecast->budget.resumable && snapshot > 0)
    forecast->adjoint_share = (double)workload->adjoint_bytes / (double)snapshot;
  return true;
}

ckpt_status ckpt_predict(const ckpt_options *options, const ckpt_workload *workload,
                         ckpt_prediction *prediction) {
  if (!prediction) return CKPT_ERROR_ARGUMENT;
  *prediction = (ckpt_prediction){0};
  Forecast forecast = {.options = options, .workload = workload, .prediction = prediction};
  if (!options || !workload) {
    ckpt_fail(&forecast.failure, CKPT_ERROR_ARGUMENT, "a prediction needs options and a workload");
  } else if (set_up(&forecast) && predict_strategy(&forecast)) {
    const double steps = (double)workload->steps;
    prediction->memory_bytes =
        saturate(forecast.memory_bytes + (double)forecast.budget.buffer_bytes);
    prediction->forward_seconds = steps * workload->step_seconds + forecast.forward_wait;
    prediction->reverse_seconds = (double)prediction->replayed_steps * workload->step_seconds +
                                  steps * workload->adjoint_step_seconds + forecast.reverse_wait;
    if (steps > 0)
      prediction->normalized_runtime = prediction->reverse_seconds / prediction->forward_seconds;
  }
  ckpt_schedule_free(&forecast.schedule);
  snprintf(prediction->message, sizeof prediction->message, "%.255s", forecast.failure.message);
  return forecast.failure.status;
}
