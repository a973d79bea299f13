#include "app/commands/plan.h"

#include <inttypes.h>
#include <math.h>

#include "app/json.h"
#include "lib/case/settings_checkpoint.h"

enum { PLAN_FORMAT = 1, MANY_FILES = 1000 };

// A setting that saves less than this share of the time is not worth its disk.
static const double LEAST_GAIN = 0.02;

static const struct {
  ckpt_strategy strategy;
  ckpt_schedule schedule;
} RIVALS[] = {{CKPT_TWOLEVEL, CKPT_MIXED}, {CKPT_TWOLEVEL, CKPT_REVOLVE},
              {CKPT_OFFLINE, CKPT_MIXED},  {CKPT_OFFLINE, CKPT_REVOLVE},
              {CKPT_ONLINE, CKPT_REVOLVE}, {CKPT_RESILIENT, CKPT_REVOLVE},
              {CKPT_ALL, CKPT_MIXED}};

static void add_costs(const Plan *plan, const ckpt_prediction *costs, json_t *row) {
  const double spared = plan->workload.step_seconds - plan->replay_seconds;
  const double reverse = costs->reverse_seconds - spared * (double)costs->replayed_steps;
  json_set_count(row, "stride", costs->stride);
  json_set_count(row, "stride_count", costs->stride_count);
  json_set_count(row, "replayed_steps", costs->replayed_steps);
  json_set_count(row, "peak_memory_bytes", costs->memory_bytes);
  json_set_count(row, "disk_bytes", costs->disk_bytes);
  json_set_count(row, "file_count", costs->file_count);
  if (costs->tape_entries_written > 0)
    json_set_count(row, "tape_entries_written", costs->tape_entries_written);
  if (costs->archive_stride > 0) {
    json_set_count(row, "archive_stride", costs->archive_stride);
    json_set_count(row, "archive_bytes", costs->archive_bytes);
  }
  json_set_real(row, "normalized_runtime", reverse / costs->forward_seconds);
  json_t *seconds = json_section(row, "seconds");
  json_set_real(seconds, "forward", costs->forward_seconds);
  json_set_real(seconds, "reverse", reverse);
  json_set_real(seconds, "total", plan->other_seconds + costs->forward_seconds + reverse);
}

static json_t *dry_run(const Plan *plan, ckpt_options options) {
  const ckpt_strategy strategy = options.strategy;
  options.name = checkpoint_reaches_disk(strategy) ? "plan" : NULL;
  json_t *row = json_object();
  json_set_text(row, "strategy", checkpoint_strategy_name(strategy));
  if (strategy == CKPT_TWOLEVEL || strategy == CKPT_OFFLINE)
    json_set_text(row, "schedule", ckpt_schedule_name(options.schedule));
  ckpt_prediction costs = {0};
  if (plan->steps_estimated && checkpoint_needs_step_count(strategy))
    json_set_text(row, "error", "needs the step count ahead");
  else if (ckpt_predict(&options, &plan->workload, &costs) != CKPT_OK)
    json_set_text(row, "error", costs.message);
  else
    add_costs(plan, &costs, row);
  return row;
}

// A dry run goes through every step, and the tables and the recommendation share many of theirs.
// `known` keeps each row under the options that this file varies.
static json_t *predict_row(const Plan *plan, json_t *known, ckpt_options options) {
  char key[128];
  snprintf(key, sizeof key, "%d %d %d %d %d %d %" PRId64, options.strategy, options.schedule,
           options.tape, options.tape_precision, options.levels, options.ranks_per_file,
           options.stride);
  if (!json_object_get(known, key)) json_object_set_new(known, key, dry_run(plan, options));
  return json_deep_copy(json_object_get(known, key));
}

static ckpt_options with_method(const Plan *plan, ckpt_strategy strategy, ckpt_schedule schedule) {
  ckpt_options options = plan->options;
  options.strategy = strategy;
  options.schedule = schedule;
  return options;
}

// The keys are those of [CHECKPOINT].
static json_t *predict_setting(const Plan *plan, json_t *known, ckpt_options options) {
  json_t *row = predict_row(plan, known, options), *keys = json_section(row, "keys");
  json_set_text(keys, "tape", checkpoint_tape_name(options.tape));
  json_set_text(keys, "tapePrecision", checkpoint_precision_name(options.tape_precision));
  json_set_count(keys, "levels", options.levels);
  return row;
}

static int most_levels(const Plan *plan) {
  return plan->options.archive ? 3 : 2;
}

static void compare_settings(const Plan *plan, json_t *known, json_t *root) {
  ckpt_options options = with_method(plan, CKPT_TWOLEVEL, CKPT_MIXED);
  for (options.levels = 2; options.levels <= most_levels(plan); options.levels++)
    for (int i = 0; i < 4; i++) {
      options.tape = i / 2 ? CKPT_TAPE_ON_DISK : CKPT_TAPE_IN_MEMORY;
      options.tape_precision = i % 2 ? CKPT_SINGLE : CKPT_DOUBLE;
      json_append(root, "settings", predict_setting(plan, known, options));
    }
}

