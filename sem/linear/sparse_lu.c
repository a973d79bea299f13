#include "sem/linear/sparse_lu.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <zmumps_c.h>

#include "base/parallel.h"

// MUMPS's jobs; its controls, numbered as in its manual; and some of its errors.
enum { START = -1, END = -2, ANALYSE = 1, FACTOR = 2, SOLVE = 3 };
enum {
  ERROR_STREAM = 1,
  GLOBAL_STREAM = 3,
  VERBOSITY = 4,
  MATCHING = 6,
  ORDERING = 7,
  SCALING = 8,
  UNTRANSPOSED = 9,
  SPARE_PERCENT = 14
};
enum { MINIMUM_FILL = 2, EQUILIBRATE = 7 };
enum { FEW_INTEGERS = -8, FEW_NUMBERS = -9, SINGULAR = -10, NO_MEMORY = -13 };
enum { FIRST_SPARE = 50, MOST_SPARE = 3200 };

struct SparseLu {
  Pool pool;
  MPI_Comm comm;
  int count, width;
  bool started;

  // The rest is on the first rank alone.
  int *counts, *starts; // [rank], of the blocks
  size_t slots;         // of all blocks
  int *places;          // [slot]: its unknown, from zero
  double complex *gathered, *entries, *right_side;
  ZMUMPS_STRUC_C mumps;
};

static bool is_first(const SparseLu *self) {
  return parallel_rank(self->comm) == 0;
}

static void control(SparseLu *self, int number, int value) {
  self->mumps.icntl[number - 1] = value;
}

// Moves so many bytes for each block to the first rank, or back.
static void move(const SparseLu *self, bool back, size_t bytes, void *own, void *all) {
  MPI_Datatype block = MPI_DATATYPE_NULL;
  MPI_Type_contiguous((int)bytes, MPI_BYTE, &block);
  MPI_Type_commit(&block);
  if (back)
    MPI_Scatterv(all, self->counts, self->starts, block, own, self->count, block, 0, self->comm);
  else
    MPI_Gatherv(own, self->count, block, all, self->counts, self->starts, block, 0, self->comm);
  MPI_Type_free(&block);
}

static bool run(SparseLu *self, int job, Error *error) {
  self->mumps.job = job;
  zmumps_c(&self->mumps);
  const int status = self->mumps.infog[0];
  if (status >= 0) return true;
  if (status == SINGULAR) {
    error_set(error, ERROR_RUN,
              "the linearized flow has a neutral mode there, and its matrix is singular");
    return error_mark_inevitable(error);
  }
  error_set(error, ERROR_RUN, "%s (MUMPS's error %d, %d)",
            status == NO_MEMORY ? "out of memory for the factors of the linearized flow"
                                : "the linearized flow could not be factored",
            status, self->mumps.infog[1]);
  return error_mark_external(error);
}

static int compare_keys(const void *left, const void *right) {
  const SparseKey *a = left, *b = right;
  return a->id != b->id ? (a->id > b->id) - (a->id < b->id)
                        : (a->part > b->part) - (a->part < b->part);
}

// `sorted` has room for a copy of the keys. Returns the count of unknowns.
static int number_unknowns(const SparseLu *self, const SparseKey *keys, SparseKey *sorted) {
  memcpy(sorted, keys, self->slots * sizeof *keys);
  qsort(sorted, self->slots, sizeof *sorted, compare_keys);
  size_t count = 0;
  for (size_t i = 0; i < self->slots; i++)
    if (count == 0 || compare_keys(&sorted[count - 1], &sorted[i]) != 0)
      sorted[count++] = sorted[i];
  for (size_t i = 0; i < self->slots; i++)
    self->places[i] =
        (int)((const SparseKey *)bsearch(&keys[i], sorted, count, sizeof *sorted, compare_keys) -
              sorted);
  return (int)count;
}

