// A tensor-product basis on the reference element: the polynomials through one rule's points,
// evaluated at another's by sum factorization. Set-up and output, which take one element at a time,
// use it; the step's kernels use axis_basis.h. Each function acts on one scalar, and none is
// thread-safe, since a basis holds its own scratch space.
#ifndef NEKADJ_SEM_ELEMENT_BASIS_H
#define NEKADJ_SEM_ELEMENT_BASIS_H

#include "sem/element/contraction.h"
#include "sem/element/polynomial.h"

// A set of axes to differentiate along has bit a for axis a.
enum { ALL_AXES = 7 };

typedef struct {
  Contraction value, slope;
} AxisContractions;

typedef struct Basis {
  int dimension;
  int node_count, point_count;              // on an element
  int axis_points;                          // along one axis
  bool collocated;                          // the points are the nodes
  double *weights;                          // [point_count]
  int axes[3];                              // in the order of the stages
  AxisContractions forward[3], backward[3]; // by stage
  Contraction added_slope[3];               // backward
  double *work[2];
  size_t stride; // between the arrays in `work`
} Basis;

// Creates the basis from `nodes` to `points` in the pool. Returns NULL if the pool has run out.
Basis *basis_create(Pool *pool, int dimension, const Rule *nodes, const Rule *points);

// Interpolates nodal values to the points. The second function is its transpose.
void basis_apply(const Basis *basis, const double *nodal, double *at_points);
void basis_apply_transpose(const Basis *basis, const double *at_points, double *nodal);

// Interpolates nodal values to the points, and differentiates them there along `axes` into
// gradient[axis][point]. `values` may be NULL if `axes` is not empty. The second function is its
// transpose.
void basis_evaluate(const Basis *basis, unsigned axes, const double *nodal, double *values,
                    double *gradient);
void basis_evaluate_transpose(const Basis *basis, unsigned axes, const double *values,
                              const double *gradient, double *nodal);

#endif
