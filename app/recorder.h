// Follows both sweeps: shows their progress, and writes the tables and the fields along the way.
#ifndef NEKADJ_APP_RECORDER_H
#define NEKADJ_APP_RECORDER_H

#include "adjoint/gradient.h"
#include "app/folder.h"
#include "app/progress.h"
#include "app/settings.h"
#include "io/table.h"

typedef struct {
  const Folder *folder;
  const Settings *settings;
  Log *log;
  Progress progress;
  Table *history, *adjoint, *schedule; // NULL on every rank but the folder's keeper
  int64_t steps;                       // so far in the first sweep
  int frame_count;                     // field files written along the way
} Recorder;

// Collective.
bool recorder_open(Recorder *recorder, const Folder *folder, const Settings *settings, Log *log,
                   Error *error);

// Collective. Reports the first row that could not be written. A zeroed recorder is closed already.
bool recorder_close(Recorder *recorder, Error *error);

SweepObserver recorder_of_sweep(Recorder *recorder);
GradientObserver recorder_of_gradient(Recorder *recorder);

#endif