// The analysis sees only the pattern, so it serves every matrix alike.
static bool analyse(SparseLu *self, SparseKey *keys, Error *error) {
  Pool *pool = &self->pool;
  const size_t width = self->width, entries = self->slots * width;
  int *rows = pool_take(pool, entries, sizeof *rows),
      *columns = pool_take(pool, entries, sizeof *columns);
  self->places = pool_take(pool, self->slots, sizeof *self->places);
  self->gathered = pool_take(pool, self->slots, sizeof(double complex));
  self->right_side = pool_take(pool, self->slots, sizeof(double complex));
  self->entries = pool_take(pool, entries, sizeof(double complex));
  if (!pool_check(pool, error)) return false;
  self->mumps = (ZMUMPS_STRUC_C){.par = 1, .comm_fortran = MPI_Comm_c2f(MPI_COMM_SELF)};
  if (!(self->started = run(self, START, error))) return false;
  const int settings[][2] = {{ERROR_STREAM, 0}, {GLOBAL_STREAM, 0},       {VERBOSITY, 0},
                             {MATCHING, 0},     {ORDERING, MINIMUM_FILL}, {SCALING, EQUILIBRATE}};
  for (size_t i = 0; i < sizeof settings / sizeof *settings; i++)
    control(self, settings[i][0], settings[i][1]);
  self->mumps.n = number_unknowns(self, keys, keys + self->slots);
  for (size_t i = 0; i < entries; i++) {
    columns[i] = 1 + self->places[i / width];
    rows[i] = 1 + self->places[i / width / width * width + i % width];
  }
  self->mumps.nnz = (int64_t)entries;
  self->mumps.irn = rows;
  self->mumps.jcn = columns;
  self->mumps.a = (ZMUMPS_COMPLEX *)self->entries;
  self->mumps.rhs = (ZMUMPS_COMPLEX *)self->right_side;
  return run(self, ANALYSE, error);
}

static bool build(SparseLu *self, const SparseKey *keys, Pool *scratch, Error *error) {
  const int ranks = parallel_size(self->comm);
  self->counts = pool_take(&self->pool, ranks, sizeof *self->counts);
  self->starts = pool_take(&self->pool, ranks + 1, sizeof *self->starts);
  if (!pool_agree(&self->pool, self->comm, error)) return false;
  MPI_Allgather(&self->count, 1, MPI_INT, self->counts, 1, MPI_INT, self->comm);
  for (int rank = 0; rank < ranks; rank++)
    self->starts[rank + 1] = self->starts[rank] + self->counts[rank];
  self->slots = (size_t)self->starts[ranks] * self->width;
  if (self->slots > INT_MAX)
    return error_set(error, ERROR_INPUT, "the mesh is too large to be factored");
  SparseKey *all = pool_take(scratch, is_first(self) ? 2 * self->slots : 0, sizeof *all);
  if (!pool_agree(scratch, self->comm, error)) return false;
  move(self, false, self->width * sizeof *keys, (void *)keys, all);
  return error_agree(self->comm, !is_first(self) || analyse(self, all, error), error);
}

bool sparse_lu_create(MPI_Comm comm, int count, int width, const SparseKey *keys,
                      SparseLu **created, Error *error) {
  SparseLu *self = *created = pool_create_owner(comm, sizeof *self, error);
  if (!self) return false;
  self->comm = comm;
  self->count = count;
  self->width = width;
  Pool scratch = {0};
  const bool built = build(self, keys, &scratch, error);
  pool_free(&scratch);
  if (!built) sparse_lu_destroy(created);
  return built;
}

void sparse_lu_destroy(SparseLu **lu) {
  if (!*lu) return;
  Error ignored;
  if ((*lu)->started) (void)run(*lu, END, &ignored);
  pool_free(&(*lu)->pool);
  *lu = NULL;
}

// Pivots that are put off take room that the analysis cannot foresee.
static bool factor(SparseLu *self, Error *error) {
  for (int spare = FIRST_SPARE;; spare *= 2) {
    control(self, SPARE_PERCENT, spare);
    if (run(self, FACTOR, error)) return true;
    const int status = self->mumps.infog[0];
    if (spare >= MOST_SPARE || (status != FEW_INTEGERS && status != FEW_NUMBERS)) return false;
  }
}

bool sparse_lu_factor(SparseLu *self, const double complex *blocks, Error *error) {
  move(self, false, (size_t)self->width * self->width * sizeof *blocks, (void *)blocks,
       self->entries);
  return error_agree(self->comm, !is_first(self) || factor(self, error), error);
}

static bool solve(SparseLu *self, bool transposed, Error *error) {
  memset(self->right_side, 0, self->mumps.n * sizeof *self->right_side);
  for (size_t i = 0; i < self->slots; i++) self->right_side[self->places[i]] += self->gathered[i];
  control(self, UNTRANSPOSED, !transposed);
  if (!run(self, SOLVE, error)) return false;
  for (size_t i = 0; i < self->slots; i++) self->gathered[i] = self->right_side[self->places[i]];
  return true;
}

bool sparse_lu_solve(SparseLu *self, bool transposed, double complex *vectors, Error *error) {
  move(self, false, self->width * sizeof *vectors, vectors, self->gathered);
  if (!error_agree(self->comm, !is_first(self) || solve(self, transposed, error), error))
    return false;
  move(self, true, self->width * sizeof *vectors, vectors, self->gathered);
  return true;
}
