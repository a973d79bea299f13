#include "sem/contraction.h"

#include <cblas.h>
#include <libxsmm.h>

// Beyond this a product needs blocking for the cache, which BLAS has.
enum { LARGEST_SMALL_SUM = 128 };

Product product_plan(Product shape) {
  const double alpha = 1, beta = shape.adds ? 1 : 0;
  const int flags = LIBXSMM_GEMM_FLAG_NONE, prefetch = LIBXSMM_GEMM_PREFETCH_NONE;
  // Its kernels hold offsets in 32 bits.
  const double reach = 8.0 * ((double)shape.a_stride * shape.k + (double)shape.c_stride * shape.n);
  if (shape.m > 0 && shape.n > 0 && shape.k > 0 && shape.k <= LARGEST_SMALL_SUM &&
      reach < INT32_MAX)
    shape.kernel = libxsmm_dmmdispatch(shape.m, shape.n, shape.k, &shape.a_stride, &shape.b_stride,
                                       &shape.c_stride, &alpha, &beta, &flags, &prefetch);
  return shape;
}

void product_apply(const Product *product, const double *a, const double *b, double *c) {
  if (product->kernel)
    product->kernel(a, b, c);
  else if (product->m > 0 && product->n > 0)
    cblas_dgemm(CblasColMajor, CblasNoTrans, CblasNoTrans, product->m, product->n, product->k, 1, a,
                product->a_stride, b, product->b_stride, product->adds, c, product->c_stride);
}

// Along the fastest axis a contraction is one product, with the matrix as A; along another it is
// one for each outer index, with the matrix as B.
Contraction contraction_plan(Pool *pool, ContractionShape shape, const double *matrix,
                             bool transposed, bool adds) {
  double *copy = pool_doubles(pool, (size_t)shape.to * shape.from);
  if (!copy) return (Contraction){0};
  for (int t = 0; t < shape.to; t++)
    for (int f = 0; f < shape.from; f++)
      copy[shape.inner == 1 ? f * shape.to + t : t * shape.from + f] =
          matrix[transposed ? f * shape.to + t : t * shape.from + f];
  const int m = shape.inner == 1 ? shape.to : shape.inner, k = shape.from;
  const int n = shape.inner == 1 ? shape.outer : shape.to;
  const Mirror mirror = shape.inner == 1 ? (Mirror){0} : mirror_plan(pool, shape, copy, adds);
  return (Contraction){shape, mirror, copy, product_plan((Product){m, n, k, m, k, m, adds, NULL})};
}

void contraction_apply(const Contraction *contraction, const double *in, double *out) {
  const ContractionShape shape = contraction->shape;
  if (contraction->mirror.factors)
    mirror_apply(&contraction->mirror, in, out);
  else if (shape.inner == 1)
    product_apply(&contraction->product, contraction->matrix, in, out);
  else
    for (int o = 0; o < shape.outer; o++)
      product_apply(&contraction->product, in + o * shape.from * shape.inner, contraction->matrix,
                    out + o * shape.to * shape.inner);
}
