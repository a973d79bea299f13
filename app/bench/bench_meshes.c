// A step on meshes like a researcher's: a cylinder's wake, and a pipe with thin elements at its
// wall. Each comes in two sizes, and stays in the output folder as a case that can be run alone.
#include "app/bench/bench.h"
#include "app/bench/o_grid.h"
#include "base/clock.h"
#include "base/parallel.h"
#include "io/system/files.h"
#include "io/system/memory_limits.h"

typedef struct {
  const char *name;
  OGrid grid;
  int axial; // elements along the pipe
  double dt;
} Study;

// A large one has ten times the elements, and about the same CFL number.
static const Study STUDIES[] = {{"wake", {O_GRID_WAKE, 5, 16}, 0, 2e-3},
                                {"wake-large", {O_GRID_WAKE, 16, 50}, 0, 6e-4},
                                {"pipe", {O_GRID_PIPE, 3, 3}, 4, 1e-2},
                                {"pipe-large", {O_GRID_PIPE, 6, 6}, 10, 4e-3}};
enum { STUDY_COUNT = sizeof STUDIES / sizeof *STUDIES };

static const char WAKE[] = "\n[VELOCITY]\nviscosity = -100\ninitial = 1, 0\n\n"
                           "[BOUNDARY]\nwall = wall\ninlet = velocity(1, 0)\noutlet = outflow\n";

static const char PIPE[] =
    "extrude = %d, 0, 2\n\n[VELOCITY]\nviscosity = -5000\nforce = 0, 0, 0.02\n"
    "initial = 0.1*(1 - 4*(x^2 + y^2))*sin(10*y)*cos(pi*z), 0.1*(1 - 4*(x^2 + y^2))*sin(2*pi*z), "
    "1.2*(1 - (4*(x^2 + y^2))^3)\nresidualTol = 1e-6\n\n[PRESSURE]\nresidualTol = 1e-4\n\n"
    "[BOUNDARY]\nwall = wall\nzmin = periodic\nzmax = periodic\n";

static bool print_case(const void *context, FILE *stream) {
  const Study *study = context;
  fprintf(stream,
          "[GENERAL]\ntimeStepper = bdf2\ndt = %g\nnumSteps = 40\n\n[MESH]\nfile = %s.msh\n",
          study->dt, study->name);
  if (study->grid.kind == O_GRID_PIPE)
    fprintf(stream, PIPE, study->axial);
  else
    fputs(WAKE, stream);
  return true;
}

static bool read_study(const Job *job, const Study *study, BenchCase *bench, Error *error) {
  const Options *options = job->options;
  const Path mesh = path_format("%s/%s.msh", options->folder, study->name);
  const Path path = path_format("%s/%s.par", options->folder, study->name);
  const bool written =
      parallel_rank(job->comm) > 0 || (files_write(mesh.text, o_grid_print, &study->grid, error) &&
                                       files_write(path.text, print_case, study, error));
  return error_agree(job->comm, written, error) &&
         settings_read(job->comm, path.text, options->override_count, options->overrides,
                       FLOW_UNSTEADY, job->log, &bench->settings, error) &&
         bench_case_count_points(bench, job, error);
}

// Over the second half of the steps, when the start has died down and the guesses are warm.
static bool time_steps(const Job *job, BenchCase *bench, json_t *row, Error *error) {
  Sweep *sweep = &bench->simulation.sweep;
  const Solver *solver = bench->simulation.operators->solver;
  const int64_t half = (stepping_known_steps(&sweep->flow->stepping) + 1) / 2;
  if (half < 1)
    return error_set(error, ERROR_INPUT, "nekadj bench: meshes needs a number of steps");
  while (sweep->state.clock.step < half)
    if (!sweep_step(sweep, error)) return false;
  const SolveCount velocity = solver->velocity_count, pressure = solver->pressure_count;
  const double start = clock_seconds();
  for (int64_t step = 0; step < half; step++)
    if (!sweep_step(sweep, error)) return false;
  const double steps = (double)half, seconds = parallel_max(job->comm, clock_seconds() - start);
  json_set_text(row, "solver", solver->methods->name);
  json_set_real(row, "ns_per_point", 1e9 * seconds / steps / bench->points);
  json_set_real(row, "velocity_iterations",
                (double)(solver->velocity_count.iterations - velocity.iterations) / steps);
  json_set_real(row, "pressure_iterations",
                (double)(solver->pressure_count.iterations - pressure.iterations) / steps);
  return true;
}

// All stay open, so that the peak grows by what each needs. Another benchmark's peak would hide
// that.
static bool measure(const Job *job, const Study *study, BenchCase *bench, json_t *row,
                    Error *error) {
  const double bytes = memory_peak();
  if (!read_study(job, study, bench, error) || !bench_case_start(bench, job, error)) return false;
  json_set_text(row, "name", study->name);
  json_set_count(row, "points", (int64_t)bench->points);
  if (!time_steps(job, bench, row, error)) return false;
  if (job->options->benchmarks == 1 << BENCH_MESHES)
    json_set_real(row, "bytes_per_point",
                  mesh_sum(bench->simulation.mesh, memory_peak() - bytes) / bench->points);
  return true;
}

bool bench_meshes(const Job *job, json_t *root, Error *error) {
  BenchCase cases[STUDY_COUNT] = {0};
  bool measured = true;
  for (int i = 0; measured && i < STUDY_COUNT; i++)
    measured =
        measure(job, &STUDIES[i], &cases[i], json_append(root, "meshes", json_object()), error);
  for (int i = 0; i < STUDY_COUNT; i++) bench_case_close(&cases[i]);
  return measured;
}
