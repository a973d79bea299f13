// The reader of tables, as a 2D case with two probes uses it.
#include <math.h>
#include <stdlib.h>

#include "io/tables/history_read.h"
#include "target.h"

enum { DIMENSION = 2, PROBES = 2, READINGS = DIMENSION * PROBES };

const bool TARGET_USES_MPI = false;

bool target_read(const char *data, size_t size, Error *error) {
  Pool pool = {0};
  ProbeHistory history;
  const bool read = history_parse("t.csv", data, size, DIMENSION, PROBES, &pool, &history, error);
  for (int64_t i = 0; read && i < history.row_count * READINGS; i++) {
    const double *time = history.times + i / READINGS, velocity = history.velocities[i];
    if (!isfinite(*time) || (i >= READINGS && *time <= time[-1])) abort();
    if (isinf(velocity) || (isnan(velocity) && !history.gaps)) abort();
  }
  pool_free(&pool);
  return read;
}
