// The benchmarks of `nekadj bench`, and the cases that they time. Each adds its
// findings to one JSON object; docs/reference/profiling.md describes them. Everything here is
// collective on the job's ranks.
#ifndef NEKADJ_APP_BENCH_BENCH_H
#define NEKADJ_APP_BENCH_BENCH_H

#include "app/job.h"
#include "app/json.h"
#include "lib/case/case_simulation.h"
#include "sem/stepping/sweep.h"

typedef struct {
  Pool pool;
  Settings *settings;
  Simulation simulation;
  Goal goal;
  double points;
} BenchCase;

// Reads a 3D cavity at Re = 1000, of cubic elements, with more `keys` as a case file has them, and
// then with the job's overrides. Call bench_case_close whatever it returns.
bool bench_case_cavity(BenchCase *bench, const Job *job, int order, const int elements[3],
                       const char *keys, Error *error);

// Counts them from the settings, and fails if the mesh cannot feed every rank.
bool bench_case_count_points(BenchCase *bench, const Job *job, Error *error);

// Builds the flow, and takes the steps of its start-up.
bool bench_case_start(BenchCase *bench, const Job *job, Error *error);

// Takes the next step, and gives the seconds that it took.
bool bench_case_time_step(BenchCase *bench, double *seconds, Error *error);

// Frees the case.
void bench_case_close(BenchCase *bench);

// These three time a step by the size of the mesh, the element kernels, and a step by the order.
// They are for one rank.
bool bench_sizes(const Job *job, json_t *root, Error *error);
bool bench_kernels(const Job *job, json_t *root, Error *error);
bool bench_orders(const Job *job, json_t *root, Error *error);

// These two measure the weak scaling of a gradient, and count a step's messages. They size their
// mesh by the number of ranks.
bool bench_scaling(const Job *job, json_t *root, Error *error);
bool bench_counts(const Job *job, json_t *root, Error *error);

// Times a step on a wake and a pipe, on any number of ranks.
bool bench_meshes(const Job *job, json_t *root, Error *error);

// Times what terms and controls add to a forward and an adjoint step, on one rank.
bool bench_design(const Job *job, json_t *root, Error *error);

#endif
