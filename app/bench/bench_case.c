#include <string.h>

#include "app/bench/bench.h"
#include "base/clock.h"

static const char CASE[] =
    "[GENERAL]\npolynomialOrder = %d\ntimeStepper = bdf3\ndt = 1e-3\nnumSteps = 500\n"
    "[PARAMETERS]\nLx = %d/4\nLy = %d/4\nLz = %d/4\nswirl = 0.5/max(Lx, Ly)\n"
    "[MESH]\nelements = 4*Lx, 4*Ly, 4*Lz\nx = 0, Lx\ny = 0, Ly\nz = 0, Lz\n"
    "[VELOCITY]\nviscosity = -1000\n"
    "initial = swirl*Lx*sin(pi*x/Lx)^2*sin(2*pi*y/Ly)*sin(pi*z/Lz)^2,"
    " -swirl*Ly*sin(2*pi*x/Lx)*sin(pi*y/Ly)^2*sin(pi*z/Lz)^2, 0\n"
    "[BOUNDARY]\nymax = velocity((16*x/Lx*(1 - x/Lx)*z/Lz*(1 - z/Lz))^2, 0, 0)\n%s";

bool bench_case_cavity(BenchCase *bench, const Job *job, int order, const int elements[3],
                       const char *keys, Error *error) {
  *bench = (BenchCase){0};
  const char *text =
      pool_format(&bench->pool, CASE, order, elements[0], elements[1], elements[2], keys);
  CaseFile *file = NULL;
  const bool read =
      pool_check(&bench->pool, error) &&
      case_file_parse("nekadj bench", text, strlen(text), job->options->override_count,
                      job->options->overrides, &file, error) &&
      settings_create(&file, &bench->settings, error);
  return error_agree(job->comm, read, error) && bench_case_count_points(bench, job, error);
}

bool bench_case_count_points(BenchCase *bench, const Job *job, Error *error) {
  bench->points = simulation_points(bench->settings);
  return simulation_usable_ranks(bench->settings, job->launched_ranks) == job->launched_ranks ||
         error_set(error, ERROR_INPUT, "nekadj bench: its mesh cannot feed %d ranks",
                   job->launched_ranks);
}

bool bench_case_start(BenchCase *bench, const Job *job, Error *error) {
  if (!simulation_from_case(&bench->simulation, &bench->goal, job->comm, bench->settings, error))
    return false;
  bool running = sweep_start(&bench->simulation.sweep, bench->simulation.initial, error);
  for (int step = 0; running && step < LEVELS; step++)
    running = sweep_step(&bench->simulation.sweep, error);
  return running;
}

bool bench_case_time_step(BenchCase *bench, double *seconds, Error *error) {
  const double start = clock_seconds();
  const bool stepped = sweep_step(&bench->simulation.sweep, error);
  *seconds = clock_seconds() - start;
  return stepped;
}

void bench_case_close(BenchCase *bench) {
  simulation_free(&bench->simulation);
  settings_destroy(&bench->settings);
  pool_free(&bench->pool);
}
