#include "app/results/summary.h"

#include <math.h>
#include <string.h>

#include "app/json.h"
#include "app/results/results.h"
#include "base/parallel.h"
#include "io/system/files.h"

enum { SUMMARY_FORMAT = 1 };

void summary_start(Summary *summary, const Flow *flow, int launched_ranks, double setup_seconds) {
  const Mesh *mesh = flow->space->mesh;
  json_t *root = json_object();
  *summary = (Summary){true, root};
  json_set_count(root, "format", SUMMARY_FORMAT);
  json_set_text(root, "status", "failed");
  json_set_text(root, "version", NEKADJ_VERSION);
  json_set_count(root, "ranks", launched_ranks);
  json_set_count(root, "active_ranks", parallel_size(mesh->comm));
  json_set_count(root, "elements", mesh->total_elements);
  json_set_count(root, "order", mesh->order);
  json_set_text(root, "solver", flow->operators->solver->methods->name);
  json_set_real(json_section(root, "seconds"), "setup", setup_seconds);
}

static void add_steady(json_t *root, const Sweep *sweep) {
  json_t *steady = json_section(root, "steady");
  json_object_set_new(steady, "reached", json_boolean(sweep_is_steady(sweep)));
  json_set_real(steady, "change", sweep->change);
  json_set_real(steady, "tolerance", sweep->flow->stepping.steady_tolerance);
}

static void add_means(json_t *root, const Sweep *sweep) {
  json_t *mean = json_section(root, "mean");
  json_set_real(mean, "from", fmax(sweep->means.from, sweep->flow->stepping.start_time));
  json_set_real(mean, "duration", sweep->means.duration);
}

void summary_add_sweep(Summary *summary, const Sweep *sweep, bool finished, double seconds) {
  const Clock *clock = &sweep->state.clock;
  json_t *root = summary->root, *times = json_section(root, "seconds");
  json_set_count(root, "steps", clock->step);
  json_set_real(root, "time", clock->time);
  if (finished) json_set_real(root, "kinetic_energy", sweep->energy);
  if (finished && sweep->flow->stepping.stop == STOP_WHEN_STEADY) add_steady(root, sweep);
  if (finished && means_are_kept(&sweep->means)) add_means(root, sweep);
  json_set_real(times, "forward", seconds);
  json_set_real(times, "forward_step", sweep->step_seconds / (double)sweep->timed_steps);
  const Solver *solver = sweep->flow->operators->solver;
  // The planar solver's cases had these keys in version 0.1.0, and keep them as zeros.
  if (solver->methods->suits_box) return;
  json_t *iterations = json_section(root, "iterations");
  json_set_real(iterations, "velocity",
                (double)solver->velocity_count.iterations / (double)solver->velocity_count.solves);
  json_set_real(iterations, "pressure",
                (double)solver->pressure_count.iterations / (double)solver->pressure_count.solves);
}

void summary_add_newton(Summary *summary, NewtonProgress progress) {
  json_t *steady = json_section(summary->root, "steady");
  json_set_real(steady, "residual", progress.residual);
  json_set_count(steady, "iterations", progress.iterations);
  if (progress.drift.size > 0) json_set_real(steady, "drift", progress.drift.size);
}

void summary_add_state(Summary *summary, double energy) {
  json_set_count(summary->root, "steps", 0);
  json_set_real(summary->root, "time", 0);
  json_set_real(summary->root, "kinetic_energy", energy);
}

void summary_add_seconds(Summary *summary, const char *work, double seconds) {
  json_set_real(json_section(summary->root, "seconds"), work, seconds);
}

void summary_add_resumption(Summary *summary, const Trajectory *trajectory) {
  const ckpt_report report = ckpt_get_report(trajectory->checkpoints);
  json_t *root = summary->root;
  if (report.resumed_state >= 0)
    json_set_count(json_section(root, "resumed"), "forward", report.resumed_state);
  if (report.resumed_adjoint_state >= 0)
    json_set_count(json_section(root, "resumed"), "reverse", report.resumed_adjoint_state);
  if (report.reversed_steps > 0) json_set_count(root, "reversed_steps", report.reversed_steps);
  // The sweeps' times are those of this process, which did only a part of the work.
  if (report.resumed_state > 0) json_object_del(root, "normalized_runtime");
}

