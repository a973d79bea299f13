// How far a sweep has come: a bar on a terminal, and occasional lines elsewhere.
#ifndef NEKADJ_APP_OUTPUT_PROGRESS_H
#define NEKADJ_APP_OUTPUT_PROGRESS_H

#include "base/log.h"

typedef struct {
  Log *log;
  const char *name;
  bool terminal;
  double start, due;
  double first_fraction; // where a resumed sweep took over
} Progress;

Progress progress_start(Log *log, const char *name, double fraction);

// `fraction` is negative if it is unknown, and 1 at the end, which always gets a line.
void progress_report(Progress *progress, double fraction, const char *format, ...) PRINTF_LIKE(3);

#endif
