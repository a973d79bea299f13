#include <errno.h>
#include <fcntl.h>
#include <hdf5.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/parallel.h"
#include "io/fields/field_file.h"
#include "io/fields/hdf5_read.h"
#include "io/fields/xdmf.h"
#include "io/system/files.h"
#include "io/system/temporary_file.h"
#include "support/sandbox.h"

static const double EDGES[] = {1, 1.5, 2.5, 3, 4, 6};
static const Box SQUARE = {2, {5, 4, 1}, {EDGES, EDGES}, .periodic = {true, false}};
static const Box CUBE = {3, {4, 2, 2}, {EDGES, EDGES, EDGES}, .periodic = {false}};

// This takes the place of the C library's, to act as a file system that cannot allocate ahead.
static bool cannot_allocate;
int fallocate(int descriptor, int mode, off_t offset, off_t bytes);
int fallocate(int descriptor, int mode, off_t offset, off_t bytes) {
  assert_int_equal(mode, 0);
  errno = cannot_allocate ? EOPNOTSUPP : posix_fallocate(descriptor, offset, bytes);
  return errno ? -1 : 0;
}

// Writes a velocity of twice the position, and a pressure of three times the element's number.
static bool write_fields(const Box *box, int order, const char *folder, const char *stem,
                         double time, Error *error) {
  Mesh *mesh = NULL;
  Space *space = NULL;
  assert_succeeds(mesh_create_box(MPI_COMM_WORLD, box, order, &mesh, error), error);
  assert_succeeds(space_create(mesh, &space, error), error);
  double *pressure = pool_doubles(&space->pool, space->pressure_size);
  for (LocalIndex element = 0; element < mesh->element_count; element++)
    for (int i = 0; i < space->element_pressures; i++)
      pressure[element * space->element_pressures + i] = (double)mesh->element_ids[element];
  const Dataset datasets[] = {{"/final/velocity", DATASET_VELOCITY, mesh->positions, 2, NULL},
                              {"/final/pressure", DATASET_PRESSURE, pressure, 3, NULL}};
  const bool written =
      field_file_write(space, folder, stem, 0, (Instant){time, 7}, 2, datasets, error);
  space_destroy(&space);
  mesh_destroy(&mesh);
  return written;
}

static const double *read_array(Pool *pool, const char *name, int rows, int columns) {
  const hid_t file = H5Fopen("f.h5", H5F_ACC_RDONLY, H5P_DEFAULT);
  const hid_t dataset = H5Dopen2(file, name, H5P_DEFAULT), shape = H5Dget_space(dataset);
  hsize_t extents[2] = {0, 1};
  assert_int_equal(H5Sget_simple_extent_dims(shape, extents, NULL), columns > 1 ? 2 : 1);
  assert_int_equal(extents[0], rows);
  assert_int_equal(extents[1], columns);
  double *values = pool_doubles(pool, (size_t)rows * (size_t)columns);
  assert_int_equal(H5Dread(dataset, H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, values), 0);
  H5Sclose(shape);
  H5Dclose(dataset);
  H5Fclose(file);
  return values;
}

static double read_attribute(const char *name) {
  Error error;
  double value = 0;
  assert_succeeds(hdf5_read_real("f.h5", name, &value, &error), &error);
  return value;
}

// Cells that are upright, with their corners in XDMF's order, and that fill the volume.
static void check_cells(Pool *pool, const double *points, int dimension, int count, double volume) {
  static const int upper[8][3] = {{0, 0, 0}, {1, 0, 0}, {1, 1, 0}, {0, 1, 0},
                                  {0, 0, 1}, {1, 0, 1}, {1, 1, 1}, {0, 1, 1}};
  const int corners = dimension == 3 ? 8 : 4;
  const double *cell = read_array(pool, "/mesh/cells", count, corners);
  double sum = 0;
  for (int i = 0; i < count; i++, cell += corners) {
    const double *ends[2] = {points + 3 * (int)cell[0], points + 3 * (int)cell[corners - 2]};
    double size = 1;
    for (int axis = 0; axis < (corners == 8 ? 3 : 2); axis++) {
      assert_true(ends[1][axis] > ends[0][axis]);
      size *= ends[1][axis] - ends[0][axis];
      for (int c = 0; c < corners; c++)
        assert_near(points[3 * (int)cell[c] + axis], ends[upper[c][axis]][axis], 1e-14);
    }
    sum += size;
  }
  assert_near(sum, volume, 1e-9);
}

