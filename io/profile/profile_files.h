// Writers of a profiler's findings for other tools: TAU's profiles and Chrome's trace events.
// app/output/profile.h calls them at the end of a run.
#ifndef NEKADJ_IO_PROFILE_PROFILE_FILES_H
#define NEKADJ_IO_PROFILE_PROFILE_FILES_H

#include "base/profiler.h"

// The lengths of a run's strides, each of which gets a row for each phase.
typedef struct {
  int64_t count;
  const int64_t *lengths;
} Strides;

// Writes TAU's profile.RANK.0.THREAD, for each thread that did anything. Not collective.
bool profile_write_tau(const Profiler *profiler, Strides strides, const char *folder, int rank,
                       Error *error);

// Writes all ranks' spans to one file, as Chrome's trace events. Collective.
bool profile_write_trace(const Profiler *profiler, MPI_Comm comm, const char *path, Error *error);

#endif
