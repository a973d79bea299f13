// A basis of the nodes' polynomials that is quick to test with on the Gauss points of the 3/2 rule,
// for integrals that are summed over many steps and only then brought to the nodes. Its functions
// are the even and the odd parts of the Lagrange polynomials through two of every three of those
// points. So most of the values' matrix is the identity, and nothing needs unfolding. Convection
// has its derivative by the mesh's shape in it.
#ifndef NEKADJ_SEM_ELEMENT_NESTED_BASIS_H
#define NEKADJ_SEM_ELEMENT_NESTED_BASIS_H

#include "sem/element/axis_basis.h"

// Returns the number of that rule's points, for so many nodes.
static inline int nested_point_count(int nodes) {
  return (3 * nodes + 1) / 2;
}

typedef struct {
  AxisBasis axis;   // for nested_transpose alone; it has no weights
  double *to_nodes; // [node][function]: the Lobatto nodes' polynomials in this basis
} NestedBasis;

// Check the pool after.
const NestedBasis *nested_basis_create(Pool *pool, int nodes);

// As axis_evaluate_transpose, but it never adds.
AxisPass nested_transpose;

// Turns integrals with products of this basis's functions into those with the Lobatto nodes', in
// place.
void nested_to_nodes(const NestedBasis *basis, int dimension, LaneField integrals);

#endif