static void add_derivatives(json_t *root, const Gradient *gradient) {
  const Design *design = gradient->design;
  for (int i = 0; i < design->goal.control_count; i++) {
    const Control *control = &design->goal.controls[i];
    const double *part = design_part(design, gradient->result, i);
    if (control_is_field(control))
      json_set_real(json_section(root, control->name), "norm", design_part_norm(design, i, part));
    else if (control->signal)
      json_set_reals(json_section(root, "signals"), control->name, design_part_size(design, i),
                     part);
    else
      json_set_real(control->type == &PARAMETER_CONTROL ? json_section(root, "parameters") : root,
                    control->name, *part);
  }
}

static void add_signal(json_t *root, const Signal *signal) {
  if (!signal) return;
  json_t *own = json_section(json_section(root, "signals"), signal->name);
  json_set_reals(own, "window", 2, signal->knots.window);
  json_set_reals(own, "values", signal->knots.count, signal->values);
}

static void add_checkpointing(json_t *root, const Gradient *gradient, double seconds) {
  const Space *space = gradient->sweep->flow->space;
  const ckpt_report report = ckpt_get_report(gradient->trajectory.checkpoints);
  json_t *times = json_section(root, "seconds");
  json_t *checkpoint = json_section(root, "checkpoint"), *strides = json_array();
  for (int64_t i = 0; i < report.stride_count; i++)
    json_array_append_new(strides, json_integer(report.strides[i]));
  json_object_set_new(checkpoint, "strides", strides);
  json_set_count(checkpoint, "replayed_steps", report.replayed_steps);
  json_set_count(checkpoint, "predicted_replayed_steps", report.predicted_replayed_steps);
  json_set_count(checkpoint, "snapshot_bytes", report.snapshot_bytes);
  json_set_count(checkpoint, "tape_bytes", report.tape_bytes);
  json_set_count(checkpoint, "peak_memory_bytes", report.peak_memory_bytes);
  if (report.tape_entries_written > 0 || report.tape_entries_read > 0) {
    json_set_count(checkpoint, "tape_entries_written", report.tape_entries_written);
    json_set_count(checkpoint, "tape_entries_read", report.tape_entries_read);
  }
  const double written = parallel_sum(space->mesh->comm, (double)report.written_bytes);
  const double stored = parallel_sum(space->mesh->comm, (double)report.stored_bytes);
  const double compressing = parallel_max(space->mesh->comm, report.compression_seconds);
  if (written > 0) {
    json_set_count(checkpoint, "written_bytes", (int64_t)written);
    json_set_count(checkpoint, "stored_bytes", (int64_t)stored);
  }
  if (compressing > 0) json_set_real(times, "compression", compressing);

  const double forward_wait = parallel_max(space->mesh->comm, report.forward_wait_seconds);
  const double reverse_wait = parallel_max(space->mesh->comm, report.reverse_wait_seconds);
  json_set_real(times, "io_wait", forward_wait + reverse_wait);
  json_set_real(times, "forward_io_wait", forward_wait);
  json_set_real(times, "reverse_io_wait", reverse_wait);
  if (report.steps == 0) return;
  json_set_real(times, "adjoint_step", gradient->adjoint_seconds / (double)gradient->timed_steps);
  json_set_real(root, "normalized_runtime", seconds / json_number_at(times, "forward"));
}

void summary_add_gradient(Summary *summary, const Gradient *gradient, double seconds) {
  json_t *root = summary->root;
  json_set_real(root, "objective", gradient->objective->value);
  for (int i = 0; i + 1 < gradient->design->goal.term_count; i++)
    json_set_real(json_section(root, "terms"), gradient->design->goal.terms[i].name,
                  gradient->objective->values[i]);
  add_derivatives(json_section(root, "gradient"), gradient);
  for (int i = 0; i < gradient->design->goal.control_count; i++)
    add_signal(root, gradient->design->goal.controls[i].signal);
  summary_add_seconds(summary, "reverse", seconds);
  if (!gradient->steady) add_checkpointing(root, gradient, seconds);
}

