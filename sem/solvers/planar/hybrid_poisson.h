// The exact inverse of E = D M B^-1 D' in two dimensions, by hybridization (Fraeijs de Veubeke).
//
// E joins all pressures of elements that touch, and is too wide to factor. So each element gets its
// own copies of its nodes, and multipliers tie the copies of a node together, C v = 0. With D and B
// those of the separate elements, the pressure and the multipliers then have the positive definite
// matrix [D; C] B^-1 [D' C'], in which elements share only multipliers. With a spanwise wavenumber
// the velocity along z is a third component, with copies and multipliers of its own.
#ifndef NEKADJ_SEM_SOLVERS_PLANAR_HYBRID_POISSON_H
#define NEKADJ_SEM_SOLVERS_PLANAR_HYBRID_POISSON_H

#include "sem/solvers/planar/condensation.h"

typedef struct HybridPoisson HybridPoisson;

// Collective. Factors the matrix of the velocity's boundaries. It lives in the pool.
bool hybrid_poisson_create(Pool *pool, VelocityBoundaries velocity, const Dissection *dissection,
                           const Copies *copies, HybridPoisson **created, Error *error);

// Collective. Solves in place. Without an outflow or a wavenumber the result has no mean, and
// solves the equation up to a constant.
void hybrid_poisson_solve(const HybridPoisson *self, double *pressure);

#endif
