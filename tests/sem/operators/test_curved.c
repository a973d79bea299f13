// Operators and functionals on curved elements, against exact integrals over the unit box.
#include <math.h>
#include <string.h>

#include "base/parallel.h"
#include "base/vector.h"
#include "sem/fixture.h"
#include "sem/measures/probe.h"
#include "sem/measures/surface.h"
#include "sem/operators/divergence.h"
#include "sem/operators/stiffness.h"

static const double SLOPES[3][3] = {{1, 2, 3}, {-4, 5, 6}, {7, -8, 9}};

// u = SLOPES x, which curved elements hold exactly.
static void fill_linear(const Mesh *mesh, double *field) {
  const size_t nodes = mesh->node_count;
  vector_zero(mesh->dimension * nodes, field);
  for (int c = 0; c < 3 && c < mesh->dimension; c++)
    for (int k = 0; k < 3 && k < mesh->dimension; k++)
      vector_add(nodes, SLOPES[c][k], mesh->positions + k * nodes, field + c * nodes);
}

static void check_integrals(const Fixture *fixture) {
  const Space *space = fixture->space;
  const int dimension = fixture->mesh->dimension;
  double *field = fixture->fields[0], *out = fixture->fields[1];
  fill_linear(fixture->mesh, field);
  assert_near(space->volume, 1, 1e-10);

  vector_zero(space->field_size, out);
  stiffness_add(space, 1, field, out);
  assert_near(parallel_sum(fixture->comm, vector_dot(space->field_size, field, out)),
              dimension == 2 ? 46 : 285, 1e-8);

  vector_zero(space->pressure_size, out);
  divergence_add(space, 1, field, out);
  assert_near(parallel_sum(fixture->comm, vector_sum(space->pressure_size, out)),
              dimension == 2 ? 6 : 15, 1e-8);

  // The first component of u . grad u is the first row of SLOPES^2, times x.
  vector_zero(space->field_size, out);
  convection_subtract(fixture->operators->convection, field, out);
  assert_near(parallel_sum(fixture->comm, vector_sum(fixture->mesh->node_count, out)),
              dimension == 2 ? -2.5 : -22, 1e-8);
}

static void check_probes(const Fixture *fixture) {
  const Space *space = fixture->space;
  const int dimension = fixture->mesh->dimension;
  const double points[][3] = {{0.31, 0.77, 0.5}, {0, 0, 0}, {1, 0.5, 1}, {0.55, 0.55, 0.55}};
  double *field = fixture->fields[0], *pressure = fixture->fields[1];
  fill_linear(fixture->mesh, field);
  for (size_t i = 0; i < space->pressure_size; i++) pressure[i] = 7;
  Pool pool = {0};
  LinearFunctional functionals[4];
  Error error;
  for (size_t p = 0; p < sizeof points / sizeof *points; p++) {
    assert_succeeds(probes_create(&pool, space, 1, points[p], functionals, &error), &error);
    for (int c = 0; c < dimension; c++)
      assert_near(parallel_sum(fixture->comm,
                               linear_functional_read_velocity(&functionals[c], space, field)),
                  vector_dot(dimension, SLOPES[c], points[p]), 1e-12);
    assert_near(parallel_sum(fixture->comm, linear_functional_read_pressure(&functionals[dimension],
                                                                            space, pressure)),
                7, 1e-12);
  }
  assert_false(probes_create(&pool, space, 1, (double[]){1.01, 0.5, 0.5}, functionals, &error));
  assert_non_null(strstr(error.message, "(1.01, 0.5"));
  pool_free(&pool);
}

static void check_surfaces(const Fixture *fixture) {
  const Space *space = fixture->space;
  double *field = fixture->fields[0], *pressure = fixture->fields[1], *areas = fixture->fields[2];
  fill_linear(fixture->mesh, field);
  for (size_t i = 0; i < space->pressure_size; i++) pressure[i] = 7;
  Pool pool = {0};
  for (int side = 0; side < 2 * fixture->mesh->dimension; side++) {
    const LinearFunctional functional = surface_force(&pool, space, side, (double[]){0, 1, 0});
    const int axis = side / 2, outward = side % 2 ? 1 : -1;
    assert_near(
        parallel_sum(fixture->comm, linear_functional_read_velocity(&functional, space, field)),
        -outward * (SLOPES[1][axis] + SLOPES[axis][1]), 1e-10);
    assert_near(
        parallel_sum(fixture->comm, linear_functional_read_pressure(&functional, space, pressure)),
        7 * outward * (axis == 1), 1e-10);
    vector_zero(fixture->mesh->node_count, areas);
    surface_add_areas(space, side, areas);
    assert_near(parallel_sum(fixture->comm, vector_sum(fixture->mesh->node_count, areas)), 1,
                1e-12);
  }
  pool_free(&pool);
}

static void in_both_dimensions(void (*check)(const Fixture *fixture)) {
  for (int dimension = 2; dimension <= 3; dimension++)
    fixture_try((Shape){dimension, {2, 3, 2}, .order = 8, .bend = 0.05}, check);
}

static void operators_integrate_exactly(void **state) {
  (void)state;
  in_both_dimensions(check_integrals);
}

static void probes_interpolate(void **state) {
  (void)state;
  in_both_dimensions(check_probes);
}

static void forces_follow_the_stress(void **state) {
  (void)state;
  in_both_dimensions(check_surfaces);
}

static void inverted_element_is_refused(void **state) {
  (void)state;
  Fixture fixture;
  Error error;
  assert_false(
      fixture_open(&fixture, MPI_COMM_WORLD, (Shape){2, {1, 3}, .order = 5, .bend = 0.5}, &error));
  assert_int_equal(error.kind, ERROR_INPUT);
  assert_non_null(strstr(error.message, "element 1 is inverted"));
  fixture_close(&fixture);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(operators_integrate_exactly), cmocka_unit_test(probes_interpolate),
      cmocka_unit_test(forces_follow_the_stress), cmocka_unit_test(inverted_element_is_refused)};
  return cmocka_run_group_tests(tests, start_mpi, stop_mpi);
}
