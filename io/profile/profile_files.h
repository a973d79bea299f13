// A profiler's findings, in the formats of other tools.
#ifndef NEKADJ_IO_PROFILE_PROFILE_FILES_H
#define NEKADJ_IO_PROFILE_PROFILE_FILES_H

#include "base/profiler.h"

// The lengths of a run's strides, each of which gets a row for each phase.
typedef struct {
  int64_t count;
  const int64_t *lengths;
} Strides;

// Not collective. Writes TAU's profile.RANK.0.THREAD, for each thread that did anything.
bool profile_write_tau(const Profiler *profiler, Strides strides, const char *folder, int rank,
                       Error *error);

// Collective. Writes all ranks' spans to one file, as Chrome's trace events.
bool profile_write_trace(const Profiler *profiler, MPI_Comm comm, const char *path, Error *error);

#endif
