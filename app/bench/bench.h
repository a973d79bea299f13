// The benchmarks of `nekadj bench`, and the lid-driven cavity that they time. Each adds its
// findings to one JSON object; docs/profiling.md describes them. Everything here is collective on
// the job's ranks.
#ifndef NEKADJ_APP_BENCH_BENCH_H
#define NEKADJ_APP_BENCH_BENCH_H

#include "app/job.h"
#include "app/json.h"
#include "lib/case/case_simulation.h"
#include "sem/stepping/sweep.h"

// A 3D cavity at Re = 1000, of cubic elements.
typedef struct {
  Pool pool;
  Settings *settings;
  Simulation simulation;
  Goal goal;
  double points;
} Cavity;

// Reads the case, with more `keys` as a case file has them, and then with the job's overrides. Call
// cavity_close whatever it returns.
bool cavity_describe(Cavity *cavity, const Job *job, int order, const int elements[3],
                     const char *keys, Error *error);

// Builds the flow, and takes the steps of its start-up.
bool cavity_start(Cavity *cavity, const Job *job, Error *error);

// Takes the next step, and gives the seconds that it took.
bool cavity_time_step(Cavity *cavity, double *seconds, Error *error);

// Frees the cavity.
void cavity_close(Cavity *cavity);

// These three time a step by the size of the mesh, the element kernels, and a step by the order.
// They are for one rank.
bool bench_sizes(const Job *job, json_t *root, Error *error);
bool bench_kernels(const Job *job, json_t *root, Error *error);
bool bench_orders(const Job *job, json_t *root, Error *error);

// These two measure the weak scaling of a gradient, and count a step's messages. They size their
// mesh by the number of ranks.
bool bench_scaling(const Job *job, json_t *root, Error *error);
bool bench_counts(const Job *job, json_t *root, Error *error);

#endif
