#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/parallel.h"
#include "io/field_read.h"
#include "io/nek_file.h"
#include "sandbox.h"

static const double EDGES[] = {1, 1.5, 2.5, 3};
static const Box CUBE = {.dimension = 3, .elements = {3, 2, 1}, .edges = {EDGES, EDGES, EDGES}};
enum { ELEMENTS = 6, SIZE = 64, FIELDS_END = NEK_NUMBERS_START + ELEMENTS * (4 + 7 * SIZE * 8) };

// Writes a velocity of twice the position, and a pressure of three times the element's number.
// Reads the velocity back if that went well.
static bool write_frame(double time, Error *error) {
  Mesh *mesh = NULL;
  Space *space = NULL;
  assert_succeeds(mesh_create_box(MPI_COMM_WORLD, &CUBE, 3, &mesh, error), error);
  assert_succeeds(space_create(mesh, &space, error), error);
  double *pressure = pool_doubles(&space->pool, space->pressure_size);
  for (size_t i = 0; i < space->pressure_size; i++) {
    const GlobalIndex number = mesh->element_ids[i / space->element_pressures];
    pressure[i] = (double)number;
  }
  const NekFrame frame = {".",
                          "a",
                          2,
                          time,
                          7,
                          &(Dataset){"", DATASET_VELOCITY, mesh->positions, 2},
                          &(Dataset){"", DATASET_PRESSURE, pressure, 3},
                          false};
  const bool written = nek_file_write(space, &frame, error);
  double *field = pool_doubles(&space->pool, space->velocity_size);
  if (written)
    assert_succeeds(field_read(space, (FieldName){"a0.f00002", NULL}, field, error), error);
  for (size_t i = 0; written && i < space->velocity_size; i++)
    assert_near(field[i], 2 * mesh->positions[i], 0);
  space_destroy(&space);
  mesh_destroy(&mesh);
  return written;
}

static void the_file_has_nek5000s_layout(void **state) {
  Error error;
  assert_succeeds(write_frame(0.5, &error), &error);
  assert_non_null(strstr(sandbox_read(*state, "a.nek5000"),
                         "filetemplate: a%01d.f%05d\nfirsttimestep: 2\nnumtimesteps: 1\n"));
  struct stat status;
  assert_int_equal(stat("a0.f00002", &status), 0);
  assert_int_equal(status.st_size, FIELDS_END + ELEMENTS * 7 * 8);
  const char *bytes = sandbox_read(*state, "a0.f00002");
  const char header[] =
      "#std 8  4  4  4          6          6  5.0000000000000E-01         7      0 "
      "     1 XUP         0.0000000E+00 F";
  assert_memory_equal(bytes, header, strlen(header));
  double last_pressure = 0;
  float ranges[ELEMENTS * 7][2];
  memcpy(&last_pressure, bytes + FIELDS_END - 8, 8);
  memcpy(ranges, bytes + FIELDS_END, sizeof ranges);
  assert_near(last_pressure, 15, 1e-13);
  assert_memory_equal(ranges[3 * ELEMENTS + 3 * 4], ((float[]){3, 5, 3, 5, 2, 3}),
                      sizeof(float[6]));
  assert_memory_equal(ranges[6 * ELEMENTS + 4], ((float[]){12, 12}), sizeof(float[2]));
  int64_t step = 0;
  assert_true(nek_file_is_signed(".", "a0.f00002", &step));
  assert_int_equal(step, 7);
}

static void a_full_disk_on_one_rank_leaves_the_old_file(void **state) {
  (void)state;
  Error error;
  assert_succeeds(write_frame(0.5, &error), &error);
  if (parallel_rank(MPI_COMM_WORLD) == 1) sandbox_limit_files(5000);
  sandbox_expect_failure(write_frame(9, &error), &error, "write ./a0.f00002", EFBIG);
  double time = 0;
  assert_succeeds(field_read_time((FieldName){"a0.f00002", NULL}, &time, &error), &error);
  assert_near(time, 0.5, 0);
  assert_int_not_equal(access("a0.f00002.part", F_OK), 0);
}

int main(void) {
  const struct CMUnitTest tests[] = {sandbox_test(the_file_has_nek5000s_layout),
                                     sandbox_test(a_full_disk_on_one_rank_leaves_the_old_file)};
  return cmocka_run_group_tests(tests, start_mpi, stop_mpi);
}
