#include "sem/element/product.h"

#include <cblas.h>
#include <stddef.h>
#include <stdint.h>
#ifdef NEKADJ_LIBXSMM
#include <libxsmm.h>
#endif

#include "sem/element/lanes.h"

// Beyond this a product needs blocking for the cache, which BLAS has.
enum { LARGEST_SMALL_SUM = 128 };

// The block of C that the plain loops keep in registers.
enum { BLOCK_ROWS = 8, BLOCK_COLUMNS = 4 };

Product product_plan(Product shape) {
#ifdef NEKADJ_LIBXSMM
  const double alpha = 1, beta = shape.adds ? 1 : 0;
  const int flags = LIBXSMM_GEMM_FLAG_NONE, prefetch = LIBXSMM_GEMM_PREFETCH_NONE;
  // Its kernels hold offsets in 32 bits.
  const double reach = 8.0 * ((double)shape.a_stride * shape.k + (double)shape.c_stride * shape.n);
  if (shape.m > 0 && shape.n > 0 && shape.k > 0 && shape.k <= LARGEST_SMALL_SUM &&
      reach < INT32_MAX)
    shape.kernel = libxsmm_dmmdispatch(shape.m, shape.n, shape.k, &shape.a_stride, &shape.b_stride,
                                       &shape.c_stride, &alpha, &beta, &flags, &prefetch);
#endif
  return shape;
}

SPECIALIZED void multiply_block(Product product, int rows, int columns, const double *a,
                                const double *b, double *c) {
  double sums[BLOCK_COLUMNS][BLOCK_ROWS];
  for (ptrdiff_t j = 0; j < columns; j++)
    for (int i = 0; i < rows; i++) sums[j][i] = product.adds ? c[j * product.c_stride + i] : 0;
  for (int term = 0; term < product.k; term++, a += product.a_stride, b++)
    for (ptrdiff_t j = 0; j < columns; j++)
#pragma omp simd
      for (int i = 0; i < rows; i++) sums[j][i] += a[i] * b[j * product.b_stride];
  for (ptrdiff_t j = 0; j < columns; j++)
    for (int i = 0; i < rows; i++) c[j * product.c_stride + i] = sums[j][i];
}

SPECIALIZED void multiply_rows(Product product, int rows, const double *a, const double *b,
                               double *c) {
  ptrdiff_t j = 0;
  for (; j + BLOCK_COLUMNS <= product.n; j += BLOCK_COLUMNS)
    multiply_block(product, rows, BLOCK_COLUMNS, a, b + j * product.b_stride,
                   c + j * product.c_stride);
  for (; j < product.n; j++)
    multiply_block(product, rows, 1, a, b + j * product.b_stride, c + j * product.c_stride);
}

static void multiply(Product product, const double *a, const double *b, double *c) {
  int i = 0;
  for (; i + BLOCK_ROWS <= product.m; i += BLOCK_ROWS)
    multiply_rows(product, BLOCK_ROWS, a + i, b, c + i);
  for (; i + 4 <= product.m; i += 4) multiply_rows(product, 4, a + i, b, c + i);
  for (; i + 2 <= product.m; i += 2) multiply_rows(product, 2, a + i, b, c + i);
  if (i < product.m) multiply_rows(product, 1, a + i, b, c + i);
}

void product_apply(const Product *product, const double *a, const double *b, double *c) {
  if (product->kernel)
    product->kernel(a, b, c);
  else if (product->k <= LARGEST_SMALL_SUM)
    multiply(*product, a, b, c);
  else if (product->m > 0 && product->n > 0)
    cblas_dgemm(CblasColMajor, CblasNoTrans, CblasNoTrans, product->m, product->n, product->k, 1, a,
                product->a_stride, b, product->b_stride, product->adds, c, product->c_stride);
}
