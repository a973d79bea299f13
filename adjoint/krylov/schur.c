#include "adjoint/krylov/schur.h"

#include <lapacke.h>
#include <math.h>
#include <string.h>

#include "base/vector.h"

// LAPACK's workspace for each row, which is enough for its blocked methods.
enum { WORK_PER_ROW = 64 };

void schur_init(Schur *schur, Pool *pool, int capacity) {
  const size_t rows = capacity;
  *schur = (Schur){.form = pool_doubles(pool, rows * rows),
                   .vectors = pool_doubles(pool, rows * rows),
                   .real = pool_doubles(pool, rows),
                   .imaginary = pool_doubles(pool, rows),
                   .blocks = pool_take(pool, rows, sizeof(int)),
                   .eigenvectors = pool_doubles(pool, rows * rows),
                   .work = pool_doubles(pool, WORK_PER_ROW * rows),
                   .chosen = pool_take(pool, rows, sizeof(int))};
}

static bool factor_general(Schur *schur) {
  const int size = schur->size;
  int sorted = 0;
  return !LAPACKE_dgees_work(LAPACK_COL_MAJOR, 'V', 'N', NULL, size, schur->form, size, &sorted,
                             schur->real, schur->imaginary, schur->vectors, size, schur->work,
                             WORK_PER_ROW * size, schur->chosen);
}

static bool factor_symmetric(Schur *schur) {
  const int size = schur->size;
  vector_copy(size * size, schur->form, schur->vectors);
  if (LAPACKE_dsyev_work(LAPACK_COL_MAJOR, 'V', 'L', size, schur->vectors, size, schur->real,
                         schur->work, WORK_PER_ROW * size))
    return false;
  vector_zero(size, schur->imaginary);
  vector_zero(size * size, schur->form);
  for (int j = 0; j < size; j++) schur->form[j * size + j] = schur->real[j];
  return true;
}

static double modulus(const Schur *schur, int column) {
  return hypot(schur->real[column], schur->imaginary[column]);
}

// By insertion, which leaves equal moduli in their order.
static void sort_blocks(Schur *schur) {
  schur->block_count = 0;
  for (int column = 0; column < schur->size; column += schur_block_width(schur, column)) {
    int place = schur->block_count++;
    for (; place > 0 && modulus(schur, schur->blocks[place - 1]) < modulus(schur, column); place--)
      schur->blocks[place] = schur->blocks[place - 1];
    schur->blocks[place] = column;
  }
}

bool schur_factor(Schur *schur, int size, bool symmetric, Error *error) {
  schur->size = size;
  if (!(symmetric ? factor_symmetric(schur) : factor_general(schur))) {
    error_set(error, ERROR_RUN,
              "LAPACK found no eigenvalues for a Krylov basis of %d vectors; try another subspace",
              size);
    return error_mark_inevitable(error);
  }
  sort_blocks(schur);
  return true;
}

void schur_find_eigenvectors(Schur *schur) {
  const int size = schur->size;
  int columns = 0;
  vector_copy(size * size, schur->vectors, schur->eigenvectors);
  LAPACKE_dtrevc_work(LAPACK_COL_MAJOR, 'R', 'B', schur->chosen, size, schur->form, size, NULL, 1,
                      schur->eigenvectors, size, size, &columns, schur->work);
}

int schur_bring_forward(Schur *schur, bool largest, int wanted) {
  const int size = schur->size;
  memset(schur->chosen, 0, size * sizeof *schur->chosen);
  int kept = 0;
  for (int i = 0; kept < wanted; i++) {
    const int column = schur->blocks[largest ? i : schur->block_count - 1 - i];
    if (kept + schur_block_width(schur, column) == size) break;
    schur->chosen[column] = 1;
    kept += schur_block_width(schur, column);
  }
  int columns = 0, integer_work = 0;
  double condition = 0, separation = 0;
  LAPACKE_dtrsen_work(LAPACK_COL_MAJOR, 'N', 'V', schur->chosen, size, schur->form, size,
                      schur->vectors, size, schur->real, schur->imaginary, &columns, &condition,
                      &separation, schur->work, WORK_PER_ROW * size, &integer_work, 1);
  // LAPACK gives up on blocks that are too close to swap. T is then still a Schur form, but a pair
  // may lie across the cut.
  if (kept == 0 || schur->form[(kept - 1) * size + kept] == 0) return kept;
  return kept + 1 < size ? kept + 1 : kept - 1;
}
