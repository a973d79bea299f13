// Follows both sweeps: shows their progress, warns, suspends them, and writes what they pass.
#ifndef NEKADJ_APP_OUTPUT_RECORDER_H
#define NEKADJ_APP_OUTPUT_RECORDER_H

#include "adjoint/gradient/gradient.h"
#include "app/output/frames.h"
#include "app/output/progress.h"
#include "app/output/tables.h"
#include "app/resume/suspension.h"

typedef struct {
  const Folder *folder;
  Log *log;
  Progress progress;
  Tables tables;
  Frames frames;
  Warnings warnings;
  Suspension suspension;
  bool seen_forward, seen_reverse, said_unsuspendable;
  int64_t steps; // so far in the first sweep
} Recorder;

// Collective. In a resumed run, each sweep's output is cut back when it is seen where it takes up.
bool recorder_open(Recorder *recorder, const Folder *folder, const Settings *settings,
                   const Instruments *instruments, Suspension suspension, Log *log, Error *error);

// Collective. Reports the first row that could not be written. A zeroed recorder is closed already.
bool recorder_close(Recorder *recorder, Error *error);

SweepObserver recorder_of_sweep(Recorder *recorder);
TrajectoryObserver recorder_of_trajectory(Recorder *recorder);
GradientObserver recorder_of_gradient(Recorder *recorder);

#endif
