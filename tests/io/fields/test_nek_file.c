#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/parallel.h"
#include "io/fields/field_read.h"
#include "io/fields/nek_file.h"
#include "io/system/shared_file.h"
#include "support/sandbox.h"

static const double EDGES[] = {1, 1.5, 2.5, 3};
static const Box CUBE = {.dimension = 3, .elements = {3, 2, 1}, .edges = {EDGES, EDGES, EDGES}};
enum { ELEMENTS = 6, SIZE = 64, FIELDS_END = NEK_NUMBERS_START + ELEMENTS * (4 + 7 * SIZE * 8) };

// MPI's profiling interface lets the tests see these calls, and fail one of them.
typedef enum { NO_CALL, WRITE, SYNC, CLOSE } Call;
static Call failing_call;
static int64_t bytes_through_mpi;

static int outcome(Call call, int code) {
  if (call != failing_call) return code;
  errno = EDQUOT;
  return MPI_ERR_IO;
}

int MPI_File_write_at(MPI_File fh, MPI_Offset offset, const void *buf, int count,
                      MPI_Datatype datatype, MPI_Status *status) {
  // No more than a part, as a write may.
  const int part = count < 1000 ? count : 1000;
  bytes_through_mpi += part;
  return outcome(WRITE, PMPI_File_write_at(fh, offset, buf, part, datatype, status));
}

int MPI_File_sync(MPI_File fh) {
  return outcome(SYNC, PMPI_File_sync(fh));
}

int MPI_File_close(MPI_File *fh) {
  return outcome(CLOSE, PMPI_File_close(fh));
}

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
                          .velocity = &(Dataset){"", DATASET_VELOCITY, mesh->positions, 2, NULL},
                          .pressure = &(Dataset){"", DATASET_PRESSURE, pressure, 3, NULL}};
  const bool written = nek_file_write(space, &frame, error);
  double *field = pool_doubles(&space->pool, space->field_size);
  if (written)
    assert_succeeds(field_read(space, (FieldName){.path = "a0.f00002"}, field, error), error);
  for (size_t i = 0; written && i < space->field_size; i++)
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
      "     1 XUP         0.0000000E+00 F 0000  nekadj:6ee3d4ab";
  assert_memory_equal(bytes, header, NEK_HEADER_BYTES);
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

static void every_byte_goes_through_mpi_io(void **state) {
  (void)state;
  Error error;
  bytes_through_mpi = 0;
  assert_succeeds(write_frame(0.5, &error), &error);
  assert_near(parallel_sum(MPI_COMM_WORLD, (double)bytes_through_mpi),
              FIELDS_END + ELEMENTS * 7 * 8, 0);
}

static void expect_the_old_file_to_stay(int cause) {
  Error error;
  sandbox_expect_failure(write_frame(9, &error), &error, "write ./a0.f00002", cause);
  double time = 0;
  assert_succeeds(field_read_time((FieldName){.path = "a0.f00002"}, &time, &error), &error);
  assert_near(time, 0.5, 0);
  assert_int_not_equal(access("a0.f00002.part", F_OK), 0);
  MPI_Barrier(MPI_COMM_WORLD);
}

static void a_full_disk_on_one_rank_leaves_the_old_file(void **state) {
  (void)state;
  Error error;
  assert_succeeds(write_frame(0.5, &error), &error);
  // Rank 1 finds it in a write, and rank 0 in claiming the space.
  for (int rank = 1; rank >= 0; rank--) {
    if (parallel_rank(MPI_COMM_WORLD) == rank) sandbox_limit_files(5000);
    expect_the_old_file_to_stay(EFBIG);
  }
}

static void any_call_that_fails_on_one_rank_leaves_the_old_file(void **state) {
  (void)state;
  Error error;
  assert_succeeds(write_frame(0.5, &error), &error);
  for (Call call = WRITE; call <= CLOSE; call++) {
    failing_call = parallel_rank(MPI_COMM_WORLD) == 2 ? call : NO_CALL;
    expect_the_old_file_to_stay(EDQUOT);
  }
  failing_call = NO_CALL;
}

static void blocks_longer_than_a_batch_follow_one_another(void **state) {
  enum { BYTES = 1500000 };
  const int rank = parallel_rank(MPI_COMM_WORLD), ranks = parallel_size(MPI_COMM_WORLD);
  const int64_t start = shared_file_block_start(MPI_COMM_WORLD, BYTES);
  char *whole = pool_take(*state, (size_t)ranks, BYTES);
  for (int i = 0; i < ranks * BYTES; i++) whole[i] = (char)(1 + i % 127);
  Error error;
  SharedFile file;
  assert_succeeds(shared_file_open(&file, MPI_COMM_WORLD, "at 12:30", &error), &error);
  shared_file_reserve(&file, start + BYTES);
  shared_file_put(&file, start, whole + rank * BYTES, 7);
  shared_file_put(&file, start + 7, whole + rank * BYTES + 7, BYTES - 7);
  assert_succeeds(shared_file_close(&file), &error);
  assert_int_equal(memcmp(sandbox_read(*state, "at 12:30"), whole, (size_t)ranks * BYTES), 0);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      sandbox_test(the_file_has_nek5000s_layout), sandbox_test(every_byte_goes_through_mpi_io),
      sandbox_test(a_full_disk_on_one_rank_leaves_the_old_file),
      sandbox_test(any_call_that_fails_on_one_rank_leaves_the_old_file),
      sandbox_test(blocks_longer_than_a_batch_follow_one_another)};
  return cmocka_run_group_tests(tests, start_mpi, stop_mpi);
}
