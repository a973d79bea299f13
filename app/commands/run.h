// A case on its way from settings to results, with its solver, output folder and summary. Every
// command that writes a folder calls run_begin, does its work, and calls run_end. Everything here
// is collective.
#ifndef NEKADJ_APP_COMMANDS_RUN_H
#define NEKADJ_APP_COMMANDS_RUN_H

#include "app/output/recorder.h"
#include "app/results/summary.h"
#include "io/fields/field_file.h"
#include "lib/case/case_simulation.h"

// The most are those of `eigen`: the base flow, and four for each mode.
enum { MAX_DATASETS = 1 + 4 * 64 };

typedef struct {
  Pool pool;
  const Job *job;
  Simulation simulation;
  Sweep sweep;
  Instruments instruments;
  Gradient *gradient;        // if the case has an objective
  Trajectory own_trajectory; // without one, so that the run can be resumed
  Trajectory *trajectory;    // either of theirs, or NULL
  double *final_velocity, *final_pressure;
  Clock final_clock;

  Identity identity;
  Folder folder;
  bool owns_folder;      // it has begun to write there
  bool has_saved;        // a command has put work of its own there
  bool finished_earlier; // --resume found the results, and the keeper has their summary
  Recorder recorder;
  Summary summary;
  int dataset_count; // of fields.h5; a command may add its own
  Dataset datasets[MAX_DATASETS];
} Run;

// Builds the solver; only then does it touch the output folder. Call run_end whatever it returns.
bool run_begin(Run *run, const Job *job, Error *error);

// Creates another gradient of this run's flow, with the case's checkpointing, once the run's own is
// done.
bool run_create_gradient(Run *run, Goal goal, Gradient **gradient, Error *error);

// Runs the forward sweep, and the reverse one if the case has an objective. Later sweeps are not
// recorded.
bool run_solve(Run *run, Error *error);

// Writes the results, or why there are none, and frees the run. Returns whether all went well.
bool run_end(Run *run, bool succeeded, Error *error);

#endif
