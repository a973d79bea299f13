// The stopping criteria of `optimize`: its number of iterations and its tolerance. They do not
// affect the search's path, so a resume may change them. Nothing here is collective.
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

// Reads the limits from [OPTIMIZE].
bool search_limits_read(CaseFile *file, SearchLimits *limits, Error *error);

// Decides whether a search stops that has made so many iterations, and has cut its gradient to this
// share of the first.
SearchStop search_limits_stop(SearchLimits limits, int64_t iterations, double reduction,
                              bool stalled);

// Tells whether a folder's finished result is a search that wider limits could take further.
bool search_limits_ended(const char *folder);

// Tells whether these limits would take it further.
bool search_limits_extend(SearchLimits limits, const char *folder);

#endif