static void check_file(Pool *pool, const Box *box, int order, double volume) {
  Error error;
  assert_succeeds(write_fields(box, order, ".", "f", 0.25, &error), &error);
  const bool solid = box->dimension == 3;
  const int line = order + 1, size = line * line * (solid ? line : 1);
  const int elements = box->elements[0] * box->elements[1] * box->elements[2];
  const double *points = read_array(pool, "/mesh/points", elements * size, 3);
  const double *mass = read_array(pool, "/mesh/mass", elements * size, 1);
  const double *velocity = read_array(pool, "/final/velocity", elements * size, 3);
  const double *pressure = read_array(pool, "/final/pressure", elements * size, 1);
  double total_mass = 0;
  for (int point = 0; point < elements * size; point++) {
    const int element = point / size;
    const double *x = points + 3 * point, *u = velocity + 3 * point;
    if (point % line == 0) assert_near(x[0], EDGES[element % box->elements[0]], 1e-14);
    // A periodic twin keeps its own position, and shares the value at the lower end.
    const bool twin = box->periodic[0] && x[0] > EDGES[box->elements[0]] - 1e-9;
    assert_near(u[0], 2 * (twin ? EDGES[0] : x[0]), 1e-14);
    assert_near(u[1], 2 * x[1], 1e-14);
    assert_near(u[2], 2 * x[2], 1e-14);
    if (!solid) assert_near(x[2], 0, 0);
    assert_near(pressure[point], 3 * element, 1e-9);
    total_mass += mass[point];
  }
  assert_near(total_mass, volume, 1e-9);
  check_cells(pool, points, box->dimension, elements * order * order * (solid ? order : 1), volume);
  const char *names[] = {"format", "dimension", "order", "elements", "time", "step"};
  const double values[] = {1, box->dimension, order, elements, 0.25, 7};
  for (int i = 0; i < 6; i++) assert_near(read_attribute(names[i]), values[i], 0);
}

static void periodic_square_is_written_in_global_order(void **state) {
  check_file(*state, &SQUARE, 4, 5 * 3);
}

static void cube_is_written_in_global_order(void **state) {
  check_file(*state, &CUBE, 3, 3 * 1.5 * 1.5);
}

// A batch holds the cells of nine such elements, so some ranks need more batches than others.
static void large_slab_is_written_in_batches(void **state) {
  const Box slab = {3, {5, 5, 1}, {EDGES, EDGES, EDGES}, .periodic = {false}};
  check_file(*state, &slab, MAX_ORDER, 5 * 5 * 0.5);
}

static void series_lists_its_members_with_their_times(void **state) {
  Error error;
  assert_succeeds(write_fields(&CUBE, 3, ".", "a", 0.5, &error), &error);
  assert_succeeds(write_fields(&CUBE, 3, ".", "b", 1.5, &error), &error);
  if (parallel_rank(MPI_COMM_WORLD) != 0) return;
  const char *member = sandbox_read(*state, "a.xdmf");
  assert_non_null(strstr(member, "\"Hexahedron\" NumberOfElements=\"432\""));
  assert_non_null(strstr(member, "Name=\"final_velocity\" AttributeType=\"Vector\""));
  assert_non_null(strstr(member, "Dimensions=\"1024 3\">a.h5:/final/velocity<"));
  const char *stems[] = {"a", "b", "lost"};
  assert_succeeds(xdmf_write_series(".", "series", 2, stems, &error), &error);
  const char *series = sandbox_read(*state, "series.xdmf");
  assert_non_null(strstr(series, "\"0.5\"/>\n    <xi:include href=\"a.xdmf\""));
  assert_non_null(strstr(series, "\"1.5\"/>\n    <xi:include href=\"b.xdmf\""));
  sandbox_expect_failure(xdmf_write_series(".", "series", 3, stems, &error), &error,
                         "read ./lost.h5", ENOENT);
}

