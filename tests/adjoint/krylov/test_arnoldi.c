// The Krylov-Schur method, on matrices whose eigenvalues are known.
#include <math.h>
#include <string.h>

#include "adjoint/krylov/arnoldi.h"
#include "known_map.h"
#include "support/support.h"

typedef struct {
  Pool pool;
  StateParts parts;
  Arnoldi arnoldi;
  const LinearMap *map;
} Search;

static void open_search(Search *self, const KnownMap *known, ArnoldiSizes sizes) {
  double start[MOST_ROWS];
  *self = (Search){.parts = {.pool = &self->pool}, .map = &known->map};
  arnoldi_init(&self->arnoldi, &self->parts, (Slices){1, &(Slice){PART_NUMBERS, known->map.size}},
               sizes);
  known_map_noise(known, start);
  arnoldi_start(&self->arnoldi, self->map, start);
}

static void take_steps(Search *self, int count) {
  Error error;
  for (int i = 0; i < count; i++)
    assert_succeeds(arnoldi_step(&self->arnoldi, self->map, &error), &error);
}

static void converge(Search *self, int most_applications) {
  const Arnoldi *arnoldi = &self->arnoldi;
  for (bool converged = false; !converged && !arnoldi->exhausted;) {
    assert_true(*arnoldi->applications < most_applications);
    take_steps(self, 1);
    converged = arnoldi->found == arnoldi->sizes.count;
    for (int i = 0; i < arnoldi->found; i++) converged &= arnoldi->values[i].residual < 1e-11;
  }
}

// Each vector has unit length, and the residual that is claimed for it.
static void check_vectors(const Search *self) {
  const LinearMap *map = self->map;
  for (int i = 0; i < self->arnoldi.found; i++) {
    const RitzValue ritz = self->arnoldi.values[i];
    double x[MOST_ROWS], y[MOST_ROWS], real[MOST_ROWS] = {0}, imaginary[MOST_ROWS] = {0};
    Error error;
    arnoldi_vector(&self->arnoldi, i, x, y);
    assert_near(linear_map_dot(map, x, x) + linear_map_dot(map, y, y), 1, 1e-12);
    assert_true(linear_map_apply(map, x, real, &error) &&
                linear_map_apply(map, y, imaginary, &error));
    for (size_t j = 0; j < map->size; j++) {
      real[j] -= creal(ritz.value * (x[j] + I * y[j]));
      imaginary[j] -= cimag(ritz.value * (x[j] + I * y[j]));
    }
    const double square =
        linear_map_dot(map, real, real) + linear_map_dot(map, imaginary, imaginary);
    assert_near(sqrt(square) / cabs(ritz.value), ritz.residual, 1e-12);
  }
}

static void expect_and_close(Search *self, int count, const double complex *values) {
  assert_int_equal(self->arnoldi.found, count);
  for (int i = 0; i < count; i++) {
    assert_near(cabs(self->arnoldi.values[i].value - values[i]), 0, 1e-9);
    assert_int_equal(cimag(self->arnoldi.values[i].value) == 0, cimag(values[i]) == 0);
  }
  check_vectors(self);
  pool_free(&self->pool);
}

static void make_non_normal(KnownMap *known) {
  known_map_init(known, 300, 0.8, -0.5);
  known->values[0] = 0.3 + 0.9 * I;
  known->values[2] = -1.1;
  known->values[3] = 0.9;
  known->values[4] = -0.7 + 0.7 * I;
  known->coupling = 0.05;
}

static void finds_pairs_and_real_values_of_a_non_normal_map(void **state) {
  (void)state;
  KnownMap known;
  make_non_normal(&known);
  for (int subspace = arnoldi_least_subspace(4); subspace < 30; subspace += 7) {
    Search search;
    open_search(&search, &known, (ArnoldiSizes){4, subspace, false});
    take_steps(&search, subspace + 3);
    check_vectors(&search);
    converge(&search, 300);
    assert_true(*search.arnoldi.restarts > 1);
    expect_and_close(&search, 4, (double complex[]){-1.1, -0.7 + 0.7 * I, 0.3 + 0.9 * I, 0.9});
  }
}

static void parts_a_cluster_in_a_short_basis_or_a_long_one(void **state) {
  (void)state;
  KnownMap known;
  known_map_init(&known, 400, 0.99, -0.9);
  for (int i = 0; i < 3; i++) known.values[i] = 1 - 1e-5 * i;
  for (int subspace = 20; subspace <= 110; subspace += 90) {
    Search search;
    open_search(&search, &known, (ArnoldiSizes){3, subspace, subspace > 20});
    take_steps(&search, 103);
    check_vectors(&search);
    converge(&search, 600);
    expect_and_close(&search, 3, known.values);
  }
}

