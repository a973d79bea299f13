// The calls of file(...) in a value's text, which hold names of files and are no part of its
// arithmetic. The reader of stored fields finds its terms with this, and the search for parameters
// and a run's identity pass over them. Nothing here is collective.
#ifndef NEKADJ_IO_CASE_CASE_FILE_CALLS_H
#define NEKADJ_IO_CASE_CASE_FILE_CALLS_H

#include "base/pool.h"

// Offsets in the text. A zeroed one comes before the first call.
typedef struct {
  size_t start, end; // of the whole call
  size_t argument;   // just after its '('
  bool closed;       // it ends with its ')', and not merely with the text
} FileCall;

// Moves on to the next call, and returns whether there is one.
bool file_call_next(const char *text, FileCall *call);

// Returns the text with the filler in place of each call; or NULL if there is no memory.
char *file_calls_replace(Pool *pool, const char *text, char filler);

#endif
