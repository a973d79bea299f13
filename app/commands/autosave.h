// The periodic saving of a long search, such as Newton's or Arnoldi's method. It keeps the search's
// parts in search.state, suspends it on SIGUSR1 or at its wall time, shows its progress, and puts
// its results so far on disk. docs/reference/resuming.md has the rules. Everything here is
// collective.
#ifndef NEKADJ_APP_COMMANDS_AUTOSAVE_H
#define NEKADJ_APP_COMMANDS_AUTOSAVE_H

#include "app/commands/run.h"
#include "base/watch.h"

// Optional. Makes the run's datasets and summary those of the results so far, in place of any
// earlier ones, and returns whether there are any.
typedef struct {
  bool (*collect)(void *context);
  void *context;
} Collector;

typedef struct {
  Run *run;
  const StateParts *parts;
  Collector collector;
  bool resumed; // the parts are those of an earlier job
  Progress progress;

  Suspension suspension; // `progressed` once this job has saved something new
  bool has_saved, is_published;
  uint64_t loaded_checksum;
  double saved_at, save_seconds; // of the last save
} Autosave;

// Returns the watch for a search, which may call it once the autosave is open. It suspends only a
// job that has saved something new, so that a chain of jobs always ends. The autosave must not
// move.
Watch autosave_watch(Autosave *autosave);

// Call it after run_begin, once all parts are declared; they outlive the autosave. On a resume it
// loads them. If the file is missing they stay as they are, and with a warning if it is damaged.
bool autosave_open(Autosave *autosave, Run *run, const StateParts *parts, Collector collector,
                   Error *error);

// After the search has failed or been suspended, puts what it has found into the summary; and after
// a failure that a resume would meet again, on disk. A zeroed autosave has nothing.
void autosave_salvage(Autosave *autosave, const Error *failure);

#endif
