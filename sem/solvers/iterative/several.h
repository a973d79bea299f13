// Arithmetic between one vector and several, for Krylov and projection methods. It goes block by
// block, so that the one is read from memory only once. Nothing here is collective.
#ifndef NEKADJ_SEM_SOLVERS_ITERATIVE_SEVERAL_H
#define NEKADJ_SEM_SOLVERS_ITERATIVE_SEVERAL_H

#include <stddef.h>

enum { BLOCK_LENGTH = 1024 };

typedef struct {
  size_t size; // of each
  int count;
  double *const *vectors;
} Several;

// The length of the block that starts at `at`.
static inline size_t block_length(size_t size, size_t at) {
  return size - at < BLOCK_LENGTH ? size - at : BLOCK_LENGTH;
}

// products[j] = vector j . x
void several_dot(Several several, const double *x, double *products);

// x += factor (sum of amounts[j] vector j)
void several_add(Several several, double factor, const double *amounts, double *x);

#endif
