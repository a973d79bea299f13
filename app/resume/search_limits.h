// When a search stops. The limits have no say in its path, so a resume may change them. Nothing
// here is collective.
#ifndef NEKADJ_APP_RESUME_SEARCH_LIMITS_H
#define NEKADJ_APP_RESUME_SEARCH_LIMITS_H

#include <stdint.h>

#include "io/case/case_file.h"

typedef struct {
  int64_t iterations;
  double tolerance;
} SearchLimits;

typedef struct {
  const char *name;   // as in the summary; NULL while the search should go on
  const char *reason; // for a message
} SearchStop;

bool search_limits_read(CaseFile *file, SearchLimits *limits, Error *error);

// Of a search that has made so many iterations, and cut its gradient to this share.
SearchStop search_limits_stop(SearchLimits limits, int64_t iterations, double reduction,
                              bool stalled);

// Whether a folder's finished result is a search that wider limits would take further, and one that
// these would.
bool search_limits_ended(const char *folder);
bool search_limits_extend(SearchLimits limits, const char *folder);

#endif
