// The batched kernels against plain ones, which take one element and one point at a time.
#include <math.h>
#include <string.h>

#include "base/vector.h"
#include "sem/element/basis.h"
#include "sem/fixture.h"
#include "sem/operators/divergence.h"
#include "sem/operators/stiffness.h"
#include "sem/space/metric.h"

// An element's field at the points of a rule.
typedef struct {
  Pool pool;
  const Mesh *mesh;
  const Basis *basis;
  Geometry geometry;
  double *work, *nodal;
  double *values, *slopes; // [component][point] and [component][axis][point]
} Plain;

static Plain plain_create(const Mesh *mesh, Rule points) {
  Plain plain = {.mesh = mesh};
  const Rule nodes = rule_lobatto(mesh->order + 1);
  plain.basis = basis_create(&plain.pool, mesh->dimension, &nodes, &points);
  const size_t most = (size_t)plain.basis->point_count + plain.basis->node_count;
  plain.work = pool_doubles(&plain.pool, GEOMETRY_ARRAYS * most);
  plain.nodal = pool_doubles(&plain.pool, 3 * most);
  plain.values = pool_doubles(&plain.pool, 3 * most);
  plain.slopes = pool_doubles(&plain.pool, 9 * most);
  return plain;
}

static void plain_sample(Plain *plain, LocalIndex element, const double *field) {
  const int dimension = plain->mesh->dimension, count = plain->basis->point_count;
  plain->geometry = geometry_evaluate(plain->mesh, plain->basis, element, plain->work);
  mesh_gather(plain->mesh, element, dimension, field, plain->nodal);
  for (int c = 0; c < dimension; c++)
    basis_evaluate(plain->basis, ALL_AXES, plain->nodal + c * plain->mesh->element_size,
                   plain->values + c * count, plain->slopes + c * dimension * count);
}

// The weight times J du_c/dx_k.
static double weighted_slope(const Plain *plain, int c, int k, int point) {
  const int dimension = plain->mesh->dimension, count = plain->basis->point_count;
  double sum = 0;
  for (int a = 0; a < dimension; a++)
    sum +=
        plain->geometry.cofactors[a][k][point] * plain->slopes[(c * dimension + a) * count + point];
  return plain->basis->weights[point] * sum;
}

static void assert_same(size_t size, const double *found, const double *wanted) {
  double largest = 0;
  for (size_t i = 0; i < size; i++) largest = fmax(largest, fabs(wanted[i]));
  assert_true(largest > 0);
  for (size_t i = 0; i < size; i++) assert_near(found[i], wanted[i], 1e-11 * largest);
}

static void check_divergence(const Fixture *fixture) {
  const Mesh *mesh = fixture->mesh;
  double *found = fixture->fields[2], *wanted = fixture->fields[3], *next = wanted;
  vector_zero(fixture->space->pressure_size, found);
  divergence_add(fixture->space, 1, fixture->fields[0], found);
  Plain plain = plain_create(mesh, rule_gauss(mesh->order - 1));
  for (LocalIndex element = 0; element < mesh->element_count; element++) {
    plain_sample(&plain, element, fixture->fields[0]);
    for (int point = 0; point < plain.basis->point_count; point++, next++) {
      *next = 0;
      for (int c = 0; c < mesh->dimension; c++) *next += weighted_slope(&plain, c, c, point);
    }
  }
  assert_same(fixture->space->pressure_size, found, wanted);
  pool_free(&plain.pool);
}

// These two give a component's factors of a test function and of its slopes, [1 + axis][point].
typedef void Integrand(const Plain *plain, int c, int point, double *factors);

static void convect(const Plain *plain, int c, int point, double *factors) {
  for (int k = 0; k < plain->mesh->dimension; k++)
    factors[point] -=
        plain->values[k * plain->basis->point_count + point] * weighted_slope(plain, c, k, point);
}

static void diffuse(const Plain *plain, int c, int point, double *factors) {
  for (int a = 0; a < plain->mesh->dimension; a++)
    for (int k = 0; k < plain->mesh->dimension; k++)
      factors[(1 + a) * plain->basis->point_count + point] +=
          plain->geometry.cofactors[a][k][point] * weighted_slope(plain, c, k, point) /
          plain->geometry.jacobian[point];
}

// Compares the load in fields[2] with the integral for fields[0].
static void check_load(const Fixture *fixture, Rule rule, Integrand *integrand) {
  const Mesh *mesh = fixture->mesh;
  Plain plain = plain_create(mesh, rule);
  const int count = plain.basis->point_count;
  double *wanted = pool_doubles(&plain.pool, fixture->space->field_size);
  double *factors = pool_doubles(&plain.pool, 4 * (size_t)count);
  for (LocalIndex element = 0; element < mesh->element_count; element++) {
    plain_sample(&plain, element, fixture->fields[0]);
    for (int c = 0; c < mesh->dimension; c++) {
      vector_zero(4 * (size_t)count, factors);
      for (int point = 0; point < count; point++) integrand(&plain, c, point, factors);
      basis_evaluate_transpose(plain.basis, ALL_AXES, factors, factors + count,
                               plain.nodal + c * mesh->element_size);
    }
    mesh_scatter_add(mesh, element, mesh->dimension, plain.nodal, wanted);
  }
  assert_same(fixture->space->field_size, fixture->fields[2], wanted);
  pool_free(&plain.pool);
}

