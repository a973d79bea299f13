// An element's polynomials at one point of the reference element, wherever it lies: Lagrange
// interpolation from the Gauss-Lobatto nodes, one axis after another. The locator and the transfer
// between meshes use it. For points that form a lattice, a Basis is faster.
#ifndef NEKADJ_SEM_ELEMENT_INTERPOLANT_H
#define NEKADJ_SEM_ELEMENT_INTERPOLANT_H

#include "sem/element/polynomial.h"

typedef struct {
  int dimension;
  int size;                       // nodes in an element
  Rule nodes;                     // along one axis
  double scales[MAX_RULE_POINTS]; // the barycentric weights
} Interpolant;

Interpolant interpolant_create(int dimension, int order);

// Evaluates nodal values of [component][size] into values of [component], and into slopes of
// [component][reference axis] unless those are NULL.
void interpolant_evaluate(const Interpolant *interpolant, const double reference[3], int components,
                          const double *nodal, double *values, double (*slopes)[3]);

#endif
