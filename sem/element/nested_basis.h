// A basis of the nodes' polynomials that is quick to sample on the Gauss points of the 3/2 rule.
// Its functions are the even and the odd parts of the Lagrange polynomials through two of every
// three of those points. So most of the values' matrix is the identity, and the coefficients need
// no folding. That repays a change of basis where many arrays are sampled, as they are in
// convection's derivative by the mesh's shape.
#ifndef NEKADJ_SEM_ELEMENT_NESTED_BASIS_H
#define NEKADJ_SEM_ELEMENT_NESTED_BASIS_H

#include "sem/element/axis_basis.h"

// Returns the number of that rule's points, for so many nodes.
static inline int nested_point_count(int nodes) {
  return (3 * nodes + 1) / 2;
}

typedef struct {
  AxisBasis axis;       // for the two passes below alone
  const Factor *change; // [pair of Lobatto nodes][function]: the lower node's coefficients
} NestedBasis;

// If `weighted`, each point's result is multiplied by its weight. Check the pool after.
const NestedBasis *nested_basis_create(Pool *pool, int nodes, bool weighted);

// As axis_evaluate and its transpose, which here never adds.
AxisPass nested_evaluate, nested_transpose;

// Turns the values at the Lobatto nodes of so many planes into coefficients along x and y, in
// place; and the transpose of that.
void nested_from_nodes(const NestedBasis *basis, int planes, LaneField field);
void nested_to_nodes(const NestedBasis *basis, int planes, LaneField field);

// That transpose along z.
void nested_to_planes(const NestedBasis *basis, LaneField field);

#endif
