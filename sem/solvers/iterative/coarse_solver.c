#include "sem/solvers/iterative/coarse_solver.h"

#include <lapacke.h>

#include "base/parallel.h"
#include "base/vector.h"
#include "sem/solvers/iterative/multigrid.h"

// Up to here, every rank multiplying by its rows of the inverse is faster than a cycle.
enum { MOST_DENSE = 1000 };

// A shared unknown belongs to the lowest rank that holds it. A rank's own have consecutive rows.
struct CoarseSolver {
  const Mesh *mesh;
  const Subset *unknowns;
  int64_t *rows; // [unknown]
  Rows share;
  double *buffer;
  double *inverse; // [unknown][row], if it is small
  Multigrid *multigrid;
};

static bool is_own(const CoarseSolver *self, LocalIndex unknown) {
  return self->rows[unknown] >= self->share.first &&
         self->rows[unknown] < self->share.first + self->share.own;
}

static void number_rows(CoarseSolver *self, double *marks) {
  const Subset *unknowns = self->unknowns;
  const int rank = parallel_rank(self->mesh->comm);
  for (LocalIndex i = 0; i < unknowns->count; i++) marks[i] = rank;
  halo_combine(unknowns->halo, HALO_FIRST, 1, marks);
  int64_t own = 0;
  for (LocalIndex i = 0; i < unknowns->count; i++) own += marks[i] == rank;
  self->share = multigrid_share_rows(self->mesh->comm, own);
  for (int64_t i = 0, row = self->share.first; i < unknowns->count; i++)
    if (marks[i] == rank) marks[i] = (double)row++;
  halo_combine(unknowns->halo, HALO_FIRST, 1, marks);
  for (LocalIndex i = 0; i < unknowns->count; i++) self->rows[i] = (int64_t)marks[i];
}

// Into the dense matrix, or without one into the multigrid's.
static void assemble(const CoarseSolver *self, const CoarseSystem *system, double *dense) {
  const double *entry = system->matrices;
  for (size_t e = 0; e < (size_t)system->mesh->element_count; e++) {
    const LocalIndex *slots = self->unknowns->slots + e * system->size;
    for (int i = 0; i < system->size * system->size; i++, entry++) {
      const int64_t row = self->rows[slots[i / system->size]];
      const int64_t column = self->rows[slots[i % system->size]];
      if (dense)
        dense[row * self->share.total + column] += *entry;
      else
        multigrid_add(self->multigrid, row, column, *entry);
    }
  }
}

static bool invert(CoarseSolver *self, const CoarseSystem *system, double *matrix, Error *error) {
  const int n = (int)self->share.total;
  assemble(self, system, matrix);
  mesh_sums(self->mesh, n * n, matrix);
  const bool inverted = !LAPACKE_dpotrf(LAPACK_COL_MAJOR, 'L', n, matrix, n) &&
                        !LAPACKE_dpotri(LAPACK_COL_MAJOR, 'L', n, matrix, n);
  for (LocalIndex i = 0; i < self->unknowns->count; i++)
    for (int j = 0, row = (int)self->rows[i]; j < n; j++)
      self->inverse[i * n + j] = j < row ? matrix[j * n + row] : matrix[row * n + j];
  return inverted || error_set(error, ERROR_INPUT,
                               "the pressure is not determined: is the mesh in several pieces?");
}

static bool create_dense(CoarseSolver *self, Pool *pool, const CoarseSystem *system, Error *error) {
  Pool scratch = {0};
  double *matrix = pool_doubles(&scratch, self->share.total * self->share.total);
  self->inverse = pool_doubles(pool, self->unknowns->count * self->share.total);
  const bool made = pool_agree(&scratch, self->mesh->comm, error) &&
                    pool_agree(pool, self->mesh->comm, error) &&
                    error_agree(self->mesh->comm, invert(self, system, matrix, error), error);
  pool_free(&scratch);
  return made;
}

static bool create_multigrid(CoarseSolver *self, const CoarseSystem *system, Error *error) {
  enum { USUAL_ROW_LENGTH = 27 };
  if (!multigrid_create(self->mesh->comm, self->share, USUAL_ROW_LENGTH, &self->multigrid, error))
    return false;
  assemble(self, system, NULL);
  return multigrid_set_up(self->multigrid, error);
}

bool coarse_solver_create(Pool *pool, const CoarseSystem *system, CoarseSolver **created,
                          Error *error) {
  const size_t count = system->unknowns->count;
  CoarseSolver *self = *created = pool_take(pool, 1, sizeof *self);
  int64_t *rows = pool_take(pool, count, sizeof *rows);
  double *buffer = pool_doubles(pool, count + MOST_DENSE);
  if (!pool_agree(pool, system->mesh->comm, error)) return false;
  *self = (CoarseSolver){
      .mesh = system->mesh, .unknowns = system->unknowns, .rows = rows, .buffer = buffer};
  number_rows(self, buffer);
  return self->share.total <= MOST_DENSE ? create_dense(self, pool, system, error)
                                         : create_multigrid(self, system, error);
}

void coarse_solver_release(CoarseSolver *self) {
  if (self) multigrid_destroy(&self->multigrid);
}

static void solve_densely(const CoarseSolver *self, double *values) {
  const LocalIndex count = self->unknowns->count;
  vector_zero(self->share.total, self->buffer);
  for (LocalIndex i = 0; i < count; i++) self->buffer[self->rows[i]] = values[i];
  mesh_sums(self->mesh, (int)self->share.total, self->buffer);
  for (LocalIndex i = 0; i < count; i++)
    values[i] = vector_dot(self->share.total, self->inverse + i * self->share.total, self->buffer);
}

static void run_cycle(const CoarseSolver *self, double *values) {
  const Subset *unknowns = self->unknowns;
  halo_combine(unknowns->halo, HALO_SUM, 1, values);
  for (LocalIndex i = 0; i < unknowns->count; i++)
    if (is_own(self, i)) self->buffer[self->rows[i] - self->share.first] = values[i];
  multigrid_apply(self->multigrid, self->buffer, self->buffer);
  for (LocalIndex i = 0; i < unknowns->count; i++)
    if (is_own(self, i)) values[i] = self->buffer[self->rows[i] - self->share.first];
  halo_combine(unknowns->halo, HALO_FIRST, 1, values);
}

void coarse_solver_apply(const CoarseSolver *self, double *values) {
  (self->inverse ? solve_densely : run_cycle)(self, values);
}
