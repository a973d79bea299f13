// The state of one prediction, which predict.c and predict_twolevel.c work on.
#ifndef CKPT_FORECAST_H
#define CKPT_FORECAST_H

#include "schedule/budget.h"

typedef struct {
  const ckpt_options *options;
  const ckpt_workload *workload;
  Budget budget;
  Schedule schedule;
  int64_t tape_bytes;                    // of an entry on the largest rank, as it is kept
  double total_bytes, total_entry_bytes; // of a snapshot and of an entry, on all ranks
  double transfer_seconds;               // of a snapshot, to where it starts a stride
  double archive_seconds, entry_seconds; // of its copy to a third level, and of an entry
  double adjoint_share;                  // the adjoint state's size in snapshots, if it is saved
  double memory_bytes, forward_wait, reverse_wait;
  ckpt_prediction *prediction;
  Failure failure;
} Forecast;

static inline int64_t ckpt_saturate(double value) {
  return value < 9e18 ? (int64_t)value : INT64_MAX;
}

// Returns how much of some seconds the others do not hide.
static inline double ckpt_excess(double seconds, double hidden) {
  return seconds > hidden ? seconds - hidden : 0;
}

// Adds `count` runs of a schedule that has just been started, and returns the time of one.
double ckpt_forecast_add(Forecast *forecast, Schedule *schedule, int64_t count);

// Adds `count` times so many replays.
void ckpt_forecast_add_replays(Forecast *forecast, int64_t replayed_steps, int64_t count);

// Returns how many strides' snapshots the disk's limit allows, and the bytes that it leaves beside
// so many.
int64_t ckpt_forecast_allowed_files(const Forecast *forecast);
double ckpt_forecast_spare_bytes(const Forecast *forecast, int64_t count);

// Counts the room and the files of so many strides' snapshots, and of what goes with them.
void ckpt_forecast_keep_files(Forecast *forecast, int64_t count);

// Counts so many more files, for each group of ranks.
void ckpt_forecast_count_files(Forecast *forecast, double count);

bool ckpt_predict_twolevel(Forecast *forecast);

// Tells whether each file goes on to an archive as it is written.
bool ckpt_forecast_moves_files(const Forecast *forecast);

#endif
