// Truncated mesh files, and the numbering of nodes however the elements are turned.
#include <stdio.h>
#include <string.h>

#include "base/parallel.h"
#include "io/mesh/mesh_file.h"
#include "sem/mesh/halo.h"
#include "sem/mesh/input/mesh_unstructured.h"
#include "sem/space/space.h"
#include "support/support.h"

// A Gmsh file that ends after its elements is whole, but for its periodic links.
static void a_file_cut_anywhere_names_a_byte(void **state) {
  (void)state;
  const char *const paths[] = {SEEDS "/ring-v001.re2", SEEDS "/channel-v002.re2",
                               SEEDS "/arch-2d-8-41-text.msh", SEEDS "/arch-2d-9-22-binary.msh"};
  for (size_t i = 0; i < sizeof paths / sizeof *paths; i++) {
    char data[8192];
    FILE *stream = fopen(paths[i], "rb");
    assert_non_null(stream);
    const size_t size = fread(data, 1, sizeof data, stream);
    fclose(stream);
    for (size_t length = 0; length + 1 < size; length++) {
      Pool pool = {0};
      InputMesh mesh = {0};
      Error error = {0};
      if (mesh_file_parse(data, length, &pool, &mesh, &error))
        assert_true(!memcmp(data + length, "$Periodic", 9) ||
                    !memcmp(data + length, "\n$Periodic", 10));
      else if (error.kind != ERROR_INPUT || strncmp(error.message, "byte ", 5) != 0)
        fail_msg("%s at %zu: %s", paths[i], length, error.message);
      pool_free(&pool);
    }
  }
}

// One of the 24 rotations of a cube, from quarter turns about z and x.
static Point turned(Point point, unsigned turns) {
  for (; turns > 1; turns /= 2)
    point = turns % 2 ? (Point){{-point.x[1], point.x[0], point.x[2]}}
                      : (Point){{point.x[0], -point.x[2], point.x[1]}};
  return point;
}

// Unit cubes that fill a box, which is periodic along every axis.
static void make_torus(Pool *pool, const int counts[3], unsigned seed, InputMesh *input) {
  Error error;
  const int elements = counts[0] * counts[1] * counts[2];
  assert_succeeds(input_mesh_allocate(input, pool, 3, elements, &error), &error);
  for (int e = 0; e < elements; e++) {
    const int cell[3] = {e % counts[0], e / counts[0] % counts[1], e / counts[0] / counts[1]};
    seed = seed * 1664525 + 1013904223;
    for (int i = 0; i < 27; i++) {
      const int lattice[3] = {i % 3 - 1, i / 3 % 3 - 1, i / 9 - 1};
      input->elements[e].shape.points[i] =
          point_add((Point){{cell[0] + 0.5, cell[1] + 0.5, cell[2] + 0.5}}, 0.5,
                    turned((Point){{lattice[0], lattice[1], lattice[2]}}, seed >> 20));
    }
  }
  for (int axis = 0; axis < 3; axis++) {
    Point period = {{0}};
    period.x[axis] = counts[axis];
    input_mesh_add_translation(input, period);
  }
  assert_succeeds(input_mesh_join(input, NULL, &error), &error);
}

// Each place is one node, which lies at the lower end of each period.
static void check_nodes(const Mesh *mesh, const int counts[3]) {
  Error error;
  Space *space = NULL;
  assert_succeeds(space_create(mesh, &space, &error), &error);
  double *holders = pool_doubles(&space->pool, mesh->node_count), nodes = 0;
  for (LocalIndex node = 0; node < mesh->node_count; node++) holders[node] = 1;
  halo_combine(space->halo, HALO_SUM, 1, holders);
  for (LocalIndex node = 0; node < mesh->node_count; node++) nodes += 1 / holders[node];
  assert_near(parallel_sum(mesh->comm, nodes), mesh->total_elements * pow(mesh->order, 3), 1e-8);
  const int size = mesh->element_size;
  for (int e = 0; e < mesh->element_count; e++)
    for (int axis = 0; axis < 3; axis++)
      for (int i = 0; i < size; i++)
        assert_near(mesh->positions[axis * mesh->node_count + mesh->element_nodes[e * size + i]],
                    fmod(mesh->element_positions[(3 * e + axis) * size + i], counts[axis]), 1e-14);
  space_destroy(&space);
}

static void turned_elements_share_their_nodes(void **state) {
  (void)state;
  const int shapes[][3] = {{1, 1, 3}, {2, 1, 2}, {2, 2, 2}, {4, 3, 3}};
  for (unsigned seed = 0; seed < 20; seed++) {
    Pool pool = {0};
    Error error;
    InputMesh input = {0};
    Mesh *mesh = NULL;
    make_torus(&pool, shapes[seed % 4], seed, &input);
    assert_succeeds(mesh_create_unstructured(MPI_COMM_WORLD, &input, 4, &mesh, &error), &error);
    const double share = (double)mesh->total_elements / parallel_size(MPI_COMM_WORLD);
    assert_near(mesh->element_count, share, 1);
    assert_int_equal(mesh->face_count, 0);
    check_nodes(mesh, shapes[seed % 4]);
    mesh_destroy(&mesh);
    pool_free(&pool);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(a_file_cut_anywhere_names_a_byte),
                                     cmocka_unit_test(turned_elements_share_their_nodes)};
  return cmocka_run_group_tests(tests, start_mpi, stop_mpi);
}
