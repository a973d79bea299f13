// What sees the sweeps of one call: it keeps the history, gives the warnings and the progress,
// shows the states to a caller's objective, and asks the host whether to stop. It is the library's
// counterpart of the program's recorder. Everything here is collective over the active ranks.
#ifndef NEKADJ_API_MONITOR_H
#define NEKADJ_API_MONITOR_H

#include "api/case.h"
#include "lib/output/instruments.h"
#include "lib/output/warnings.h"

typedef struct {
  Call *call;
  Watch watch;
  Callback *callback; // to be shown the first sweep; or NULL
  Instruments instruments;
  Warnings warnings;
  Progress progress;

  int columns;
  int64_t rows, capacity;
  double *history; // [row][column]
} Monitor;

// Watches the task's sweeps until monitor_stop. It lives in the call's pool, and must not move.
bool monitor_start(Monitor *self, Call *call, Callback *callback, Error *error);

// Not collective.
void monitor_stop(const Monitor *self);

// Not collective. Adds the columns of the history to the call's result.
void monitor_add_history(const Monitor *self);

#endif