// A lock that is held fails other locks, as a file system without any does.
static void attribute_is_read_without_a_lock(void **state) {
  (void)state;
  Error error;
  assert_succeeds(write_fields(&CUBE, 3, ".", "f", 0.5, &error), &error);
  if (parallel_rank(MPI_COMM_WORLD) != 0) return;
  const int descriptor = open("f.h5", O_RDWR);
  assert_int_equal(flock(descriptor, LOCK_EX), 0);
  assert_near(read_attribute("time"), 0.5, 0);
  close(descriptor);
}

static void attribute_of_two_numbers_is_refused(void **state) {
  (void)state;
  if (parallel_rank(MPI_COMM_WORLD) != 0) return;
  const hid_t file = H5Fcreate("f.h5", H5F_ACC_EXCL, H5P_DEFAULT, H5P_DEFAULT);
  const hid_t shape = H5Screate_simple(1, &(hsize_t){2}, NULL);
  H5Aclose(H5Acreate2(file, "time", H5T_NATIVE_FLOAT, shape, H5P_DEFAULT, H5P_DEFAULT));
  H5Sclose(shape);
  H5Fclose(file);
  Error error;
  double values[2];
  assert_false(hdf5_read_real("f.h5", "time", values, &error));
  assert_string_equal(error.message,
                      "cannot read f.h5: its attribute 'time' is not one finite number");
  assert_int_equal(error.kind, ERROR_RUN);
  assert_false(hdf5_read_real("f.h5", "step", values, &error));
}

static void folder_that_one_rank_lacks_fails_all(void **state) {
  (void)state;
  const bool last = parallel_rank(MPI_COMM_WORLD) == parallel_size(MPI_COMM_WORLD) - 1;
  Error error;
  sandbox_expect_failure(write_fields(&CUBE, 3, last ? "no" : ".", "f", 0, &error), &error,
                         "write no/f.h5", ENOENT);
}

static void full_disk_fails_all_and_keeps_the_old_file(void **state) {
  (void)state;
  Error error;
  assert_succeeds(write_fields(&CUBE, 3, ".", "f", 1, &error), &error);
  sandbox_limit_files(1 << 20);
  sandbox_expect_failure(write_fields(&CUBE, 12, ".", "f", 2, &error), &error, "write ./f.h5",
                         EFBIG);
  assert_near(read_attribute("time"), 1, 0);
  assert_int_equal(access("f.h5" FILES_TEMPORARY_SUFFIX, F_OK), -1);
}

static void disk_that_cannot_allocate_is_not_filled_block_by_block(void **state) {
  cannot_allocate = true;
  Error error;
  TemporaryFile temporary;
  assert_succeeds(temporary_file_create(&temporary, MPI_COMM_WORLD, "temporary", &error), &error);
  sandbox_expect_failure(temporary_file_reserve(&temporary, INT64_MAX, &error), &error,
                         "write temporary", ENOSPC);
  assert_succeeds(temporary_file_reserve(&temporary, 1 << 24, &error), &error);
  assert_succeeds(temporary_file_finish(&temporary, true, &error), &error);
  struct stat status;
  assert_int_equal(stat("temporary", &status), 0);
  assert_in_range(status.st_blocks, 0, 8);
  full_disk_fails_all_and_keeps_the_old_file(state);
  cannot_allocate = false;
}

static void write_that_fails_on_one_rank_fails_all(void **state) {
  (void)state;
  if (parallel_rank(MPI_COMM_WORLD) == parallel_size(MPI_COMM_WORLD) - 1)
    sandbox_limit_files(1 << 16);
  Error error;
  assert_false(write_fields(&CUBE, 12, ".", "f", 0, &error));
  assert_non_null(strstr(error.message, "cannot write ./f.h5: "));
  assert_int_equal(access("f.h5", F_OK), -1);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      sandbox_test(periodic_square_is_written_in_global_order),
      sandbox_test(cube_is_written_in_global_order),
      sandbox_test(large_slab_is_written_in_batches),
      sandbox_test(series_lists_its_members_with_their_times),
      sandbox_test(attribute_is_read_without_a_lock),
      sandbox_test(attribute_of_two_numbers_is_refused),
      sandbox_test(folder_that_one_rank_lacks_fails_all),
      sandbox_test(full_disk_fails_all_and_keeps_the_old_file),
      sandbox_test(disk_that_cannot_allocate_is_not_filled_block_by_block),
      sandbox_test(write_that_fails_on_one_rank_fails_all)};
  return cmocka_run_group_tests(tests, start_mpi, stop_mpi);
}
