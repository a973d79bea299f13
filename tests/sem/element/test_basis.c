// The quadrature rules and the bases, against polynomials that they must give exactly.
#include <math.h>

#include "base/vector.h"
#include "sem/element/basis.h"
#include "sem/mesh/mesh.h"
#include "support/support.h"

enum { VALUE = -1 }; // in place of an axis

static double integrate_power(const Rule *rule, int degree) {
  double sum = 0;
  for (int i = 0; i < rule->count; i++) sum += rule->weights[i] * pow(rule->points[i], degree);
  return sum;
}

static void rules_are_exact_to_their_degree(void **state) {
  (void)state;
  for (int count = 2; count <= MAX_RULE_POINTS; count++) {
    const Rule gauss = rule_gauss(count), lobatto = rule_lobatto(count);
    assert_near(integrate_power(&gauss, 2 * count - 2), 2.0 / (2 * count - 1), 1e-14);
    assert_near(integrate_power(&lobatto, 2 * count - 4), 2.0 / (2 * count - 3), 1e-14);
    assert_near(lobatto.points[0], -1, 0);
  }
}

// The product over the axes of (r + axis)^3, differentiated along one of them or none.
static double cubic(const Rule *rule, int dimension, int point, int derivative) {
  double product = 1;
  for (int axis = 0; axis < dimension; axis++, point /= rule->count) {
    const double r = rule->points[point % rule->count] + axis;
    product *= axis == derivative ? 3 * r * r : r * r * r;
  }
  return product;
}

static void check_basis(int dimension, const Rule *nodes, const Rule *points) {
  Pool pool = {0};
  const Basis *basis = basis_create(&pool, dimension, nodes, points);
  const int n = basis->node_count, q = basis->point_count;
  double *nodal = pool_doubles(&pool, n), *back = pool_doubles(&pool, n);
  double *results = pool_doubles(&pool, 4 * q);
  for (int i = 0; i < n; i++) nodal[i] = cubic(nodes, dimension, i, VALUE);

  // Bit 0 asks for the value, and the others for the axes.
  for (unsigned wanted = 1; wanted < 2U << dimension; wanted++) {
    double *values = wanted & 1 ? results : NULL;
    for (int i = 0; i < 4 * q; i++) results[i] = 0;
    basis_evaluate(basis, wanted >> 1, nodal, values, results + q);
    for (int axis = VALUE; axis < dimension; axis++)
      for (int i = 0; i < q; i++)
        assert_near(results[(axis + 1) * q + i],
                    wanted >> (axis + 1) & 1 ? cubic(points, dimension, i, axis) : 0, 1e-10);
    basis_evaluate_transpose(basis, wanted >> 1, values, results + q, back);
    assert_near(vector_dot(n, nodal, back) / vector_dot(4 * q, results, results), 1, 1e-12);
  }
  pool_free(&pool);
}

static void bases_are_exact_and_transpose(void **state) {
  (void)state;
  for (int dimension = 2; dimension <= 3; dimension++)
    for (int order = 3; order <= MAX_ORDER; order += 4) {
      const Rule nodes = rule_lobatto(order + 1);
      const Rule fewer = rule_gauss(order - 1), more = rule_gauss(3 * (order + 1) / 2);
      check_basis(dimension, &nodes, &nodes);
      check_basis(dimension, &nodes, &fewer);
      check_basis(dimension, &nodes, &more);
    }
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(rules_are_exact_to_their_degree),
                                     cmocka_unit_test(bases_are_exact_and_transpose)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
