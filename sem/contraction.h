// Small matrix products, and a small matrix applied along one axis of a tensor: the only code that
// knows LIBXSMM.
#ifndef NEKADJ_SEM_CONTRACTION_H
#define NEKADJ_SEM_CONTRACTION_H

#include "sem/mirror.h"

// C (m x n) = A (m x k) B (k x n), column-major, with those distances between columns.
typedef struct {
  int m, n, k;
  int a_stride, b_stride, c_stride;
  bool adds;                                                        // to C, instead of replacing it
  void (*kernel)(const double *a, const double *b, double *c, ...); // NULL: use BLAS
} Product;

// Fills in the kernel.
Product product_plan(Product shape);

void product_apply(const Product *product, const double *a, const double *b, double *c);

typedef struct {
  ContractionShape shape;
  Mirror mirror; // if it has no factors, the product serves
  const double *matrix;
  Product product;
} Contraction;

// Copies the matrix, which is [to][from], or [from][to] if `transposed`. Check the pool after.
Contraction contraction_plan(Pool *pool, ContractionShape shape, const double *matrix,
                             bool transposed, bool adds);

// The arrays do not overlap.
void contraction_apply(const Contraction *contraction, const double *in, double *out);

#endif
