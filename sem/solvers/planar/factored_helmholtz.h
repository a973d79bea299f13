// The exact solve of one field's Helmholtz equation in two dimensions. A factor is a function of
// beta, the diffusivity and H alone, so keeping the last few changes no result.
//
// Where beta changes at every step, the factor is that of the nearest beta on a fixed ladder, and
// Chebyshev's iteration takes out the difference. That too is linear, symmetric, and exact to
// rounding.
#ifndef NEKADJ_SEM_SOLVERS_PLANAR_FACTORED_HELMHOLTZ_H
#define NEKADJ_SEM_SOLVERS_PLANAR_FACTORED_HELMHOLTZ_H

#include "sem/solvers/planar/nodal_matrix.h"
#include "sem/solvers/solver.h"

// Enough for the steps that start a third-order scheme.
enum { KEPT_FACTORS = 3 };

typedef struct FactoredHelmholtz FactoredHelmholtz;

// What the fields share.
typedef struct {
  Dissection dissection;
  Copies copies;
  NodalFronts nodal[2]; // [width - 1]
} PlanarLayout;

// Collective. It lives in the pool, as do the fronts that it adds to the layout.
bool factored_helmholtz_create(Pool *pool, const Boundary *boundary, PlanarLayout *layout,
                               FactoredHelmholtz **created, Error *error);

// Collective. As solver_helmholtz.
bool factored_helmholtz_solve(FactoredHelmholtz *helmholtz, HelmholtzSolve solve, double *load,
                              double *field, Error *error);

#endif
