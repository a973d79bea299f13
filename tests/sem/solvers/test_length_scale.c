// The length scale is the one that a person would choose, on any number of ranks.
#include <math.h>

#include "sem/solvers/iterative/length_scale.h"
#include "support/support.h"

// x is the radius, and y the angle in half turns.
static bool to_half_ring(void *context, double time, size_t count, const double *positions,
                         double *values, Error *error) {
  (void)context;
  (void)time;
  (void)error;
  for (size_t i = 0; i < count; i++) {
    values[i] = positions[i] * cos(M_PI * positions[count + i]);
    values[count + i] = positions[i] * sin(M_PI * positions[count + i]);
  }
  return true;
}

// Of a box with three elements an axis. Its first boundary is a wall, and the others are `rest`.
static double measure(int dimension, const double edges[][4], const VectorFunction *map,
                      BoundaryKind rest) {
  Box box = {.dimension = dimension, .elements = {1, 1, 1}};
  BoundaryCondition boundaries[6] = {{.kind = BOUNDARY_WALL}};
  for (int axis = 0; axis < dimension; axis++) {
    box.elements[axis] = 3;
    box.edges[axis] = edges[axis];
  }
  for (int i = 1; i < 6; i++) boundaries[i].kind = rest;
  Mesh *mesh = NULL;
  Space *space = NULL;
  Error error;
  assert_succeeds(mesh_create_box(MPI_COMM_WORLD, &box, 4, &mesh, &error) &&
                      (!map || mesh_move(mesh, map, &error)) && space_create(mesh, &space, &error),
                  &error);
  const double length =
      length_scale(&(Boundary){.space = space, .count = 2 * dimension, .conditions = boundaries});
  space_destroy(&space);
  mesh_destroy(&mesh);
  return length;
}

static void of_a_long_channel_and_a_thin_slice(void **state) {
  (void)state;
  const double edges[3][4] = {{0, 10, 20, 30}, {-1, 0, 0.5, 1}, {0, 0.01, 0.02, 0.03}};
  assert_true(measure(2, edges, NULL, BOUNDARY_WALL) == 2);
  assert_true(measure(3, edges, NULL, BOUNDARY_WALL) == 2);
}

static void of_a_cylinder_in_a_wide_stream(void **state) {
  (void)state;
  const VectorFunction map = {.evaluate = to_half_ring};
  const double wide[2][4] = {{0.5, 2, 8, 25}, {0, 0.25, 0.5, 1}};
  assert_true(fabs(measure(2, wide, &map, BOUNDARY_VALUE) - 1) < 1e-12);
  const double vast[2][4] = {{0.5, 2, 8, 1000}, {0, 0.25, 0.5, 1}};
  assert_true(fabs(measure(2, vast, &map, BOUNDARY_OUTFLOW) - 10) < 1e-12);
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(of_a_long_channel_and_a_thin_slice),
                                     cmocka_unit_test(of_a_cylinder_in_a_wide_stream)};
  return cmocka_run_group_tests(tests, start_mpi, stop_mpi);
}
