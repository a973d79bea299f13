#include "app/summary.h"

#include "base/parallel.h"
#include "io/files.h"

enum { SUMMARY_FORMAT = 1 };

// Jansson has no real for NaN or infinity, so such a key is left out.
static void set_real(json_t *object, const char *key, double value) {
  json_object_set_new(object, key, json_real(value));
}

static void set_count(json_t *object, const char *key, int64_t value) {
  json_object_set_new(object, key, json_integer(value));
}

static void set_text(json_t *object, const char *key, const char *value) {
  json_object_set_new(object, key, json_string(value));
}

static json_t *section(json_t *object, const char *key) {
  if (!json_object_get(object, key)) json_object_set_new(object, key, json_object());
  return json_object_get(object, key);
}

static double number(const json_t *object, const char *key) {
  return json_number_value(json_object_get(object, key));
}

void summary_start(Summary *summary, const Flow *flow, int launched_ranks, double setup_seconds) {
  const Mesh *mesh = flow->space->mesh;
  json_t *root = json_object();
  *summary = (Summary){true, root};
  set_count(root, "format", SUMMARY_FORMAT);
  set_text(root, "status", "failed");
  set_text(root, "version", NEKADJ_VERSION);
  set_count(root, "ranks", launched_ranks);
  set_count(root, "active_ranks", parallel_size(mesh->comm));
  set_count(root, "elements", mesh->total_elements);
  set_count(root, "order", mesh->order);
  set_text(root, "solver", flow->solver->methods->name);
  set_real(section(root, "seconds"), "setup", setup_seconds);
}

void summary_add_sweep(Summary *summary, const Sweep *sweep, bool finished, double seconds) {
  const Clock *clock = &sweep->flow->state.clock;
  json_t *root = summary->root, *times = section(root, "seconds");
  set_count(root, "steps", clock->step);
  set_real(root, "time", clock->time);
  if (finished) set_real(root, "kinetic_energy", sweep->energy);
  set_real(times, "forward", seconds);
  if (clock->step > 0) set_real(times, "forward_step", sweep->step_seconds / (double)clock->step);
}

void summary_add_gradient(Summary *summary, const Gradient *gradient, double seconds) {
  const Space *space = gradient->sweep->flow->space;
  const ckpt_report report = ckpt_get_report(gradient->checkpoints);
  json_t *root = summary->root, *times = section(root, "seconds");
  set_real(root, "objective", gradient->objective);
  set_real(section(section(root, "gradient"), "initial"), "norm",
           space_norm(space, gradient->by_initial));

  json_t *checkpoint = section(root, "checkpoint"), *strides = json_array();
  for (int64_t i = 0; i < report.stride_count; i++)
    json_array_append_new(strides, json_integer(report.strides[i]));
  json_object_set_new(checkpoint, "strides", strides);
  set_count(checkpoint, "replayed_steps", report.replayed_steps);
  set_count(checkpoint, "predicted_replayed_steps", report.predicted_replayed_steps);
  set_count(checkpoint, "snapshot_bytes", report.snapshot_bytes);
  set_count(checkpoint, "tape_bytes", report.tape_bytes);
  set_count(checkpoint, "peak_memory_bytes", report.peak_memory_bytes);

  const double forward_wait = parallel_max(space->mesh->comm, report.forward_wait_seconds);
  const double reverse_wait = parallel_max(space->mesh->comm, report.reverse_wait_seconds);
  set_real(times, "reverse", seconds);
  set_real(times, "io_wait", forward_wait + reverse_wait);
  set_real(times, "forward_io_wait", forward_wait);
  set_real(times, "reverse_io_wait", reverse_wait);
  if (report.steps == 0) return;
  set_real(times, "adjoint_step", gradient->adjoint_seconds / (double)report.steps);
  set_real(root, "normalized_runtime", seconds / number(times, "forward"));
}

static void set_distance(json_t *object, Distance distance) {
  set_real(object, "l2", distance.plain);
  set_real(object, "projected", distance.projected);
}

void summary_add_check(Summary *summary, const Check *check) {
  static const char *const VERDICTS[] = {
      [VERDICT_RIGHT] = "passed", [VERDICT_WRONG] = "failed", [VERDICT_UNRESOLVED] = "unresolved"};
  json_t *root = section(summary->root, "check"), *directions = json_array(),
         *taylor = json_array();
  set_text(root, "verdict", VERDICTS[check_verdict(check)]);
  set_real(root, "relative_error", check->relative_error);
  set_real(root, "taylor_order", check->taylor_order);
  if (check->continuous) set_distance(section(root, "from_discrete"), check->from_discrete);
  if (check->pointwise) set_distance(section(root, "from_pointwise"), check->from_pointwise);
  for (int i = 0; i < CHECK_DIRECTIONS; i++) {
    const CheckedDirection *row = &check->directions[i];
    json_array_append_new(directions, json_pack("{ss sf sf}", "name", row->name, "differences",
                                                row->differences, "adjoint", row->adjoint));
  }
  for (int i = 0; i < TAYLOR_ROWS; i++)
    json_array_append_new(taylor, json_pack("{sf sf}", "distance", check->taylor[i].distance,
                                            "remainder", check->taylor[i].remainder));
  json_object_set_new(root, "directions", directions);
  json_object_set_new(root, "taylor", taylor);
}

void summary_print(const Summary *summary, Log *log) {
  const json_t *root = summary->root, *checkpoint = json_object_get(root, "checkpoint");
  log_line(log, "kinetic energy  %.12e", number(root, "kinetic_energy"));
  if (!checkpoint) return;
  const size_t strides = json_array_size(json_object_get(checkpoint, "strides"));
  log_line(log, "objective       %.12e", number(root, "objective"));
  log_line(log, "gradient norm   %.12e",
           number(json_object_get(json_object_get(root, "gradient"), "initial"), "norm"));
  log_line(log, "checkpointing   %zu stride%s, %.0f steps replayed, reverse/forward time %.2f",
           strides, strides == 1 ? "" : "s", number(checkpoint, "replayed_steps"),
           number(root, "normalized_runtime"));
}

static bool print_json(const void *root, FILE *stream) {
  return json_dumpf(root, stream, JSON_INDENT(2) | JSON_REAL_PRECISION(17)) == 0 &&
         fputc('\n', stream) != EOF;
}

bool summary_write(Summary *summary, const Error *failure, const char *path, Error *error) {
  set_text(summary->root, "status", failure ? "failed" : "done");
  if (failure) {
    set_text(summary->root, "error", failure->message);
    json_object_del(summary->root, "gradient");
  }
  return files_write(path, print_json, summary->root, error);
}

void summary_free(Summary *summary) {
  json_decref(summary->root);
  *summary = (Summary){0};
}
