#include "sem/solvers/iterative/multivector.h"

#include "base/vector.h"

void multivector_dot(Multivector self, const double *x, double *products) {
  vector_zero(self.count, products);
  for (size_t at = 0; at < self.size; at += BLOCK_LENGTH)
    for (int j = 0; j < self.count; j++)
      products[j] += vector_dot(block_length(self.size, at), self.vectors[j] + at, x + at);
}

void multivector_add(Multivector self, double factor, const double *amounts, double *x) {
  for (size_t at = 0; at < self.size; at += BLOCK_LENGTH)
    for (int j = 0; j < self.count; j++)
      vector_add(block_length(self.size, at), factor * amounts[j], self.vectors[j] + at, x + at);
}
