// Follows both sweeps: shows their progress, and writes the tables and the fields along the way.
#ifndef NEKADJ_APP_RECORDER_H
#define NEKADJ_APP_RECORDER_H

#include "adjoint/gradient.h"
#include "app/folder.h"
#include "app/progress.h"
#include "app/settings.h"
#include "app/suspension.h"
#include "app/warnings.h"
#include "io/table.h"

typedef struct {
  const Folder *folder;
  const Settings *settings;
  Log *log;
  Progress progress;
  Warnings warnings;
  Suspension suspension;
  bool said_unsuspendable;

  Table *history, *adjoint, *schedule; // NULL on every rank but the folder's keeper
  // Where the tables ended, in a resumed run.
  int64_t earlier_state, earlier_reversal;
  double earlier_seconds;

  bool seen_forward, seen_reverse;
  int64_t steps;  // so far in the first sweep
  int last_frame; // the number of the latest field file along the way
} Recorder;

// Collective. In a resumed run, each sweep's output is cut back when it is seen where it takes up.
bool recorder_open(Recorder *recorder, const Folder *folder, const Settings *settings,
                   Suspension suspension, Log *log, Error *error);

// Collective. Reports the first row that could not be written. A zeroed recorder is closed already.
bool recorder_close(Recorder *recorder, Error *error);

SweepObserver recorder_of_sweep(Recorder *recorder);
TrajectoryObserver recorder_of_trajectory(Recorder *recorder);
GradientObserver recorder_of_gradient(Recorder *recorder);

#endif
