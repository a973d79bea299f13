// The display of how far a sweep or a search has come: a bar on a terminal, and occasional lines
// elsewhere. Nothing here is collective.
#ifndef NEKADJ_LIB_OUTPUT_PROGRESS_H
#define NEKADJ_LIB_OUTPUT_PROGRESS_H

#include "base/log.h"
#include "sem/stepping/sweep.h"

typedef struct {
  Log *log;
  const char *name;
  bool terminal;
  double start, due;
  double first_fraction; // where a resumed sweep took over
} Progress;

// Starts the display of a task, of which `fraction` is done already.
Progress progress_start(Log *log, const char *name, double fraction);

// Shows the fraction that is done and a text, if an update is due. `fraction` is negative if it is
// unknown, and 1 at the end, which always gets a line.
void progress_report(Progress *progress, double fraction, const char *format, ...) PRINTF_LIKE(3);

// Shows a line of a task whose end is unknown: one that is `lasting` always, and another if an
// update is due.
void progress_show(Progress *progress, bool lasting, const char *line);

// Returns the fraction of a sweep that is done, which is negative if it is unknown.
double progress_of_sweep(const Sweep *sweep);

// Reports a sweep's present state, and warns if it has ended short of a steady flow.
void progress_report_state(Progress *progress, const Sweep *sweep);

// Reports that a reverse sweep over so many steps has reached a clock's state.
void progress_report_reversal(Progress *progress, const Clock *clock, int64_t steps, double norm);

#endif
