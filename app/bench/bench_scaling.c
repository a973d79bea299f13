// The weak scaling of Schanen, Marin, Zhang and Anitescu: a cavity of order 12, with 24 elements,
// or 52,728 points, a rank.
#include <limits.h>

#include "adjoint/gradient/gradient.h"
#include "app/bench/bench.h"
#include "app/commands/plan_case.h"
#include "app/resume/storage.h"
#include "base/clock.h"
#include "base/parallel.h"

enum { ORDER = 12, RANK_ELEMENTS = 24, WARM_STEPS = 3, COUNTED_STEPS = 4 };

static int sum_of(const int counts[3]) {
  return counts[0] + counts[1] + counts[2];
}

// The most compact box of equal blocks on a grid of ranks, if it is more so than `best`.
static void try_blocks(const int grid[3], int best[3]) {
  for (int a = 1; a <= RANK_ELEMENTS; a++)
    for (int b = 1; a * b <= RANK_ELEMENTS; b++) {
      const int counts[3] = {a * grid[0], b * grid[1], RANK_ELEMENTS / (a * b) * grid[2]};
      if (RANK_ELEMENTS % (a * b) != 0 || sum_of(counts) >= sum_of(best)) continue;
      for (int axis = 0; axis < 3; axis++) best[axis] = counts[axis];
    }
}

// In pencils, unless that would be too large for the direct solver.
static Box size_mesh(int ranks) {
  Box box = {3, {INT_MAX, 0, 0}, .in_blocks = false};
  for (int x = 1; x <= ranks && (x == 1 || box.in_blocks); x++) {
    for (int y = 1; y <= ranks / x; y++)
      if (ranks % (x * y) == 0) try_blocks((int[]){x, y, ranks / (x * y)}, box.elements);
    box.in_blocks |= !box_suits_direct_solver(&box, ORDER);
  }
  return box;
}

static bool predict(const Job *job, json_t *row, Error *error) {
  Plan plan = {0};
  json_t *prediction = NULL;
  const bool predicted = plan_measure(job, &plan, error) &&
                         error_agree(job->comm, plan_predict(&plan, &prediction, error), error);
  json_object_set(row, "predicted_normalized_runtime",
                  json_object_get(prediction, "normalized_runtime"));
  json_decref(prediction);
  return predicted;
}

static bool differentiate(const Job *job, BenchCase *cavity, Gradient **gradient, json_t *row,
                          Error *error) {
  Simulation *simulation = &cavity->simulation;
  const ckpt_options options = storage_options(job, simulation->mesh, job->options->folder);
  if (!simulation_create_gradient(simulation, &cavity->goal, options, gradient, error))
    return false;
  const double start = clock_seconds();
  if (!gradient_forward(*gradient, error)) return false;
  const double turn = clock_seconds();
  if (!gradient_reverse(*gradient, error)) return false;
  const double steps = (double)cavity->simulation.sweep.timed_steps;
  json_set_real(row, "forward_step",
                parallel_max(job->comm, cavity->simulation.sweep.step_seconds) / steps);
  json_set_real(row, "adjoint_step", parallel_max(job->comm, (*gradient)->adjoint_seconds) / steps);
  json_set_real(row, "normalized_runtime", (clock_seconds() - turn) / (turn - start));
  return true;
}

bool bench_scaling(const Job *job, json_t *root, Error *error) {
  static const char KEYS[] = "[OBJECTIVE]\ntype = energyRatio\n[CHECKPOINT]\nstride = 250\n";
  json_t *row = json_section(root, "scaling");
  BenchCase cavity;
  Gradient *gradient = NULL;
  Job with_case = *job;
  bool measured =
      bench_case_cavity(&cavity, job, ORDER, size_mesh(job->launched_ranks).elements, KEYS, error);
  with_case.settings = cavity.settings;
  json_set_count(row, "points_per_rank", (int64_t)cavity.points / job->launched_ranks);
  measured = measured &&
             (cavity.settings->has_objective ||
              error_set(error, ERROR_INPUT, "nekadj bench: scaling needs an [OBJECTIVE]")) &&
             bench_case_start(&cavity, job, error) &&
             differentiate(&with_case, &cavity, &gradient, row, error);
  gradient_destroy(&gradient);
  measured = measured && predict(&with_case, row, error);
  bench_case_close(&cavity);
  return measured;
}

static void add_count(const Job *job, json_t *row, const char *key, double total) {
  json_set_real(row, key, parallel_max(job->comm, total) / COUNTED_STEPS);
}

static bool count_steps(const Job *job, BenchCase *cavity, Profiler *profiler, json_t *row,
                        Error *error) {
  for (int step = 0; step < WARM_STEPS + COUNTED_STEPS; step++) {
    if (step == WARM_STEPS) cavity->simulation.mesh->profiler = profiler;
    if (!sweep_step(&cavity->simulation.sweep, error)) return false;
  }
  const Counter messages = profiler_counter(profiler, "message bytes");
  json_set_text(row, "solver", cavity->simulation.flow.operators->solver->methods->name);
  add_count(job, row, "messages", (double)messages.count);
  add_count(job, row, "bytes", messages.sum);
  add_count(job, row, "reductions", (double)profiler_counter(profiler, "reduced values").count);
  add_count(job, row, "velocity_iterations", profiler_counter(profiler, "velocity iterations").sum);
  add_count(job, row, "pressure_iterations", profiler_counter(profiler, "pressure iterations").sum);
  return true;
}

// The iterative solver has Nek5000's default tolerances.
bool bench_counts(const Job *job, json_t *root, Error *error) {
  static const char *const KEYS[] = {"[GENERAL]\nsolver = direct\n",
                                     "[GENERAL]\nsolver = iterative\n[VELOCITY]\nresidualTol = "
                                     "1e-7\n[PRESSURE]\nresidualTol = 1e-5\n"};
  const Box box = size_mesh(job->launched_ranks);
  bool counted = true;
  for (int i = box.in_blocks; counted && i < 2; i++) {
    BenchCase cavity;
    Profiler *profiler = NULL;
    counted =
        bench_case_cavity(&cavity, job, ORDER, box.elements, KEYS[i], error) &&
        error_agree(job->comm, profiler_create(clock_seconds(), false, &profiler, error), error) &&
        bench_case_start(&cavity, job, error) &&
        count_steps(job, &cavity, profiler, json_append(root, "counts", json_object()), error);
    bench_case_close(&cavity);
    profiler_destroy(&profiler);
  }
  return counted;
}
