#include "app/commands/plan.h"

#include <math.h>

#include "app/json.h"
#include "base/words.h"
#include "lib/case/settings_checkpoint.h"

enum { PLAN_FORMAT = 1 };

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
  json_set_real(row, "normalized_runtime", reverse / costs->forward_seconds);
  json_t *seconds = json_section(row, "seconds");
  json_set_real(seconds, "forward", costs->forward_seconds);
  json_set_real(seconds, "reverse", reverse);
  json_set_real(seconds, "total", plan->other_seconds + costs->forward_seconds + reverse);
}

static json_t *predict_row(const Plan *plan, ckpt_strategy strategy, ckpt_schedule schedule) {
  ckpt_options options = plan->options;
  options.strategy = strategy;
  options.schedule = schedule;
  options.name = checkpoint_reaches_disk(strategy) ? "plan" : NULL;
  json_t *row = json_object();
  json_set_text(row, "strategy", checkpoint_strategy_name(strategy));
  if (strategy == CKPT_TWOLEVEL || strategy == CKPT_OFFLINE)
    json_set_text(row, "schedule", ckpt_schedule_name(schedule));
  ckpt_prediction costs = {0};
  if (plan->steps_estimated && checkpoint_needs_step_count(strategy))
    json_set_text(row, "error", "needs the step count ahead");
  else if (ckpt_predict(&options, &plan->workload, &costs) != CKPT_OK)
    json_set_text(row, "error", costs.message);
  else
    add_costs(plan, &costs, row);
  return row;
}

static void describe_workload(const Plan *plan, json_t *root) {
  const ckpt_workload *workload = &plan->workload;
  const double cap = plan->options.bandwidth > 0 ? plan->options.bandwidth : INFINITY;
  json_set_count(root, "format", PLAN_FORMAT);
  json_set_count(root, "steps", workload->steps);
  if (plan->steps_estimated) json_object_set_new(root, "steps_estimated", json_true());
  json_set_count(root, "ranks", plan->options.ranks);
  json_set_count(root, "snapshot_bytes", workload->snapshot_bytes);
  if (!plan->forward_only) json_set_count(root, "tape_bytes", workload->tape_bytes);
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

bool plan_predict(const Plan *plan, json_t **prediction, Error *error) {
  json_t *root = *prediction = json_object();
  describe_workload(plan, root);
  if (!plan->forward_only)
    json_object_update_new(root, predict_row(plan, plan->options.strategy, plan->options.schedule));
  if (json_object_get(root, "error"))
    return error_set(error, ERROR_INPUT, "checkpointing: %s", json_text_at(root, "error"));
  describe_steps(plan, json_section(root, "seconds"));
  if (plan->forward_only) return true;
  json_t *rows = json_array();
  for (size_t i = 0; i < sizeof RIVALS / sizeof *RIVALS; i++)
    json_array_append_new(rows, predict_row(plan, RIVALS[i].strategy, RIVALS[i].schedule));
  json_object_set_new(root, "strategies", rows);
  return true;
}

static Words bytes_at(const json_t *object, const char *key) {
  return words_of_bytes(json_number_at(object, key), UNITS_DECIMAL);
}

static Words label_of(const json_t *row) {
  const char *schedule = json_text_at(row, "schedule");
  Words words;
  snprintf(words.text, sizeof words.text, "%s%s%s", json_text_at(row, "strategy"),
           *schedule ? ", " : "", schedule);
  return words;
}

static Words seconds_at(const json_t *row, const char *key) {
  return words_of_seconds(json_number_at(json_object_get(row, "seconds"), key));
}

static void print_table(const json_t *root, Log *log) {
  const double steps = fmax(json_number_at(root, "steps"), 1);
  log_line(log, "\n%-17s %8s %11s %7s %9s %9s %10s  %s", "strategy", "stride", "replayed", "a step",
           "memory", "disk", "normalized", "wall time");
  size_t index = 0;
  const json_t *row = NULL;
  json_array_foreach(json_object_get(root, "strategies"), index, row) {
    const double replayed = json_number_at(row, "replayed_steps");
    if (json_object_get(row, "error"))
      log_line(log, "%-17s   %s", label_of(row).text, json_text_at(row, "error"));
    else
      log_line(log, "%-17s %8.0f %11.0f %7.2f %9s %9s %10.2f  %s", label_of(row).text,
               json_number_at(row, "stride"), replayed, replayed / steps,
               bytes_at(row, "peak_memory_bytes").text, bytes_at(row, "disk_bytes").text,
               json_number_at(row, "normalized_runtime"), seconds_at(row, "total").text);
  }
}

static void print_gradient(const json_t *root, Log *log) {
  const double strides = json_number_at(root, "stride_count");
  log_line(log, "\n%s: %.0f stride%s of up to %.0f steps, and %.0f steps replayed",
           label_of(root).text, strides, strides == 1 ? "" : "s", json_number_at(root, "stride"),
           json_number_at(root, "replayed_steps"));
  log_line(log, "checkpoints    %s of memory a rank, and %s on disk",
           bytes_at(root, "peak_memory_bytes").text, bytes_at(root, "disk_bytes").text);
  log_line(log, "wall time      %s: %s forward, and %s in reverse", seconds_at(root, "total").text,
           seconds_at(root, "forward").text, seconds_at(root, "reverse").text);
  print_table(root, log);
}

void plan_print(const json_t *prediction, Log *log) {
  const json_t *seconds = json_object_get(prediction, "seconds");
  const bool gradient = json_object_get(prediction, "strategies") != NULL;
  log_line(log, "steps          %s%.0f",
           json_object_get(prediction, "steps_estimated") ? "about " : "",
           json_number_at(prediction, "steps"));
  log_line(log, "forward step   %.3g s", json_number_at(seconds, "forward_step"));
  if (gradient) log_line(log, "adjoint step   %.3g s", json_number_at(seconds, "adjoint_step"));
  log_line(log, "snapshot       %s a rank", bytes_at(prediction, "snapshot_bytes").text);
  if (gradient) log_line(log, "tape entry     %s a rank", bytes_at(prediction, "tape_bytes").text);
  if (json_object_get(prediction, "solver_memory_bytes"))
    log_line(log, "solver         %s of memory a rank",
             bytes_at(prediction, "solver_memory_bytes").text);
  if (json_object_get(prediction, "bandwidth"))
    log_line(log, "bandwidth      %s/s", bytes_at(prediction, "bandwidth").text);
  if (gradient)
    print_gradient(prediction, log);
  else
    log_line(log, "wall time      %s", seconds_at(prediction, "total").text);
}
