// The observer that a run attaches to both of its sweeps. At each step it shows the progress,
// writes the tables and the frames, warns, and says whether to suspend.
#ifndef NEKADJ_APP_OUTPUT_RECORDER_H
#define NEKADJ_APP_OUTPUT_RECORDER_H

#include "adjoint/gradient/gradient.h"
#include "app/output/frames.h"
#include "app/output/tables.h"
#include "app/resume/suspension.h"
#include "lib/output/progress.h"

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

// Opens the run's tables. In a resumed run, a sweep's output is cut back later, once the recorder
// sees where that sweep resumes. Collective.
bool recorder_open(Recorder *recorder, const Folder *folder, const Settings *settings,
                   const Instruments *instruments, Suspension suspension, Log *log, Error *error);

// Closes the tables and the series of frames, and reports the first row that could not be written.
// A zeroed recorder is closed already. Collective.
bool recorder_close(Recorder *recorder, Error *error);

// These three return the callbacks through which the recorder sees the forward steps, the
// checkpointing and the reversed steps.
SweepObserver recorder_of_sweep(Recorder *recorder);
TrajectoryObserver recorder_of_trajectory(Recorder *recorder);
GradientObserver recorder_of_gradient(Recorder *recorder);

#endif
