// GMRES with deflated restarts, on matrices whose eigenvalues are known.
#include <math.h>

#include "adjoint/krylov/gmres.h"
#include "base/vector.h"
#include "known_map.h"
#include "support/support.h"

static const Watch UNWATCHED = {0};

static Gmres *create(Pool *pool, size_t size, int subspace) {
  return gmres_create(&(StateParts){.pool = pool}, (Slices){1, &(Slice){PART_NUMBERS, size}},
                      subspace, NULL, &UNWATCHED);
}

// Solves twice, for the same bits, and checks the reduction that is claimed.
static GmresResult solve(const KnownMap *known, int subspace, int most_applications) {
  const LinearMap *map = &known->map;
  Pool pool = {0};
  Gmres *gmres = create(&pool, map->size, subspace);
  double right_side[MOST_ROWS], solutions[2][MOST_ROWS] = {{0}}, image[MOST_ROWS];
  GmresResult result;
  Error error;
  known_map_noise(known, right_side);
  for (int i = 0; i < 2; i++) {
    vector_copy(map->size, right_side, solutions[i]);
    assert_succeeds(gmres_solve(gmres, map, (GmresLimits){1e-10, most_applications}, solutions[i],
                                &result, &error),
                    &error);
  }
  assert_memory_equal(solutions[0], solutions[1], sizeof solutions[0]);
  assert_succeeds(linear_map_apply(map, solutions[0], image, &error), &error);
  vector_add(map->size, -1, right_side, image);
  assert_near(sqrt(linear_map_dot(map, image, image) / linear_map_dot(map, right_side, right_side)),
              result.reduction, 1e-11);
  pool_free(&pool);
  return result;
}

static void slow_eigenvalues_do_not_stall_the_restarts(void **state) {
  (void)state;
  KnownMap known;
  known_map_init(&known, 300, 1.5, 0.4);
  known.values[0] = 0.002 + 0.004 * I;
  known.values[2] = -0.003;
  known.values[3] = 0.01;
  known.coupling = 0.02;
  const GmresResult whole = solve(&known, 100, 500), restarted = solve(&known, 18, 500);
  assert_true(whole.reduction <= 1e-10 && restarted.reduction <= 1e-10);
  assert_in_range(restarted.applications, whole.applications, 3 * whole.applications / 2);
}

static void any_subspace_will_do_for_an_easy_map(void **state) {
  (void)state;
  KnownMap known;
  known_map_init(&known, 50, 1.5, 0.8);
  known.values[48] = 0.7 + 0.2 * I;
  for (int subspace = 1; subspace <= 5; subspace++)
    assert_true(solve(&known, subspace, 50).reduction <= 1e-10);
}

static void stops_when_the_applications_are_used_up(void **state) {
  (void)state;
  KnownMap known;
  known_map_init(&known, 100, 1, 0);
  for (int most = 0; most <= 13; most++)
    assert_int_equal(solve(&known, 6, most).applications, most);
}

static void a_small_problem_is_solved_exactly(void **state) {
  (void)state;
  KnownMap known;
  known_map_init(&known, 3, 1, -1);
  const GmresResult result = solve(&known, 10, 100);
  assert_true(result.applications == 3 && result.reduction < 1e-14);
}

static void gives_up_on_a_singular_map(void **state) {
  (void)state;
  for (int rows = 4; rows <= 100; rows += 96) {
    KnownMap known;
    known_map_init(&known, rows, 2, 1);
    known.values[0] = 0;
    const GmresResult result = solve(&known, 6, 1000);
    assert_true(result.applications < 30 && result.reduction > 1e-3 && result.reduction < 1);
  }
}

static void zero_needs_no_application_and_a_failure_is_passed_up(void **state) {
  (void)state;
  KnownMap known;
  known_map_init(&known, 5, 2, 1);
  known.fails = true;
  Pool pool = {0};
  Gmres *gmres = create(&pool, known.map.size, 4);
  double vector[MOST_ROWS] = {0};
  GmresResult result;
  Error error;
  assert_true(gmres_solve(gmres, &known.map, (GmresLimits){0, 9}, vector, &result, &error));
  assert_true(result.reduction == 0 && vector[0] == 0);
  known_map_noise(&known, vector);
  assert_false(gmres_solve(gmres, &known.map, (GmresLimits){0, 9}, vector, &result, &error));
  assert_int_equal(error.kind, ERROR_SUSPENDED);
  pool_free(&pool);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(slow_eigenvalues_do_not_stall_the_restarts),
      cmocka_unit_test(any_subspace_will_do_for_an_easy_map),
      cmocka_unit_test(stops_when_the_applications_are_used_up),
      cmocka_unit_test(a_small_problem_is_solved_exactly),
      cmocka_unit_test(gives_up_on_a_singular_map),
      cmocka_unit_test(zero_needs_no_application_and_a_failure_is_passed_up)};
  return cmocka_run_group_tests(tests, start_mpi, stop_mpi);
}
