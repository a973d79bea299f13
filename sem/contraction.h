// A small matrix applied along one axis of a tensor: the only code that knows LIBXSMM.
//
//   out[o][t][i] = sum over f of matrix[t][f] in[o][f][i]
#ifndef NEKADJ_SEM_CONTRACTION_H
#define NEKADJ_SEM_CONTRACTION_H

#include "base/pool.h"

typedef struct {
  int outer, from, to, inner;
} ContractionShape;

typedef struct {
  ContractionShape shape;
  bool adds; // to `out`, instead of replacing it
  const double *matrix;
  void (*kernel)(const double *a, const double *b, double *c, ...); // NULL: use plain loops
} Contraction;

// Copies the matrix, which is [to][from], or [from][to] if `transposed`. Check the pool after.
Contraction contraction_plan(Pool *pool, ContractionShape shape, const double *matrix,
                             bool transposed, bool adds);

// The arrays do not overlap.
void contraction_apply(const Contraction *contraction, const double *in, double *out);

#endif
