// A case on its way from settings to results, with its solver, output folder and summary. Every
// command that writes a folder calls run_begin, does its work, and calls run_end. Everything here
// is collective.
#ifndef NEKADJ_APP_COMMANDS_RUN_H
#define NEKADJ_APP_COMMANDS_RUN_H

#include "app/identity/arithmetic.h"
#include "app/output/recorder.h"
#include "app/results/summary.h"
#include "lib/case/case_simulation.h"
#include "lib/output/datasets.h"

typedef struct {
  Pool pool;
  const Job *job;
  Simulation simulation;
  Goal goal;
  Instruments instruments;
  Steady *steady;            // if the flow is taken as steady
  Gradient *gradient;        // if the case has an objective
  Trajectory own_trajectory; // without one, so that the run can be resumed
  Trajectory *trajectory;    // either of theirs, or NULL
  StateParts final;          // with a gradient, whose replays overwrite the state: its solution
  Clock final_clock;

  Identity identity;
  Folder folder;
  bool owns_folder;      // it has begun to write there
  bool has_saved;        // a command has put work of its own there
  bool has_published;    // and its results so far
  bool finished_earlier; // --resume found the results, and rank 0 has their summary
  Recorder recorder;
  Summary summary;
  Datasets datasets; // of fields.h5; a command may add its own
} Run;

// Builds the solver; only then does it touch the output folder. Call run_end whatever it returns.
bool run_begin(Run *run, const Job *job, Error *error);

// Creates another gradient of this run's flow, with the case's checkpointing, once the run's own is
// done. It cannot be resumed, and leaves the run's own checkpoints alone.
bool run_create_gradient(Run *run, Sweep *sweep, Goal goal, Gradient **gradient, Error *error);

// The options of checkpoints in some storage. They point into `disk` and `arithmetic`.
ckpt_options run_checkpoint_options(const Run *run, const Storage *storage, Path *disk,
                                    Arithmetic *arithmetic);

// After the controls have moved the mesh, takes it as the one that the results are measured on.
bool run_follow_mesh(Run *run, Error *error);

// Makes the datasets those of the initial field and of the sweep's state, and adds what Newton's
// method has reached to the summary.
void run_describe_steady(Run *run);

// Runs the forward sweep, and the reverse one if the case has an objective; or their like for a
// steady flow. Later sweeps are not recorded.
bool run_solve(Run *run, Error *error);

// Writes the results, or why there are none, and frees the run. Returns whether all went well.
bool run_end(Run *run, bool succeeded, Error *error);

#endif
