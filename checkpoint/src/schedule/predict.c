// The performance model: a dry run of the schedule, priced by the workload's times.
#include <math.h>
#include <stdio.h>

#include "array.h"
#include "schedule/forecast.h"
#include "schedule/online.h"

static bool start(Forecast *forecast, int64_t steps, bool first_sweep) {
  return ckpt_schedule_start(&forecast->schedule, (Span){0, steps, first_sweep},
                             &forecast->failure);
}

static bool predict_offline(Forecast *forecast) {
  if (!start(forecast, forecast->workload->steps, true)) return false;
  ckpt_forecast_add(forecast, &forecast->schedule, 1);
  return true;
}

// Each of the first sweep's snapshots waits for the write of the one before.
static bool predict_resilient(Forecast *forecast) {
  const ckpt_workload *workload = forecast->workload;
  if (!start(forecast, workload->steps, true)) return false;
  int64_t count = 1, latest = 0, longest = 0;
  for (Action action; (action = ckpt_schedule_next(&forecast->schedule)).kind != ACTION_TAPE;) {
    if (action.kind != ACTION_STORE || action.from == 0 ||
        count == ckpt_forecast_allowed_files(forecast))
      continue;
    const int64_t gap = action.from - latest;
    forecast->forward_wait +=
        ckpt_excess(forecast->transfer_seconds, (double)gap * workload->step_seconds);
    longest = ckpt_max(longest, gap);
    latest = action.from;
    count++;
  }
  forecast->prediction->stride = ckpt_max(longest, workload->steps - latest);
  forecast->prediction->stride_count = count;
  ckpt_forecast_keep_files(forecast, count);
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
    ckpt_forecast_add(forecast, &forecast->schedule, 1);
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
    return ckpt_predict_twolevel(forecast);
  case CKPT_OFFLINE:
    return predict_offline(forecast);
  case CKPT_ONLINE:
    return predict_online(forecast);
  case CKPT_RESILIENT:
    return predict_resilient(forecast);
  case CKPT_ALL:
    forecast->memory_bytes = (double)workload->steps * (double)forecast->tape_bytes;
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
  if (workload->roundable_bytes < 0 || workload->roundable_bytes > workload->tape_bytes)
    return "what can be rounded must be a part of a tape entry";
  return workload->bandwidth >= 0 && workload->disk_bandwidth >= 0
             ? NULL
             : "the bandwidth cannot be negative";
}

// The cap is on the slowest tier, and the tape is on the first.
static void time_transfers(Forecast *forecast) {
  const ckpt_options *options = forecast->options;
  const ckpt_workload *workload = forecast->workload;
  double slowest = workload->bandwidth > 0 ? workload->bandwidth : INFINITY;
  if (options->bandwidth > 0 && options->bandwidth < slowest) slowest = options->bandwidth;
  double first = slowest;
  if (ckpt_has_archive(options))
    first = workload->disk_bandwidth > 0 ? workload->disk_bandwidth : INFINITY;
  forecast->archive_seconds = forecast->total_bytes / slowest;
  forecast->transfer_seconds =
      forecast->total_bytes / (forecast->budget.has_three_levels ? first : slowest);
  forecast->entry_seconds = forecast->total_entry_bytes / first;
}

static bool set_up(Forecast *forecast) {
  const ckpt_options *options = forecast->options;
  const ckpt_workload *workload = forecast->workload;
  const char *reason = objection(workload);
  if (!reason) reason = ckpt_options_objection(options, workload->steps);
  if (reason) return ckpt_fail(&forecast->failure, CKPT_ERROR_ARGUMENT, "%s", reason);
  const int64_t snapshot = workload->snapshot_bytes;
  forecast->tape_bytes = workload->tape_bytes;
  if (options->tape_precision == CKPT_SINGLE) forecast->tape_bytes -= workload->roundable_bytes / 2;
  const Demand demand = {
      .largest = {snapshot, forecast->tape_bytes, workload->adjoint_bytes, snapshot},
      .reruns = workload->reruns,
      .reversed = true,
      .steps = workload->steps};
  if (!ckpt_budget(options, &demand, &forecast->budget, &forecast->failure)) return false;
  forecast->schedule.rules = forecast->budget.rules;

  forecast->total_bytes = workload->total_snapshot_bytes > 0
                              ? (double)workload->total_snapshot_bytes
                              : (double)snapshot * options->ranks;
  forecast->total_entry_bytes =
      (double)forecast->tape_bytes *
      (snapshot > 0 ? forecast->total_bytes / (double)snapshot : options->ranks);
  time_transfers(forecast);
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
        ckpt_saturate(forecast.memory_bytes + (double)forecast.budget.buffer_bytes);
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
