#include "sem/solvers/iterative/several.h"

#include "base/vector.h"

void several_dot(Several several, const double *x, double *products) {
  vector_zero(several.count, products);
  for (size_t at = 0; at < several.size; at += BLOCK_LENGTH)
    for (int j = 0; j < several.count; j++)
      products[j] += vector_dot(block_length(several.size, at), several.vectors[j] + at, x + at);
}

void several_add(Several several, double factor, const double *amounts, double *x) {
  for (size_t at = 0; at < several.size; at += BLOCK_LENGTH)
    for (int j = 0; j < several.count; j++)
      vector_add(block_length(several.size, at), factor * amounts[j], several.vectors[j] + at,
                 x + at);
}
