// The nested basis against the Lobatto nodes' own, which must give the same integrals.
#include <math.h>

#include "sem/element/nested_basis.h"
#include "sem/element/sample.h"
#include "support/support.h"

enum { COMPONENTS = 2 };

// Tests rough values and slopes at all points, a row at a time.
static LaneField integrate(Pool *pool, const AxisBasis *basis, AxisPass *pass, int dimension,
                           unsigned wanted) {
  Lanes *room = pool_take(pool, sample_size(basis, dimension, COMPONENTS, 1), sizeof *room);
  Sample sample = sample_place(basis, dimension, COMPONENTS, 1, room);
  sample.wanted = wanted;
  Lanes *const arrays[4] = {sample.values, sample.slopes[0], sample.slopes[1], sample.slopes[2]};
  int64_t count = 0;
  for (int plane = 0; plane < sample_plane_count(&sample); plane++) {
    for (int row = 0; row < basis->points; row++) {
      for (int k = 0; k < 4; k++)
        for (int i = 0; i < COMPONENTS * basis->points; i++, count++)
          arrays[k][i] = (Lanes){0} + (double)(count * count % 1009) / 1009;
      sample_points(&sample, pass, row, 1);
    }
    sample_rows(&sample, pass, plane);
  }
  sample_planes(&sample, pass);
  return sample.nodal;
}

static void compare(int nodes, int dimension, unsigned wanted) {
  Pool pool = {0};
  const Rule lobatto = rule_lobatto(nodes), gauss = rule_gauss(nested_point_count(nodes));
  const NestedBasis *nested = nested_basis_create(&pool, nodes);
  const LaneField found = integrate(&pool, &nested->axis, nested_transpose, dimension, wanted);
  const LaneField plain = integrate(&pool, axis_basis_create(&pool, &lobatto, &gauss, false),
                                    axis_evaluate_transpose, dimension, wanted);
  nested_to_nodes(nested, dimension, found);
  const ptrdiff_t size = (dimension == 3 ? nodes : 1) * plain.plane;
  double largest = 0;
  for (ptrdiff_t i = 0; i < size; i++) largest = fmax(largest, fabs(plain.values[i][0]));
  assert_true(largest > 0);
  for (ptrdiff_t i = 0; i < size; i++)
    assert_near(found.values[i][LANES - 1], plain.values[i][0], 1e-13 * largest);
  pool_free(&pool);
}

// Each number of nodes has its own code.
static void gives_the_nodes_integrals(void **state) {
  (void)state;
  for (int nodes = 4; nodes <= MOST_AXIS_NODES; nodes++)
    for (int dimension = 2; dimension <= 3; dimension++) {
      compare(nodes, dimension, SAMPLE_SLOPES);
      compare(nodes, dimension, SAMPLE_VALUES);
    }
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(gives_the_nodes_integrals)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
