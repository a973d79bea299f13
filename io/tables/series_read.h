// The reader of a table of one quantity over time, from which a signal takes its values. Nothing
// here is collective.
#ifndef NEKADJ_IO_TABLES_SERIES_READ_H
#define NEKADJ_IO_TABLES_SERIES_READ_H

#include "base/pool.h"

typedef struct {
  int64_t count; // at least 1
  double *times; // increasing
  double *values;
} Series;

// Reads the column `time` or `t`; and that of the name, or else `value`, or else the only other
// one. A row without a value is skipped, and a value without a time is refused. The series lives
// in the pool.
bool series_read(const char *path, const char *name, Pool *pool, Series *series, Error *error);

// It is straight between its rows, and constant outside them.
double series_interpolate(const Series *series, double time);

#endif
