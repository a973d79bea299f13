#include "sem/solvers/iterative/multigrid.h"

#include <HYPRE.h>
#include <HYPRE_parcsr_ls.h>

struct Multigrid {
  Pool pool;
  MPI_Comm comm;
  HYPRE_Int own;
  HYPRE_BigInt *rows;
  HYPRE_IJMatrix matrix;
  HYPRE_IJVector right_side, solution;
  HYPRE_Solver cycle;
};

Rows multigrid_share_rows(MPI_Comm comm, int64_t own) {
  Rows rows = {.own = own};
  MPI_Scan(&own, &rows.first, 1, MPI_INT64_T, MPI_SUM, comm);
  MPI_Allreduce(&own, &rows.total, 1, MPI_INT64_T, MPI_SUM, comm);
  rows.first -= own;
  return rows;
}

static HYPRE_IJVector create_vector(MPI_Comm comm, HYPRE_BigInt first, HYPRE_BigInt last) {
  HYPRE_IJVector vector = NULL;
  HYPRE_IJVectorCreate(comm, first, last, &vector);
  HYPRE_IJVectorSetObjectType(vector, HYPRE_PARCSR);
  HYPRE_IJVectorInitialize(vector);
  HYPRE_IJVectorAssemble(vector);
  return vector;
}

bool multigrid_create(MPI_Comm comm, Rows rows, int row_length, Multigrid **created, Error *error) {
  *created = NULL;
  if (rows.total > INT32_MAX && sizeof(HYPRE_BigInt) == sizeof(int32_t))
    return error_set(error, ERROR_INPUT, "so large a mesh needs a hypre with 64-bit indices");
  Multigrid *self = pool_create_owner(comm, sizeof *self, error);
  if (!self) return false;
  self->comm = comm;
  self->own = (HYPRE_Int)rows.own;
  self->rows = pool_take(&self->pool, rows.own, sizeof *self->rows);
  HYPRE_Int *lengths = pool_take(&self->pool, rows.own, sizeof *lengths);
  if (!pool_agree(&self->pool, comm, error)) {
    pool_free(&self->pool);
    return false;
  }
  const HYPRE_BigInt first = (HYPRE_BigInt)rows.first, last = first + self->own - 1;
  for (HYPRE_Int i = 0; i < self->own; i++) {
    self->rows[i] = first + i;
    lengths[i] = row_length;
  }
  HYPRE_Init();
  // A hypre that is built for GPUs would take our arrays for the device's.
  HYPRE_SetMemoryLocation(HYPRE_MEMORY_HOST);
  HYPRE_SetExecutionPolicy(HYPRE_EXEC_HOST);
  HYPRE_ClearAllErrors();
  HYPRE_IJMatrixCreate(comm, first, last, first, last, &self->matrix);
  HYPRE_IJMatrixSetObjectType(self->matrix, HYPRE_PARCSR);
  HYPRE_IJMatrixSetRowSizes(self->matrix, lengths);
  HYPRE_IJMatrixInitialize(self->matrix);
  self->right_side = create_vector(comm, first, last);
  self->solution = create_vector(comm, first, last);
  HYPRE_BoomerAMGCreate(&self->cycle);
  *created = self;
  return true;
}

void multigrid_add(const Multigrid *self, int64_t row, int64_t column, double value) {
  HYPRE_IJMatrixAddToValues(self->matrix, 1, (HYPRE_Int[]){1}, &(HYPRE_BigInt){(HYPRE_BigInt)row},
                            &(HYPRE_BigInt){(HYPRE_BigInt)column}, &value);
}

static void *matrix_object(HYPRE_IJMatrix matrix) {
  void *object = NULL;
  HYPRE_IJMatrixGetObject(matrix, &object);
  return object;
}

static void *vector_object(HYPRE_IJVector vector) {
  void *object = NULL;
  HYPRE_IJVectorGetObject(vector, &object);
  return object;
}

bool multigrid_set_up(Multigrid *self, Error *error) {
  HYPRE_IJMatrixAssemble(self->matrix);
  HYPRE_BoomerAMGSetMaxIter(self->cycle, 1);
  HYPRE_BoomerAMGSetTol(self->cycle, 0);
  HYPRE_BoomerAMGSetup(self->cycle, matrix_object(self->matrix), vector_object(self->right_side),
                       vector_object(self->solution));
  const int failure = (int)HYPRE_GetError();
  if (failure) error_set(error, ERROR_RUN, "BoomerAMG could not be set up (hypre: %d)", failure);
  return error_agree(self->comm, !failure, error);
}

void multigrid_apply(const Multigrid *self, const double *right_side, double *solution) {
  HYPRE_IJVectorSetValues(self->right_side, self->own, self->rows, right_side);
  HYPRE_ParVectorSetConstantValues(vector_object(self->solution), 0);
  HYPRE_BoomerAMGSolve(self->cycle, matrix_object(self->matrix), vector_object(self->right_side),
                       vector_object(self->solution));
  HYPRE_IJVectorGetValues(self->solution, self->own, self->rows, solution);
}

void multigrid_destroy(Multigrid **self) {
  if (!*self) return;
  HYPRE_BoomerAMGDestroy((*self)->cycle);
  HYPRE_IJVectorDestroy((*self)->solution);
  HYPRE_IJVectorDestroy((*self)->right_side);
  HYPRE_IJMatrixDestroy((*self)->matrix);
  pool_free(&(*self)->pool);
  *self = NULL;
}
