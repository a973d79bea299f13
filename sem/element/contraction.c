#include "sem/element/contraction.h"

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
  const EvenOdd even_odd = shape.inner == 1 ? (EvenOdd){0} : even_odd_plan(pool, shape, copy, adds);
  return (Contraction){shape, even_odd, copy,
                       product_plan((Product){m, n, k, m, k, m, adds, NULL})};
}

void contraction_apply(const Contraction *contraction, const double *in, double *out) {
  const ContractionShape shape = contraction->shape;
  if (contraction->even_odd.factors)
    even_odd_apply(&contraction->even_odd, in, out);
  else if (shape.inner == 1)
    product_apply(&contraction->product, contraction->matrix, in, out);
  else
    for (int o = 0; o < shape.outer; o++)
      product_apply(&contraction->product, in + o * shape.from * shape.inner, contraction->matrix,
                    out + o * shape.to * shape.inner);
}
