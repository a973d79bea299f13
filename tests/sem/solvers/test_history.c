// A history gives back any combination of the last solutions, and forgets the older ones.
#include "base/vector.h"
#include "sem/fixture.h"

// Those that project a combination of the fixture's first three fields.
static int64_t count_iterations(const Fixture *fixture, const PressureHistory *history,
                                const double amounts[3]) {
  const size_t size = fixture->space->field_size;
  double *field = fixture->fields[3];
  vector_zero(size, field);
  for (int i = 0; i < 3; i++) vector_add(size, amounts[i], fixture->fields[i], field);
  const SolveCount *count = &fixture->operators->solver->pressure_count;
  const int64_t before = count->iterations;
  Error error;
  assert_succeeds(flow_project_to(fixture->flow, field, (StepData){.history = history}, &error),
                  &error);
  return count->iterations - before;
}

static void check_history(const Fixture *fixture) {
  Pool pool = {0};
  const size_t size = fixture->space->pressure_size;
  const PressureHistory history = {2, {pool_doubles(&pool, size), pool_doubles(&pool, size)}};
  assert_true(count_iterations(fixture, &history, (double[]){1, 0, 0}) > 10);
  assert_true(count_iterations(fixture, &history, (double[]){1, 1, 0}) > 10);
  assert_true(count_iterations(fixture, &history, (double[]){1, 1, 1}) > 10);
  assert_true(count_iterations(fixture, &history, (double[]){0, 0, 0}) == 0);
  assert_true(count_iterations(fixture, &history, (double[]){1e-60, 1e-60, -1e-60}) <= 2);
  assert_true(count_iterations(fixture, &history, (double[]){1, 0, 0}) > 10);
  pool_free(&pool);
}

static void closed_and_open(void **state) {
  (void)state;
  Shape shape = {3, {3, 3, 2}, .order = 5, .bend = 0.05, .pressure_tolerance = 1e-9};
  fixture_try(shape, check_history);
  shape.ends[0][1] = BOUNDARY_OUTFLOW;
  fixture_try(shape, check_history);
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(closed_and_open)};
  return cmocka_run_group_tests(tests, start_mpi, stop_mpi);
}
