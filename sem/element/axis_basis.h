// The one-dimensional basis of the step's kernels: the polynomials through one rule's points, and
// their slopes, at another's. It acts on lines of vectors that have an element in each lane, and
// halves its operations by the even-odd decomposition. sample.h and the stiffness call it.
#ifndef NEKADJ_SEM_ELEMENT_AXIS_BASIS_H
#define NEKADJ_SEM_ELEMENT_AXIS_BASIS_H

#include "base/pool.h"
#include "sem/element/lanes.h"
#include "sem/element/polynomial.h"
#include "sem/element/read_ahead.h"

enum { MOST_AXIS_NODES = 20 };

// clang-format off
#define EACH_AXIS_LENGTH(X)                                                                        \
  X(2) X(3) X(4) X(5) X(6) X(7) X(8) X(9) X(10) X(11) X(12) X(13) X(14) X(15) X(16) X(17) X(18)    \
  X(19) X(20)
// clang-format on

// An entry of a matrix. AVX-512 fills a vector from one number as it multiplies.
#ifdef __AVX512F__
typedef double Factor;
#else
typedef Lanes Factor;
#endif

typedef struct {
  const Factor *values, *slopes;
} FoldedMatrices;

typedef struct AxisBasis {
  int nodes, points;
  FoldedMatrices matrices;
  const double *diagonal; // of the values' matrix, if the points are the nodes
} AxisBasis;

// Distances in an array: from one entry of a line to the next, and from one line to the next.
typedef struct {
  ptrdiff_t along, across;
} LineStrides;

typedef struct {
  int count;
  LineStrides nodes, points;
  bool adds;        // the transpose adds to the nodes
  ReadAhead *ahead; // or NULL
} LineSet;

// On lines this short, finding the entries is much of the work. So a kernel has further copies for
// its usual strides, in which those are constants. With a sanitizer's checks in them, they would
// take minutes to compile.
#ifdef __SANITIZE_ADDRESS__
enum { MOST_SHORT_NODES = 0 };
#else
enum { MOST_SHORT_NODES = 10 };
#endif

SPECIALIZED bool axis_has_stride(LineSet lines, ptrdiff_t along) {
  return lines.nodes.along == along && lines.points.along == along;
}

SPECIALIZED LineSet axis_with_stride(LineSet lines, ptrdiff_t along) {
  lines.nodes.along = lines.points.along = along;
  return lines;
}

// Both rules are symmetric. If `weighted`, each point's result is multiplied by its weight. Check
// the pool after.
const AxisBasis *axis_basis_create(Pool *pool, const Rule *nodes, const Rule *points,
                                   bool weighted);

// The same for any functions that mirror one another, from their values and slopes: [point][node].
// The slopes may be NULL.
AxisBasis *axis_basis_of_matrices(Pool *pool, int nodes, int points, const double *values,
                                  const double *slopes);

// Either of `values` and `slopes` may be NULL. No two arrays overlap.
typedef void AxisPass(const AxisBasis *basis, const LineSet *lines, Lanes *nodal, Lanes *values,
                      Lanes *slopes);

// From the nodes to the points, and its transpose.
AxisPass axis_evaluate, axis_evaluate_transpose;

#endif
