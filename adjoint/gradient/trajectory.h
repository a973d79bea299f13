// A sweep that is handed to the checkpoint library, which can suspend it, resume it, and present
// its states again from the last to the first. A gradient has one, and so does a forward run that
// can be resumed. Everything here is collective, unless it says otherwise.
#ifndef NEKADJ_ADJOINT_GRADIENT_TRAJECTORY_H
#define NEKADJ_ADJOINT_GRADIENT_TRAJECTORY_H

#include <nekadj/checkpoint.h>

#include "base/watch.h"
#include "sem/redistribution/share.h"
#include "sem/stepping/sweep.h"

// What takes the states in reverse. A zeroed one makes a trajectory that only goes forward.
typedef struct {
  bool (*step)(void *context, Error *error); // reverses the step that leaves the sweep's state
  void *context;
  const StateParts *parts;                  // all that one such step hands to the next
  bool (*see)(void *context, Error *error); // after each step's first run
  const StateParts *integrals;              // all that one such call hands to the next
} Reversal;

// Each function is optional, and must not communicate.
typedef struct {
  void (*event)(void *context, const ckpt_event *event);
  bool (*suspend)(void *context); // a sweep that is told to fails with ERROR_SUSPENDED
  void (*flush)(void *context);   // a resume will not show the states so far again
  void *context;
} TrajectoryObserver;

typedef struct {
  Sweep *sweep;
  Reversal reversal;
  TrajectoryObserver observer;
  Watch watch; // optional: polled after each step that is replayed or reversed
  bool resume; // the next trajectory_forward continues the run that has the options' name
  ckpt_handle *checkpoints;
  double start_seconds; // what the library's events count from
  bool has_stepped;     // in any sweep so far

  Share share; // for checkpoints of other ranks

  // Of the call in progress.
  Error *error;
  bool failed, begun;
} Trajectory;

// Fills in the options' rank and ranks. The trajectory must not move, and the sweep outlives it.
// Call trajectory_free whatever it returns.
bool trajectory_init(Trajectory *trajectory, Sweep *sweep, Reversal reversal, ckpt_options options,
                     Error *error);

// Not collective. A zeroed trajectory is free already.
void trajectory_free(Trajectory *trajectory);

// Runs the sweep, or resumes it, and leaves it in its final state.
bool trajectory_forward(Trajectory *trajectory, const double *initial, Error *error);

// Presents each state to the reversal, last first. Leaves the sweep in any state.
bool trajectory_reverse(Trajectory *trajectory, Error *error);

// Fills in the workload's sizes, and the speed of the disk.
bool trajectory_probe(Trajectory *trajectory, ckpt_workload *workload, Error *error);

// Removes the files of the run that has the options' name, which no trajectory may be using.
bool trajectory_discard(MPI_Comm comm, ckpt_options options, Error *error);

#endif
