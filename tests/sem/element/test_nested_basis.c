// The nested basis against the Lobatto nodes' own, which must give the same integrals.
#include <math.h>

#include "sem/element/nested_basis.h"
#include "sem/element/sample.h"
#include "support/support.h"

static Lanes rough(int64_t *count) {
  ++*count;
  return (Lanes){0} + (double)(*count * *count % 1009) / 1009;
}

// A basis, with the passes that it takes along x and y.
typedef struct {
  const AxisBasis *axis;
  const NestedBasis *nested; // or NULL
  AxisPass *there, *back;
} Route;

// Samples a rough field, and tests with each sample times a rough factor, a row at a time.
static LaneField there_and_back(Pool *pool, Route route, Sample sample) {
  const int n = route.axis->nodes, planes = sample.dimension == 3 ? n : 1;
  Lanes *room = pool_take(
      pool, sample_size(route.axis, sample.dimension, sample.nodal.components, 1), sizeof *room);
  const Sample asked = sample;
  sample = sample_place(route.axis, asked.dimension, asked.nodal.components, 1, room);
  sample.along_z = asked.along_z;
  sample.wanted = asked.wanted;
  int64_t count = 0;
  for (int plane = 0; plane < planes; plane++)
    for (int i = 0; i < n * sample.nodal.row; i++)
      lanes_at(sample.nodal, 0, plane)[i] = rough(&count);
  if (route.nested) nested_from_nodes(route.nested, planes, sample.nodal);
  sample_planes(&sample, axis_evaluate);
  Lanes *const arrays[4] = {sample.values, sample.slopes[0], sample.slopes[1], sample.slopes[2]};
  for (int plane = 0; plane < sample_plane_count(&sample); plane++) {
    sample_rows(&sample, route.there, plane);
    for (int row = 0; row < route.axis->points; row++) {
      sample_points(&sample, route.there, row, 1);
      for (int k = 0; k < 4; k++)
        for (int i = 0; i < sample.nodal.components * route.axis->points; i++)
          arrays[k][i] *= rough(&count);
      sample_points(&sample, route.back, row, 1);
    }
    sample_rows(&sample, route.back, plane);
  }
  const bool nests_z = route.nested && sample.dimension == 3;
  if (nests_z) sample.along_z = route.axis;
  sample_planes(&sample, route.back);
  if (nests_z) nested_to_planes(route.nested, sample.nodal);
  if (route.nested) nested_to_nodes(route.nested, planes, sample.nodal);
  return sample.nodal;
}

static void compare(int nodes, bool weighted, Sample asked) {
  Pool pool = {0};
  const Rule lobatto = rule_lobatto(nodes), gauss = rule_gauss(nested_point_count(nodes));
  const NestedBasis *nested = nested_basis_create(&pool, nodes, weighted);
  asked.along_z = axis_basis_create(&pool, &lobatto, &gauss, weighted);
  const LaneField found = there_and_back(
      &pool, (Route){&nested->axis, nested, nested_evaluate, nested_transpose}, asked);
  const LaneField plain = there_and_back(
      &pool, (Route){asked.along_z, NULL, axis_evaluate, axis_evaluate_transpose}, asked);
  const ptrdiff_t size = (asked.dimension == 3 ? nodes : 1) * plain.plane;
  double largest = 0;
  for (ptrdiff_t i = 0; i < size; i++) largest = fmax(largest, fabs(plain.values[i][0]));
  assert_true(largest > 0);
  for (ptrdiff_t i = 0; i < size; i++)
    assert_near(found.values[i][LANES - 1], plain.values[i][0], 1e-13 * largest);
  pool_free(&pool);
}

// Each number of nodes has its own code, and so have three components.
static void gives_the_nodes_integrals(void **state) {
  (void)state;
  const unsigned wants[] = {SAMPLE_SLOPES, SAMPLE_VALUES, SAMPLE_SLOPES | SAMPLE_VALUES};
  for (int nodes = 4; nodes <= MOST_AXIS_NODES; nodes++)
    for (int dimension = 2; dimension <= 3; dimension++)
      for (int i = 0; i < 3; i++)
        compare(
            nodes, wants[i] == SAMPLE_VALUES,
            (Sample){.wanted = wants[i], .dimension = dimension, .nodal.components = dimension});
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(gives_the_nodes_integrals)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
