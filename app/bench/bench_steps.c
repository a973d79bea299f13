// The time of a step, over orders and over sizes.
#include <math.h>

#include "app/bench/bench.h"
#include "base/clock.h"
#include "base/vector.h"
#include "io/system/memory_limits.h"

enum { LOWEST_ORDER = 4, ORDERS = 13, ROUNDS = 15, POINTS_ON_AXIS = 50 };

// The orders take turns, so that a change in the machine's speed meets them all.
static bool time_orders(const Job *job, BenchCase cavities[ORDERS], json_t *root, Error *error) {
  double seconds[ORDERS][ROUNDS];
  for (int i = 0; i < ORDERS; i++) {
    const int order = LOWEST_ORDER + i, count = (int)lround(POINTS_ON_AXIS / (order + 1.0));
    if (!bench_case_cavity(&cavities[i], job, order, (int[]){count, count, count}, "", error) ||
        !bench_case_start(&cavities[i], job, error))
      return false;
  }
  // The first of two steps brings the case back into the cache.
  for (int round = 0; round < ROUNDS; round++)
    for (int i = 0; i < 2 * ORDERS; i++)
      if (!bench_case_time_step(&cavities[i / 2], &seconds[i / 2][round], error)) return false;
  for (int i = 0; i < ORDERS; i++) {
    json_t *row = json_append(root, "orders", json_object());
    json_set_count(row, "order", cavities[i].settings->order);
    json_set_count(row, "points", (int64_t)cavities[i].points);
    json_set_real(row, "ns_per_point",
                  1e9 * vector_median(ROUNDS, seconds[i]) / cavities[i].points);
  }
  return true;
}

bool bench_orders(const Job *job, json_t *root, Error *error) {
  BenchCase cavities[ORDERS] = {0};
  const bool timed = time_orders(job, cavities, root, error);
  for (int i = 0; i < ORDERS; i++) bench_case_close(&cavities[i]);
  return timed;
}

// Each has ten times the points of the last. The first only warms the libraries up.
static const int SIZES[][3] = {{1, 1, 1}, {4, 4, 4}, {8, 8, 10}, {16, 20, 20}};
enum { SIZE_COUNT = sizeof SIZES / sizeof *SIZES, SIZE_ROUNDS = 5 };

// All stay open, so that the peak grows by what each needs.
static bool time_size(const Job *job, int size, BenchCase *cavity, json_t *root, Error *error) {
  const double bytes = memory_peak(), start = clock_seconds();
  if (!bench_case_cavity(cavity, job, 7, SIZES[size], "", error) ||
      !bench_case_start(cavity, job, error))
    return false;
  const double setup = clock_seconds() - start - cavity->simulation.sweep.step_seconds;
  double seconds[SIZE_ROUNDS];
  for (int round = 0; round < SIZE_ROUNDS; round++)
    if (!bench_case_time_step(cavity, &seconds[round], error)) return false;
  if (size == 0) return true;
  json_t *row = json_append(root, "sizes", json_object());
  json_set_count(row, "points", (int64_t)cavity->points);
  json_set_real(row, "ns_per_point", 1e9 * vector_median(SIZE_ROUNDS, seconds) / cavity->points);
  json_set_real(row, "bytes_per_point", (memory_peak() - bytes) / cavity->points);
  json_set_real(row, "setup_ns_per_point", 1e9 * setup / cavity->points);
  return true;
}

bool bench_sizes(const Job *job, json_t *root, Error *error) {
  BenchCase cavities[SIZE_COUNT] = {0};
  bool timed = true;
  for (int size = 0; timed && size < SIZE_COUNT; size++)
    timed = time_size(job, size, &cavities[size], root, error);
  for (int size = 0; size < SIZE_COUNT; size++) bench_case_close(&cavities[size]);
  return timed;
}
