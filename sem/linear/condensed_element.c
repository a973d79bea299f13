#include "sem/linear/condensed_element.h"

#include <cblas.h>
#include <lapacke.h>
#include <string.h>

static const double complex ZERO = 0, ONE = 1, MINUS_ONE = -1;

typedef struct {
  double complex *inverse, *right, *left; // A^-1, A^-1 B and C A^-1
} Blocks;

static Blocks blocks_of(CondensedShape shape, const double complex *kept) {
  double complex *inverse = (double complex *)kept,
                 *right = inverse + (size_t)shape.inner * shape.inner;
  return (Blocks){inverse, right, right + (size_t)shape.inner * shape.outer};
}

bool condensed_eliminate(CondensedShape shape, double complex *matrix, int *pivots,
                         double complex *kept, double complex *schur) {
  const int n = shape.inner, m = shape.outer, all = n + m;
  const Blocks out = blocks_of(shape, kept);
  double complex *upper = matrix + (size_t)n * all;
  LAPACKE_zlaset_work(LAPACK_COL_MAJOR, 'A', n, n, 0, 1, out.inverse, n);
  LAPACKE_zlacpy_work(LAPACK_COL_MAJOR, 'A', n, m, upper, all, out.right, n);
  LAPACKE_zlacpy_work(LAPACK_COL_MAJOR, 'A', m, m, upper + n, all, schur, m);
  if (LAPACKE_zgesv_work(LAPACK_COL_MAJOR, n, all, matrix, all, pivots, out.inverse, n) != 0)
    return false;
  cblas_zgemm(CblasColMajor, CblasNoTrans, CblasNoTrans, m, n, n, &ONE, matrix + n, all,
              out.inverse, n, &ZERO, out.left, m);
  cblas_zgemm(CblasColMajor, CblasNoTrans, CblasNoTrans, m, m, n, &MINUS_ONE, matrix + n, all,
              out.right, n, &ONE, schur, m);
  return true;
}

// y += factor M x, or the same with M's transpose.
static void multiply_add(int rows, int columns, const double complex *matrix, bool transposed,
                         const double complex *factor, const double complex *x, double complex *y) {
  cblas_zgemv(CblasColMajor, transposed ? CblasTrans : CblasNoTrans, rows, columns, factor, matrix,
              rows, x, 1, &ONE, y, 1);
}

void condensed_reduce(CondensedShape shape, const double complex *kept, bool transposed,
                      const double complex *inner, double complex *solution,
                      double complex *outer) {
  const Blocks in = blocks_of(shape, kept);
  memset(solution, 0, shape.inner * sizeof *solution);
  multiply_add(shape.inner, shape.inner, in.inverse, transposed, &ONE, inner, solution);
  if (transposed)
    multiply_add(shape.inner, shape.outer, in.right, true, &MINUS_ONE, inner, outer);
  else
    multiply_add(shape.outer, shape.inner, in.left, false, &MINUS_ONE, inner, outer);
}

void condensed_complete(CondensedShape shape, const double complex *kept, bool transposed,
                        const double complex *outer, double complex *solution) {
  const Blocks in = blocks_of(shape, kept);
  if (transposed)
    multiply_add(shape.outer, shape.inner, in.left, true, &MINUS_ONE, outer, solution);
  else
    multiply_add(shape.inner, shape.outer, in.right, false, &MINUS_ONE, outer, solution);
}
