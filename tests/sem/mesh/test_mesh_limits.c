// Meshes at and beyond the sizes of their tables: they work, or are refused by name.
#include <string.h>

#include "base/parallel.h"
#include "sem/mesh/halo.h"
#include "sem/mesh/input/input_mesh.h"
#include "support/support.h"

static void orders_and_dimensions_are_bounded(void **state) {
  (void)state;
  Error error;
  Mesh *mesh = mesh_begin(MPI_COMM_WORLD, 3, MAX_ORDER, &error);
  assert_succeeds(mesh != NULL, &error);
  mesh_destroy(&mesh);
  assert_null(mesh_begin(MPI_COMM_WORLD, 3, MAX_ORDER + 1, &error));
  assert_string_equal(error.message, "a mesh's order must be from 1 to 19, not 20");
  assert_null(mesh_begin(MPI_COMM_WORLD, 2, 0, &error));
  assert_null(mesh_begin(MPI_COMM_WORLD, 4, 3, &error));
  assert_string_equal(error.message, "a mesh's dimension must be 2 or 3, not 4");
}

// Every rank holds every node.
static void a_halo_takes_more_components_than_its_buffers_hold(void **state) {
  (void)state;
  enum { NODES = 40, COMPONENTS = 7 };
  const int rank = parallel_rank(MPI_COMM_WORLD), ranks = parallel_size(MPI_COMM_WORLD);
  GlobalIndex ids[NODES];
  LocalIndex border[NODES];
  for (int node = 0; node < NODES; node++) ids[node] = border[node] = node;
  const Mesh mesh = {.comm = MPI_COMM_WORLD};
  Pool pool = {0};
  Halo *halo = NULL;
  Error error;
  assert_succeeds(
      halo_create_for(&pool, &(NodeSet){&mesh, NODES, NODES, ids, border, 2}, &halo, &error),
      &error);
  double values[COMPONENTS * NODES];
  for (int i = 0; i < COMPONENTS * NODES; i++) values[i] = i * (rank + 1);
  halo_combine(halo, HALO_SUM, COMPONENTS, values);
  for (int i = 0; i < COMPONENTS * NODES; i++)
    assert_near(values[i], 0.5 * i * ranks * (ranks + 1), 0);
  pool_free(&pool);
}

enum { STRIPS = 100 };

// Strip e lies between y = e and e + 1, and is periodic along x with a period of e + 1.
static Mesh *make_strips(void) {
  Error error;
  Mesh *mesh = mesh_begin(MPI_COMM_SELF, 2, 1, &error);
  assert_non_null(mesh);
  mesh->element_count = STRIPS;
  mesh->node_count = 2 * STRIPS;
  mesh->element_ids = pool_take(&mesh->pool, STRIPS, sizeof(GlobalIndex));
  mesh->element_nodes = pool_take(&mesh->pool, STRIPS, 4 * sizeof(LocalIndex));
  mesh->positions = pool_doubles(&mesh->pool, 2 * (size_t)mesh->node_count);
  mesh->element_positions = pool_doubles(&mesh->pool, 8 * (size_t)STRIPS);
  for (int e = 0; e < STRIPS; e++)
    for (int corner = 0; corner < 4; corner++) {
      const int right = corner % 2, top = corner / 2, node = 2 * e + top;
      mesh->element_ids[e] = e;
      mesh->element_nodes[4 * e + corner] = node;
      mesh->element_positions[8 * e + corner] = right * (e + 1);
      mesh->element_positions[8 * e + 4 + corner] = mesh->positions[2 * STRIPS + node] = e + top;
    }
  return mesh;
}

// Widens the strips by a tenth above the height that the context gives.
static bool widen(void *context, double time, size_t count, const double *positions, double *values,
                  Error *error) {
  (void)time, (void)error;
  memcpy(values, positions, 2 * count * sizeof *values);
  for (size_t i = 0; i < count; i++)
    if (positions[count + i] > *(const double *)context) values[i] *= 1.1;
  return true;
}

static void a_map_must_keep_every_one_of_many_periods(void **state) {
  (void)state;
  double height = STRIPS - 0.5;
  const VectorFunction map = {.evaluate = widen, .context = &height};
  Error error;
  Mesh *mesh = make_strips();
  assert_false(mesh_move(mesh, &map, &error));
  assert_non_null(strstr(error.message, "the periodic face of element 100 is no longer"));
  mesh_destroy(&mesh);
  height = -1;
  mesh = make_strips();
  assert_succeeds(mesh_move(mesh, &map, &error), &error);
  mesh_destroy(&mesh);
}

// A unit square that is periodic both ways, whose two translations come after some useless ones.
static bool join_square(int useless, Error *error) {
  Pool pool = {0};
  InputMesh mesh = {0};
  assert_succeeds(input_mesh_allocate(&mesh, &pool, 2, 1, error), error);
  for (int point = 0; point < 9; point++) {
    const int column = point % 3, row = point / 3;
    mesh.elements[0].shape.points[point] = (Point){{0.5 * column, 0.5 * row}};
  }
  for (int i = 0; i < useless; i++) input_mesh_add_translation(&mesh, (Point){{2 + i}});
  input_mesh_add_translation(&mesh, (Point){{1, 0}});
  input_mesh_add_translation(&mesh, (Point){{0, 1}});
  const bool joined = input_mesh_join(&mesh, NULL, error);
  pool_free(&pool);
  return joined;
}

static void translations_that_were_dropped_are_mentioned(void **state) {
  (void)state;
  Error error;
  assert_succeeds(join_square(MOST_TRANSLATIONS - 2, &error), &error);
  assert_false(join_square(MOST_TRANSLATIONS - 1, &error));
  assert_non_null(strstr(error.message, "only the first 64 translations"));
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(orders_and_dimensions_are_bounded),
      cmocka_unit_test(a_map_must_keep_every_one_of_many_periods),
      cmocka_unit_test(translations_that_were_dropped_are_mentioned),
      cmocka_unit_test(a_halo_takes_more_components_than_its_buffers_hold)};
  return cmocka_run_group_tests(tests, start_mpi, stop_mpi);
}
