// nekadj_read_probes: the program's own reader of measurements, for a caller's objective or
// picture.
#include <inttypes.h>

#include "api/case.h"
#include "base/vector.h"
#include "io/tables/history_read.h"

static bool read_into(nekadj_result *result, const char *path, int dimension, int probes, Log *log,
                      Error *error) {
  const size_t columns = (size_t)probes * dimension;
  ProbeHistory history;
  if (!history_read(path, dimension, probes, &result->pool, &history, error)) return false;
  if (history.misnamed) log_warning(log, "%s", history.misnamed);
  if (history.untimed_count > 0)
    log_warning(log, "%s: rows without a time are left out: %" PRId64, path, history.untimed_count);
  const size_t rows = history.row_count;
  result_add_list(result, "time", rows, history.times, 1);
  double *values =
      result_add(result, (nekadj_array){"velocities", 2, {rows, columns}, NULL}, false);
  if (values) vector_copy(rows * columns, history.velocities, values);
  return pool_check(&result->pool, error);
}

nekadj_status nekadj_read_probes(nekadj_case *flow, const char *path, int dimension, int probes,
                                 nekadj_result **result) {
  Error error = {0};
  if (result) *result = NULL;
  if (!flow) return NEKADJ_ERROR_INPUT;
  if (!path || !result || dimension < 2 || dimension > 3 || probes < 1) {
    error_set(&error, ERROR_INPUT, "a table needs a path, a dimension of 2 or 3, and some probes");
    return case_conclude(flow, false, &error);
  }
  Pool pool = {0};
  *result = pool_take(&pool, 1, sizeof **result);
  if (!*result) return case_conclude(flow, pool_check(&pool, &error), &error);
  (*result)->pool = pool;
  host_enter(&flow->host);
  const bool read = read_into(*result, path, dimension, probes, &flow->log, &error);
  host_leave(&flow->host);
  if (!read) nekadj_free(result);
  return case_conclude(flow, read, &error);
}