// The sum over the axes of the speed along each over the nodes' spacing, at its largest.
static void check_cfl(const Fixture *fixture) {
  const Mesh *mesh = fixture->mesh;
  const int n = mesh->order + 1, size = mesh->element_size;
  Plain plain = plain_create(mesh, rule_lobatto(n));
  double largest = 0;
  for (LocalIndex element = 0; element < mesh->element_count; element++) {
    plain_sample(&plain, element, fixture->fields[0]);
    for (int point = 0; point < size; point++) {
      double rate = 0;
      for (int a = 0, rest = point; a < mesh->dimension; a++, rest /= n) {
        const int below = rest % n - (rest % n > 0), above = rest % n + (rest % n < n - 1);
        double speed = 0;
        for (int k = 0; k < mesh->dimension; k++)
          speed += plain.geometry.cofactors[a][k][point] * plain.values[k * size + point];
        rate += fabs(speed) * (above - below) / (mesh->lobatto[above] - mesh->lobatto[below]);
      }
      largest = fmax(largest, rate / plain.geometry.jacobian[point]);
    }
  }
  largest = mesh_max(mesh, largest);
  assert_near(flow_cfl_rate(fixture->flow, fixture->fields[0]), largest, 1e-11 * largest);
  pool_free(&plain.pool);
}

// Convection has the full rule here, of which a kernel takes fewer points along a straight axis.
static void check_kernels(const Fixture *fixture) {
  const int order = fixture->mesh->order;
  check_divergence(fixture);
  check_cfl(fixture);
  vector_zero(fixture->space->field_size, fixture->fields[2]);
  convection_subtract(fixture->operators->convection, fixture->fields[0], fixture->fields[2]);
  check_load(fixture, rule_gauss(convection_rule_size(order, true)), convect);
  vector_zero(fixture->space->field_size, fixture->fields[2]);
  convection_carry_subtract(fixture->operators->convection, fixture->fields[0], fixture->fields[0],
                            fixture->fields[2]);
  check_load(fixture, rule_gauss(convection_rule_size(order, true)), convect);
  vector_zero(fixture->space->field_size, fixture->fields[2]);
  stiffness_add(fixture->space, 1, fixture->fields[0], fixture->fields[2]);
  check_load(fixture, rule_lobatto(order + 1), diffuse);
}

// Each order has its own code. Nine elements leave a batch partly idle.
static void at_every_order(void **state) {
  (void)state;
  for (int order = 3; order <= MAX_ORDER; order++)
    for (int bent = 0; bent < 2; bent++) {
      fixture_try((Shape){2, {3, 3, 1}, .order = order, .bend = 0.05 * bent}, check_kernels);
      if (order <= 8)
        fixture_try((Shape){3, {3, 1, 3}, .order = order, .bend = 0.05 * bent}, check_kernels);
    }
}

// The thinnest element is the first, which shares its nodes with the last and with a thicker one.
static void on_graded_meshes(void **state) {
  (void)state;
  const double edges[] = {0, 0.05, 0.4, 1};
  for (int bent = 0; bent < 2; bent++)
    for (int order = 4; order <= 5; order++)
      fixture_try((Shape){3,
                          {3, 3, 3},
                          {{BOUNDARY_PERIODIC, BOUNDARY_PERIODIC}},
                          order,
                          .edges = edges,
                          .bend = 0.03 * bent,
                          .extruded = true},
                  check_kernels);
}

static void check_metrics_are_extruded(const Fixture *fixture) {
  for (LocalIndex batch = 0; batch < batch_count(fixture->mesh); batch++)
    for (int kind = 0; kind < 2; kind++) {
      const Metric *metric =
          &(kind ? fixture->space->stiffness : fixture->space->divergence)[batch];
      assert_int_equal(metric->shape.pairs, PAIRS_IN_PLANE);
      assert_int_equal(metric->strides[2], 0);
    }
}

// Rounding in the entries across a thin element must not pass for a coupling with z.
static void thin_elements_stay_extruded(void **state) {
  (void)state;
  const double edges[] = {0, 0.5, 0.99, 1};
  fixture_try((Shape){3, {3, 3, 2}, .order = 7, .edges = edges, .bend = 0.02, .extruded = true},
              check_metrics_are_extruded);
}

// Their metrics are not numbers, and must still fit a box's store.
static void degenerate_boxes_are_refused(void **state) {
  (void)state;
  for (int i = 0; i < 2; i++) {
    const double edges[] = {0, i ? 1e200 : 1e-170};
    Fixture fixture;
    Error error;
    assert_false(fixture_open(&fixture, MPI_COMM_SELF,
                              (Shape){2, {1, 1, 1}, .order = 19, .edges = edges}, &error));
    assert_non_null(strstr(error.message, "element 1 is inverted or degenerate"));
    fixture_close(&fixture);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(at_every_order),
                                     cmocka_unit_test(on_graded_meshes),
                                     cmocka_unit_test(thin_elements_stay_extruded),
                                     cmocka_unit_test(degenerate_boxes_are_refused)};
  return cmocka_run_group_tests(tests, start_mpi, stop_mpi);
}