static void print_derivative(const char *name, const json_t *value, Log *log) {
  double norm = json_number_at(value, "norm");
  for (size_t i = 0; i < json_array_size(value); i++)
    norm = hypot(norm, json_number_value(json_array_get(value, i)));
  if (!json_is_number(value))
    log_line(log, "gradient norm   %.12e  by %s", norm, name);
  else
    log_line(log, "derivative      %.12e  by %s", json_number_value(value), name);
}

static void print_derivatives(json_t *gradient, Log *log) {
  const char *name = NULL;
  json_t *value = NULL;
  json_object_foreach(gradient, name, value) {
    if (strcmp(name, "parameters") != 0 && strcmp(name, "signals") != 0)
      print_derivative(name, value, log);
  }
  json_object_foreach(json_object_get(gradient, "parameters"), name, value) {
    print_derivative(name, value, log);
  }
  json_object_foreach(json_object_get(gradient, "signals"), name, value) {
    print_derivative(name, value, log);
  }
}

static void print_terms(json_t *terms, Log *log) {
  const char *name = NULL;
  json_t *value = NULL;
  json_object_foreach(terms, name, value) {
    log_line(log, "term            %.12e  %s", json_number_value(value), name);
  }
}

void summary_print(const Summary *summary, Log *log) {
  const json_t *root = summary->root, *checkpoint = json_object_get(root, "checkpoint");
  log_line(log, "kinetic energy  %.12e", json_number_at(root, "kinetic_energy"));
  if (json_object_get(root, "period"))
    log_line(log, "period          %.12e", json_number_at(root, "period"));
  if (!json_object_get(root, "objective")) return;
  log_line(log, "objective       %.12e", json_number_at(root, "objective"));
  print_terms(json_object_get(root, "terms"), log);
  print_derivatives(json_object_get(root, "gradient"), log);
  if (!checkpoint) return;
  const size_t strides = json_array_size(json_object_get(checkpoint, "strides"));
  char ratio[48] = "";
  if (json_object_get(root, "normalized_runtime"))
    snprintf(ratio, sizeof ratio, ", reverse/forward time %.2f",
             json_number_at(root, "normalized_runtime"));
  log_line(log, "checkpointing   %zu stride%s, %.0f steps replayed%s", strides,
           strides == 1 ? "" : "s", json_number_at(checkpoint, "replayed_steps"), ratio);
}

bool summary_write(Summary *summary, const Error *failure, const char *folder, Error *error) {
  const bool suspended = failure && failure->kind == ERROR_SUSPENDED;
  json_set_text(summary->root, "status", suspended ? "suspended" : failure ? "failed" : "done");
  if (failure && !suspended) json_set_text(summary->root, "error", failure->message);
  if (failure) json_object_del(summary->root, "gradient");
  return files_write(path_join(folder, RESULTS_SUMMARY).text, json_print, summary->root, error);
}

bool summary_write_running(Summary *summary, const char *folder, Error *error) {
  json_set_text(summary->root, "status", "running");
  return files_write(path_join(folder, RESULTS_SUMMARY).text, json_print, summary->root, error);
}

Summary summary_read(const char *folder) {
  return (Summary){.root = json_load_file(path_join(folder, RESULTS_SUMMARY).text, 0, NULL)};
}

bool summary_says_done(const char *folder) {
  Summary summary = summary_read(folder);
  const bool done = !strcmp(json_text_at(summary.root, "status"), "done") &&
                    json_object_get(summary.root, "active_ranks");
  summary_free(&summary);
  return done;
}

void summary_free(Summary *summary) {
  json_decref(summary->root);
  *summary = (Summary){0};
}
