#include "sem/contraction.h"

#include <libxsmm.h>

// A contraction is column-major products C(m x n) = A(m x k) B(k x n). Along the fastest axis it is
// one product, with the matrix as A; along another it is one for each outer index, with it as B.
typedef struct {
  int m, n, k;
} Product;

static Product product_of(ContractionShape shape) {
  return shape.inner == 1 ? (Product){shape.to, shape.outer, shape.from}
                          : (Product){shape.inner, shape.to, shape.from};
}

Contraction contraction_plan(Pool *pool, ContractionShape shape, const double *matrix,
                             bool transposed, bool adds) {
  double *copy = pool_doubles(pool, (size_t)shape.to * shape.from);
  for (int t = 0; copy && t < shape.to; t++)
    for (int f = 0; f < shape.from; f++)
      copy[shape.inner == 1 ? f * shape.to + t : t * shape.from + f] =
          matrix[transposed ? f * shape.to + t : t * shape.from + f];

  const Product product = product_of(shape);
  const double alpha = 1, beta = adds ? 1 : 0;
  const int flags = LIBXSMM_GEMM_FLAG_NONE, prefetch = LIBXSMM_GEMM_PREFETCH_NONE;
  return (Contraction){shape, adds, copy,
                       libxsmm_dmmdispatch(product.m, product.n, product.k, NULL, NULL, NULL,
                                           &alpha, &beta, &flags, &prefetch)};
}

// For processors that LIBXSMM generates no code for.
static void multiply_plainly(const Contraction *contraction, const double *restrict a,
                             const double *restrict b, double *restrict c) {
  const Product p = product_of(contraction->shape);
  if (!contraction->adds) memset(c, 0, sizeof(double) * p.m * p.n);
  for (int n = 0; n < p.n; n++)
    for (int k = 0; k < p.k; k++)
      for (int m = 0; m < p.m; m++) c[n * p.m + m] += a[k * p.m + m] * b[n * p.k + k];
}

static void multiply(const Contraction *contraction, const double *a, const double *b, double *c) {
  if (contraction->kernel)
    contraction->kernel(a, b, c);
  else
    multiply_plainly(contraction, a, b, c);
}

void contraction_apply(const Contraction *contraction, const double *in, double *out) {
  const ContractionShape shape = contraction->shape;
  if (shape.inner == 1) {
    multiply(contraction, contraction->matrix, in, out);
    return;
  }
  for (int o = 0; o < shape.outer; o++)
    multiply(contraction, in + o * shape.from * shape.inner, contraction->matrix,
             out + o * shape.to * shape.inner);
}
