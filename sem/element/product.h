// Matrix products (GEMM) whose shape is known ahead, for contraction.h and the direct solver. This
// is the only code that knows LIBXSMM. Small products use its kernels, or plain loops where it has
// none or the build goes without it. Large ones use BLAS.
#ifndef NEKADJ_SEM_ELEMENT_PRODUCT_H
#define NEKADJ_SEM_ELEMENT_PRODUCT_H

#include <stdbool.h>

// C (m x n) = A (m x k) B (k x n), column-major, with those distances between columns.
typedef struct {
  int m, n, k;
  int a_stride, b_stride, c_stride;
  bool adds;                                                        // to C, instead of replacing it
  void (*kernel)(const double *a, const double *b, double *c, ...); // LIBXSMM's, or NULL
} Product;

// Returns the product of that shape, with its kernel filled in.
Product product_plan(Product shape);

// Multiplies A by B into C. C overlaps neither factor.
void product_apply(const Product *product, const double *a, const double *b, double *c);

#endif
