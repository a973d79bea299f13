// The even-odd decomposition, by which contraction.h halves its operations for a matrix that equals
// its own mirror image, or minus that.
//
// Every matrix between two symmetric rules has that symmetry. The sums of mirrored inputs meet only
// its even part, and their differences only its odd part. A product library would need two more
// passes over the data for that, so this kernel does it in the registers, a vector of lines at a
// time.
#ifndef NEKADJ_SEM_ELEMENT_EVEN_ODD_H
#define NEKADJ_SEM_ELEMENT_EVEN_ODD_H

#include "base/pool.h"

// out[o][t][i] = sum over f of matrix[t][f] in[o][f][i]
typedef struct {
  int outer, from, to, inner;
} ContractionShape;

typedef struct {
  ContractionShape shape;
  bool odd, adds;
  const void *factors; // NULL where this kernel cannot serve, or would be the slower
} EvenOdd;

// Splits a matrix of [to][from] into its even and odd parts. Check the pool after.
EvenOdd even_odd_plan(Pool *pool, ContractionShape shape, const double *matrix, bool adds);

// Applies the matrix to `in`. The plan must have factors.
void even_odd_apply(const EvenOdd *even_odd, const double *in, double *out);

#endif
