// A batch's gather and scatter against the plain ones, on numberings from orderly to random.
#include "base/vector.h"
#include "sem/space/batch.h"
#include "support/support.h"

enum { COMPONENTS = 3, ELEMENTS = 2 * LANES + 3 };

static unsigned draw(unsigned *seed) {
  *seed = *seed * 1103515245U + 12345U;
  return *seed >> 8;
}

// One node in `disorder` is not the successor of the one before it.
static Mesh scrambled_mesh(Pool *pool, int dimension, int order, int nodes, unsigned disorder) {
  const int n = order + 1, size = dimension == 3 ? n * n * n : n * n;
  Mesh mesh = {.dimension = dimension,
               .order = order,
               .element_size = size,
               .element_count = ELEMENTS,
               .element_nodes = pool_take(pool, (size_t)ELEMENTS * size, sizeof(LocalIndex)),
               .node_count = nodes};
  unsigned seed = order;
  for (int i = 0; i < ELEMENTS * size; i++)
    mesh.element_nodes[i] =
        (LocalIndex)((draw(&seed) % disorder ? i : (int)(draw(&seed) % (i + 1))) % nodes);
  mesh.element_nodes[ELEMENTS * size - 1] = nodes - 1;
  return mesh;
}

static double lane_value(const Mesh *mesh, LaneField nodal, int index, int lane) {
  const int n = mesh->order + 1, point = index % mesh->element_size;
  return nodal.values[index / mesh->element_size * nodal.component + point / n / n * nodal.plane +
                      point / n % n * nodal.row + point % n][lane];
}

// The values are whole numbers, so that the order of a sum does not matter.
static void compare_moves(Pool *pool, const Mesh *mesh) {
  const size_t size = (size_t)COMPONENTS * mesh->node_count;
  double *field = pool_doubles(pool, size), *found = pool_doubles(pool, size);
  double *wanted = pool_doubles(pool, size);
  double *plain = pool_doubles(pool, (size_t)COMPONENTS * mesh->element_size);
  for (size_t i = 0; i < size; i++) field[i] = found[i] = (double)(i + 1);
  const Batches *batches = batches_create(pool, mesh);
  const LaneField nodal = batch_scratch(batches, COMPONENTS);
  for (LocalIndex batch = 0; batch < batch_count(mesh); batch++) {
    batch_gather(batches, batch, field, nodal);
    for (int lane = 0; lane < LANES; lane++) {
      vector_zero((size_t)COMPONENTS * mesh->element_size, plain);
      if (lane < batch_width(mesh, batch)) {
        mesh_gather(mesh, batch * LANES + lane, COMPONENTS, field, plain);
        mesh_scatter_add(mesh, batch * LANES + lane, COMPONENTS, plain, wanted);
      }
      for (int i = 0; i < COMPONENTS * mesh->element_size; i++)
        assert_true(lane_value(mesh, nodal, i, lane) == plain[i]);
    }
    batch_clear_new_nodes(batches, batch, COMPONENTS, found);
    batch_scatter_add(batches, batch, 2, nodal, found);
  }
  for (size_t i = 0; i < size; i++) assert_true(found[i] == 2 * wanted[i]);
}

static void on_any_numbering(void **state) {
  (void)state;
  for (int dimension = 2; dimension <= 3; dimension++)
    for (int order = 1; order <= 8; order++)
      for (int kind = 0; kind < 9; kind++) {
        Pool pool = {0};
        const Mesh mesh = scrambled_mesh(&pool, dimension, order, (int[]){3, 5, 9001}[kind / 3],
                                         (unsigned[]){1, 5, 1000000}[kind % 3]);
        compare_moves(&pool, &mesh);
        pool_free(&pool);
      }
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(on_any_numbering)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
