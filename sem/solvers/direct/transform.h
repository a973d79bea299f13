// The change between points and modes along one axis of an array, [outer][axis][inner], by matrix
// products. separable.c calls it.
//
// On a symmetric axis, the sums of mirrored points give the even modes and their differences the
// odd ones, which halves the work. The array goes through in batches of lines that stay in the
// cache.
#ifndef NEKADJ_SEM_SOLVERS_DIRECT_TRANSFORM_H
#define NEKADJ_SEM_SOLVERS_DIRECT_TRANSFORM_H

#include "sem/element/product.h"
#include "sem/solvers/direct/modes.h"

// The even modes, or the odd ones.
typedef struct {
  int first_row, first_mode; // in a folded line, and in a transformed one
  double *analysis, *synthesis;
  Product to_modes[2], to_points[2]; // for a full batch, and for the last
} TransformHalf;

typedef struct {
  const Modes *modes;
  int outer, inner;
  TransformHalf halves[2];
  double *folded;
} Transform;

// Check the pool after.
Transform transform_plan(Pool *pool, const Modes *modes, int outer, int inner);

// The arrays do not overlap.
void transform_to_modes(const Transform *transform, const double *points, double *amplitudes);
void transform_to_points(const Transform *transform, const double *amplitudes, double *points);

#endif
