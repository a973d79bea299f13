// A tensor contraction: a small matrix applied along one axis of a tensor, which is one stage of
// sum factorization. The basis and the modal filter call it.
#ifndef NEKADJ_SEM_ELEMENT_CONTRACTION_H
#define NEKADJ_SEM_ELEMENT_CONTRACTION_H

#include "sem/element/even_odd.h"
#include "sem/element/product.h"

typedef struct {
  ContractionShape shape;
  EvenOdd even_odd; // if it has no factors, the product serves
  const double *matrix;
  Product product;
} Contraction;

// Chooses the kernel for a shape and copies the matrix, which is [to][from], or [from][to] if
// `transposed`. If `adds`, the result is added to the output. Check the pool after.
Contraction contraction_plan(Pool *pool, ContractionShape shape, const double *matrix,
                             bool transposed, bool adds);

// Applies the matrix to `in`. The arrays do not overlap.
void contraction_apply(const Contraction *contraction, const double *in, double *out);

#endif
