// A prediction as text.
#include <math.h>

#include "app/commands/plan.h"
#include "app/json.h"
#include "base/words.h"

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

static Words setting_of(const json_t *row) {
  const json_t *keys = json_object_get(row, "keys");
  Words words;
  snprintf(words.text, sizeof words.text, "%s, %s, %.0f", json_text_at(keys, "tape"),
           json_text_at(keys, "tapePrecision"), json_number_at(keys, "levels"));
  return words;
}

typedef struct {
  const char *key, *heading;
  Words (*label)(const json_t *row);
} Listing;

static void print_table(const json_t *root, Listing listing, Log *log) {
  const double steps = fmax(json_number_at(root, "steps"), 1);
  log_line(log, "\n%-17s %8s %11s %7s %9s %9s %10s  %s", listing.heading, "stride", "replayed",
           "a step", "memory", "disk", "normalized", "wall time");
  size_t index = 0;
  const json_t *row = NULL;
  json_array_foreach(json_object_get(root, listing.key), index, row) {
    const double replayed = json_number_at(row, "replayed_steps");
    if (json_object_get(row, "error"))
      log_line(log, "%-17s   %s", listing.label(row).text, json_text_at(row, "error"));
    else
      log_line(log, "%-17s %8.0f %11.0f %7.2f %9s %9s %10.2f  %s", listing.label(row).text,
               json_number_at(row, "stride"), replayed, replayed / steps,
               bytes_at(row, "peak_memory_bytes").text, bytes_at(row, "disk_bytes").text,
               json_number_at(row, "normalized_runtime"), seconds_at(row, "total").text);
  }
}

static void print_recommendation(const json_t *row, Log *log) {
  log_line(log, "\nrecommended, for %s, with %s on disk in %.0f files:\n[CHECKPOINT]",
           seconds_at(row, "total").text, bytes_at(row, "disk_bytes").text,
           json_number_at(row, "file_count"));
  const char *key = NULL;
  json_t *value = NULL;
  json_object_foreach(json_object_get(row, "keys"), key, value) {
    if (json_is_string(value))
      log_line(log, "%s = %s", key, json_string_value(value));
    else
      log_line(log, "%s = %.0f", key, json_number_value(value));
  }
}

static void print_gradient(const json_t *root, Log *log) {
  const double strides = json_number_at(root, "stride_count");
  log_line(log, "\n%s: %.0f stride%s of up to %.0f steps, and %.0f steps replayed",
           label_of(root).text, strides, strides == 1 ? "" : "s", json_number_at(root, "stride"),
           json_number_at(root, "replayed_steps"));
  log_line(log, "checkpoints    %s of memory a rank, and %s on disk in %.0f files",
           bytes_at(root, "peak_memory_bytes").text, bytes_at(root, "disk_bytes").text,
           json_number_at(root, "file_count"));
  if (json_object_get(root, "archive_stride"))
    log_line(log, "archive        %s of that, with a snapshot every %.0f steps",
             bytes_at(root, "archive_bytes").text, json_number_at(root, "archive_stride"));
  log_line(log, "wall time      %s: %s forward, and %s in reverse", seconds_at(root, "total").text,
           seconds_at(root, "forward").text, seconds_at(root, "reverse").text);
  print_table(root, (Listing){"strategies", "strategy", label_of}, log);
  print_table(root, (Listing){"settings", "tape, levels", setting_of}, log);
  if (json_object_get(root, "recommended"))
    print_recommendation(json_object_get(root, "recommended"), log);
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