// Infinite where the options cannot work.
static double total_seconds(const Plan *plan, json_t *known, ckpt_options options) {
  json_t *row = predict_row(plan, known, options);
  const json_t *seconds = json_object_get(row, "seconds");
  const double total = seconds ? json_number_at(seconds, "total") : INFINITY;
  json_decref(row);
  return total;
}

// Only what can resume and leaves the gradient alone is a candidate, the plainest first.
static ckpt_options choose(const Plan *plan, json_t *known, double *least) {
  ckpt_options options = with_method(plan, CKPT_TWOLEVEL, CKPT_MIXED), best = options;
  *least = INFINITY;
  for (options.tape = CKPT_TAPE_IN_MEMORY; options.tape <= CKPT_TAPE_ON_DISK; options.tape++)
    for (options.levels = 2; options.levels <= most_levels(plan); options.levels++)
      for (int frees_stride = 0; frees_stride <= (plan->options.stride > 0); frees_stride++) {
        options.stride = frees_stride ? 0 : plan->options.stride;
        const double seconds = total_seconds(plan, known, options);
        if (!(seconds < (1 - LEAST_GAIN) * *least)) continue;
        *least = seconds;
        best = options;
      }
  return best;
}

static void recommend(const Plan *plan, json_t *known, json_t *root) {
  double seconds = 0;
  ckpt_options best = choose(plan, known, &seconds);
  if (!isfinite(seconds)) return;
  json_t *row = predict_setting(plan, known, best);
  if (json_number_at(row, "file_count") > MANY_FILES && plan->machine_ranks > best.ranks_per_file) {
    best.ranks_per_file = plan->machine_ranks;
    json_decref(row);
    row = predict_setting(plan, known, best);
  }
  json_t *keys = json_section(row, "keys");
  json_set_count(keys, "ranksPerFile", best.ranks_per_file);
  json_object_set_new(keys, "stride",
                      best.stride ? json_integer(best.stride) : json_string("auto"));
  json_set_text(keys, "strategy", checkpoint_strategy_name(best.strategy));
  json_set_text(keys, "schedule", ckpt_schedule_name(best.schedule));
  json_object_set_new(root, "recommended", row);
}

static void describe_workload(const Plan *plan, json_t *root) {
  const ckpt_workload *workload = &plan->workload;
  const double cap = plan->options.bandwidth > 0 ? plan->options.bandwidth : INFINITY;
  json_set_count(root, "format", PLAN_FORMAT);
  json_set_count(root, "steps", workload->steps);
  if (plan->steps_estimated) json_object_set_new(root, "steps_estimated", json_true());
  json_set_count(root, "ranks", plan->options.ranks);
  json_set_count(root, "snapshot_bytes", workload->snapshot_bytes);
  const bool rounds = plan->options.tape_precision == CKPT_SINGLE;
  if (!plan->forward_only)
    json_set_count(root, "tape_bytes",
                   workload->tape_bytes - (rounds ? workload->roundable_bytes / 2 : 0));
  if (plan->solver_bytes > 0)
    json_set_count(root, "solver_memory_bytes", (int64_t)plan->solver_bytes);
  json_set_real(root, "bandwidth", workload->bandwidth > 0 ? fmin(cap, workload->bandwidth) : cap);
}

static void describe_steps(const Plan *plan, json_t *seconds) {
  json_set_real(seconds, "forward_step", plan->workload.step_seconds);
  if (plan->forward_only) {
    const double forward = (double)plan->workload.steps * plan->workload.step_seconds;
    json_set_real(seconds, "forward", forward);
    json_set_real(seconds, "total", plan->other_seconds + forward);
    return;
  }
  json_set_real(seconds, "replayed_step", plan->replay_seconds);
  json_set_real(seconds, "adjoint_step", plan->workload.adjoint_step_seconds);
}

static bool predict(const Plan *plan, json_t *known, json_t *root, Error *error) {
  describe_workload(plan, root);
  if (!plan->forward_only) json_object_update_new(root, predict_row(plan, known, plan->options));
  if (json_object_get(root, "error"))
    return error_set(error, ERROR_INPUT, "checkpointing: %s", json_text_at(root, "error"));
  describe_steps(plan, json_section(root, "seconds"));
  if (plan->forward_only) return true;
  for (size_t i = 0; i < sizeof RIVALS / sizeof *RIVALS; i++)
    json_append(
        root, "strategies",
        predict_row(plan, known, with_method(plan, RIVALS[i].strategy, RIVALS[i].schedule)));
  compare_settings(plan, known, root);
  recommend(plan, known, root);
  return true;
}

bool plan_predict(const Plan *plan, json_t **prediction, Error *error) {
  json_t *known = json_object();
  *prediction = json_object();
  const bool predicted = predict(plan, known, *prediction, error);
  json_decref(known);
  return predicted;
}
