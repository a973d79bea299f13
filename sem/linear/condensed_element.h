// The static condensation of one element's complex matrix, for factored_operator.c. With the inner
// unknowns first,
//
//   [A B]
//   [C D]  becomes  A^-1, A^-1 B, C A^-1, and the Schur complement D - C A^-1 B.
//
// All are stored by columns. Nothing here is collective.
#ifndef NEKADJ_SEM_LINEAR_CONDENSED_ELEMENT_H
#define NEKADJ_SEM_LINEAR_CONDENSED_ELEMENT_H

#include <complex.h>
#include <stdbool.h>
#include <stddef.h>

typedef struct {
  int inner, outer; // the counts of unknowns
} CondensedShape;

// The numbers that the first three take together.
static inline size_t condensed_size(CondensedShape shape) {
  return (size_t)shape.inner * (shape.inner + 2 * shape.outer);
}

// Uses the matrix up, and `pivots` as scratch: [inner]. Returns false if A is singular.
bool condensed_eliminate(CondensedShape shape, double complex *matrix, int *pivots,
                         double complex *kept, double complex *schur);

// The two halves of a solve with the matrix or its transpose. The first takes the inner right side
// to the outer one, and leaves A^-1 times it in `solution`; the second completes that from the
// outer solution.
void condensed_reduce(CondensedShape shape, const double complex *kept, bool transposed,
                      const double complex *inner, double complex *solution, double complex *outer);
void condensed_complete(CondensedShape shape, const double complex *kept, bool transposed,
                        const double complex *outer, double complex *solution);

#endif
