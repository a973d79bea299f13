#include "schedule/forecast.h"

#include <math.h>

#include "array.h"

void ckpt_forecast_add_replays(Forecast *forecast, int64_t replayed_steps, int64_t count) {
  int64_t *total = &forecast->prediction->replayed_steps;
  const bool fits = replayed_steps <= (INT64_MAX - *total) / count;
  *total = fits ? *total + count * replayed_steps : INT64_MAX;
}

double ckpt_forecast_add(Forecast *forecast, Schedule *schedule, int64_t count) {
  const ckpt_workload *workload = forecast->workload;
  const Span span = schedule->span;
  const Cost cost = ckpt_schedule_dry_run(schedule, workload->snapshot_bytes, forecast->tape_bytes);
  ckpt_forecast_add_replays(forecast, cost.replayed_steps, count);
  if (cost.bytes > forecast->memory_bytes) forecast->memory_bytes = cost.bytes;
  return (double)cost.replayed_steps * workload->step_seconds +
         (double)(span.end - span.first) * workload->adjoint_step_seconds;
}

bool ckpt_forecast_moves_files(const Forecast *forecast) {
  return ckpt_has_archive(forecast->options) && !forecast->budget.has_three_levels;
}

// The final state and two adjoint states; and where files move to an archive, state 0 and the file
// in flight, which are on both tiers. An adjoint state counts for so much.
static double files_beside_strides(const Forecast *forecast, double adjoint_share) {
  const bool moves_files = ckpt_forecast_moves_files(forecast);
  return (forecast->budget.resumable ? 1 + 2 * adjoint_share : 0) + (moves_files ? 2 : 0);
}

static double bytes_with(const Forecast *forecast, int64_t count) {
  return ((double)count + files_beside_strides(forecast, forecast->adjoint_share)) *
         forecast->total_bytes;
}

int64_t ckpt_forecast_allowed_files(const Forecast *forecast) {
  const double limit = (double)forecast->options->disk_limit;
  if (limit == 0 || forecast->total_bytes == 0) return INT64_MAX;
  return ckpt_max(1, ckpt_saturate(limit / forecast->total_bytes -
                                   files_beside_strides(forecast, forecast->adjoint_share)));
}

double ckpt_forecast_spare_bytes(const Forecast *forecast, int64_t count) {
  const double limit = (double)forecast->options->disk_limit;
  return limit == 0 ? INFINITY : ckpt_excess(limit, bytes_with(forecast, count));
}

void ckpt_forecast_count_files(Forecast *forecast, double count) {
  const int groups = (forecast->options->ranks - 1) / forecast->options->ranks_per_file + 1;
  int64_t *total = &forecast->prediction->file_count;
  *total = ckpt_saturate((double)*total + count * groups);
}

void ckpt_forecast_keep_files(Forecast *forecast, int64_t count) {
  int64_t *bytes = &forecast->prediction->disk_bytes;
  *bytes = ckpt_saturate((double)*bytes + bytes_with(forecast, count));
  ckpt_forecast_count_files(forecast, (double)count + files_beside_strides(forecast, 1));
}
