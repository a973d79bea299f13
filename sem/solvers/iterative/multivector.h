// Arithmetic between one vector and a set of others, for Krylov and projection methods. It goes
// block by block, so that the one is read from memory only once. Nothing here is collective.
#ifndef NEKADJ_SEM_SOLVERS_ITERATIVE_MULTIVECTOR_H
#define NEKADJ_SEM_SOLVERS_ITERATIVE_MULTIVECTOR_H

#include <stddef.h>

enum { BLOCK_LENGTH = 1024 };

typedef struct {
  size_t size; // of each
  int count;
  double *const *vectors;
} Multivector;

// The length of the block that starts at `at`.
static inline size_t block_length(size_t size, size_t at) {
  return size - at < BLOCK_LENGTH ? size - at : BLOCK_LENGTH;
}

// products[j] = vector j . x
void multivector_dot(Multivector self, const double *x, double *products);

// x += factor (sum of amounts[j] vector j)
void multivector_add(Multivector self, double factor, const double *amounts, double *x);

#endif
