// The probes' velocities in a run's history.csv. Not collective.
#ifndef NEKADJ_IO_HISTORY_READ_H
#define NEKADJ_IO_HISTORY_READ_H

#include <stdint.h>

#include "base/pool.h"

typedef struct {
  int probe_count;
  int64_t row_count;
  double *times;      // increasing
  double *velocities; // [row][probe][component]
} ProbeHistory;

// Reads the columns `time` and `probeN_u` and so on, in any order, into the pool. Others are
// skipped.
bool history_read(const char *path, int dimension, Pool *pool, ProbeHistory *history, Error *error);

#endif
