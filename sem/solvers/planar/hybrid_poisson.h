// The exact inverse of E = D M B^-1 D' in two dimensions, by hybridization (Fraeijs de Veubeke).
//
// E joins all pressures of elements that touch, and is too wide to factor. So each element gets its
// own copies of its nodes, and multipliers tie the copies of a node together, C v = 0. With D and B
// those of the separate elements, the pressure and the multipliers then have the positive definite
// matrix [D; C] B^-1 [D' C'], in which elements share only multipliers.
#ifndef NEKADJ_SEM_SOLVERS_PLANAR_HYBRID_POISSON_H
#define NEKADJ_SEM_SOLVERS_PLANAR_HYBRID_POISSON_H

#include "sem/solvers/planar/copies.h"

typedef struct HybridPoisson HybridPoisson;

// Collective. Factors the matrix of the velocity's boundary. It lives in the pool.
bool hybrid_poisson_create(Pool *pool, const Boundary *boundary, const Dissection *dissection,
                           const Copies *copies, HybridPoisson **created, Error *error);

// Collective. Solves in place. Without an outflow the result has no mean, and solves the equation
// up to a constant.
void hybrid_poisson_solve(const HybridPoisson *self, double *pressure);

#endif
