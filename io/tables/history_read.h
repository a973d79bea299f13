// The reader of a table of probes' velocities over time, which is a run's history.csv or a user's
// measurements. The tracking objective takes its target from it. Nothing here is collective.
#ifndef NEKADJ_IO_TABLES_HISTORY_READ_H
#define NEKADJ_IO_TABLES_HISTORY_READ_H

#include <stdint.h>

#include "base/pool.h"

typedef struct {
  int64_t row_count;
  int64_t untimed_count; // of the rows that were left out for want of a time
  double *times;         // increasing
  double *velocities;    // [row][probe][component]; NaN where a reading is missing
  const char *gaps;      // in words, what is missing; NULL if nothing is
  const char *misnamed;  // a warning of a column that may be meant as a missing one; or NULL
} ProbeHistory;

// Reads the columns `time` and `probeN_u` and so on, in any order, into the pool. Others are
// skipped, as are rows without a time. Refuses a table of another number of probes.
bool history_read(const char *path, int dimension, int probe_count, Pool *pool,
                  ProbeHistory *history, Error *error);

// Does the same from a file's bytes. The path is for messages.
bool history_parse(const char *path, const char *data, size_t size, int dimension, int probe_count,
                   Pool *pool, ProbeHistory *history, Error *error);

// Tells whether any of a row's `readings` has a value at some time of an interval: on a row, or
// between two rows that both have it.
bool history_covers(const ProbeHistory *history, int readings, double from, double to);

#endif
