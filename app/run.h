// A case on its way from settings to results: what every command shares. All of it is collective.
#ifndef NEKADJ_APP_RUN_H
#define NEKADJ_APP_RUN_H

#include "app/options.h"
#include "app/recorder.h"
#include "app/simulation.h"
#include "app/summary.h"
#include "io/field_file.h"

// What a command is given.
typedef struct {
  MPI_Comm comm; // the ranks that the mesh can feed
  int launched_ranks;
  double start_seconds;
  Log *log;
  const Options *options;
  const Settings *settings;
} Job;

enum { MAX_DATASETS = 8 };

typedef struct {
  Pool pool;
  const Job *job;
  Simulation simulation;
  Sweep sweep;
  Gradient *gradient; // if the case has an objective
  double *final_velocity, *final_pressure;
  Clock final_clock;

  Folder folder;
  Recorder recorder;
  Summary summary;
  int dataset_count; // of fields.h5; a command may add its own
  Dataset datasets[MAX_DATASETS];
} Run;

// Builds the solver; only then does it touch the output folder. Call run_end whatever it returns.
bool run_begin(Run *run, const Job *job, Error *error);

// A gradient of this run's flow, by the case's checkpointing.
bool run_create_gradient(Run *run, Goal goal, Gradient **gradient, Error *error);

// The forward sweep, and the gradient if the case has an objective. Later sweeps are not recorded.
bool run_solve(Run *run, Error *error);

// Writes the results, or that the run failed, and frees it. Returns whether all went well.
bool run_end(Run *run, bool succeeded, Error *error);

// The commands.
bool command_run(const Job *job, Error *error);
bool command_check(const Job *job, Error *error);

#endif