static void a_doubled_value_gets_two_orthogonal_vectors(void **state) {
  (void)state;
  KnownMap known;
  Search search;
  known_map_init(&known, 200, 1, 0);
  known.values[0] = known.values[1] = 5;
  known.values[2] = known.values[3] = 3;
  open_search(&search, &known, (ArnoldiSizes){4, 12, true});
  converge(&search, 100);
  double first[MOST_ROWS], second[MOST_ROWS];
  arnoldi_vector(&search.arnoldi, 0, first, NULL);
  arnoldi_vector(&search.arnoldi, 1, second, NULL);
  assert_near(linear_map_dot(&known.map, first, second), 0, 1e-12);
  expect_and_close(&search, 4, known.values);
}

// From an eigenvector, and from zero, in a method that has been used before.
static void goes_on_from_an_invariant_subspace(void **state) {
  (void)state;
  KnownMap known;
  known_map_init(&known, 30, 1, 0);
  known.plain = true;
  for (int height = 0; height <= 1; height++) {
    Search search;
    double start[MOST_ROWS];
    open_search(&search, &known, (ArnoldiSizes){2, 8, false});
    take_steps(&search, 11);
    for (size_t i = 0; i < known.map.size; i++) start[i] = known.first + i == 20 ? height : 0;
    arnoldi_start(&search.arnoldi, &known.map, start);
    assert_int_equal(*search.arnoldi.applications + *search.arnoldi.restarts, 0);
    converge(&search, 150);
    expect_and_close(&search, 2, known.values);
  }
}

static void a_small_problem_is_exhausted(void **state) {
  (void)state;
  KnownMap known;
  Search search;
  known_map_init(&known, 4, 1, 0);
  known.values[0] = 2 * I;
  open_search(&search, &known, (ArnoldiSizes){5, 12, false});
  take_steps(&search, 20);
  assert_true(search.arnoldi.exhausted);
  assert_int_equal(*search.arnoldi.applications, 5);
  assert_true(search.arnoldi.values[2].residual == 0);
  expect_and_close(&search, 3, (double complex[]){2 * I, 0.5, 0.25});
}

// Before every step, the second search meets a failure, and moves to a new method.
static void resumes_bit_for_bit(void **state) {
  (void)state;
  KnownMap known;
  Search straight, resumed[2];
  const ArnoldiSizes sizes = {3, 9, false};
  Error error;
  make_non_normal(&known);
  open_search(&straight, &known, sizes);
  open_search(&resumed[0], &known, sizes);
  for (int step = 0; step < 30; step++) {
    Search *from = &resumed[step % 2], *to = &resumed[1 - step % 2];
    take_steps(&straight, 1);
    take_steps(from, 1);
    known.fails = true;
    assert_false(arnoldi_step(&from->arnoldi, &known.map, &error));
    known.fails = false;
    open_search(to, &known, sizes);
    parts_copy_to_twins(&from->parts, 0, &to->parts);
    pool_free(&from->pool);
    assert_int_equal(to->arnoldi.found, straight.arnoldi.found);
    check_vectors(to);
  }
  for (const StatePart *one = straight.parts.first, *other = resumed[0].parts.first; one;
       one = one->next, other = other->next)
    assert_memory_equal(one->data, other->data, one->bytes);
  pool_free(&straight.pool);
  pool_free(&resumed[0].pool);
}

static void an_image_that_is_not_finite_fails(void **state) {
  (void)state;
  KnownMap known;
  Search search;
  Error error;
  known_map_init(&known, 10, 1, 0);
  known.plain = true;
  known.values[9] = INFINITY;
  open_search(&search, &known, (ArnoldiSizes){1, 4, false});
  assert_false(arnoldi_step(&search.arnoldi, &known.map, &error));
  assert_true(error.kind == ERROR_RUN && error.inevitable && strstr(error.message, "blew up"));
  pool_free(&search.pool);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(finds_pairs_and_real_values_of_a_non_normal_map),
      cmocka_unit_test(parts_a_cluster_in_a_short_basis_or_a_long_one),
      cmocka_unit_test(a_doubled_value_gets_two_orthogonal_vectors),
      cmocka_unit_test(goes_on_from_an_invariant_subspace),
      cmocka_unit_test(a_small_problem_is_exhausted),
      cmocka_unit_test(resumes_bit_for_bit),
      cmocka_unit_test(an_image_that_is_not_finite_fails)};
  return cmocka_run_group_tests(tests, start_mpi, stop_mpi);
}
