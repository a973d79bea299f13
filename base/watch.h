// How a long search shows its progress, and lets its caller save and suspend it. Newton's methods,
// the stability analyses and the check take one. A zeroed one does nothing. Everything here is
// collective.
#ifndef NEKADJ_BASE_WATCH_H
#define NEKADJ_BASE_WATCH_H

#include "base/error.h"

// The first two may fail with ERROR_SUSPENDED, which the search passes up.
typedef struct {
  // At any moment, such as between two time steps.
  bool (*poll)(void *context, Error *error);
  // When the parts that the search has declared hold all that it needs to go on. At a `milestone`
  // it has new results, which must be saved; any other rest is saved if that is cheap.
  bool (*rest)(void *context, bool milestone, Error *error);
  // A line of progress. One that is not `lasting` may be dropped, or overwritten by the next.
  void (*tell)(void *context, bool lasting, const char *line);
  void *context;
} Watch;

// These call the watch's functions, if it has them.
bool watch_poll(const Watch *watch, Error *error);
bool watch_rest(const Watch *watch, bool milestone, Error *error);
void watch_tell(const Watch *watch, bool lasting, const char *format, ...) PRINTF_LIKE(3);

#endif
