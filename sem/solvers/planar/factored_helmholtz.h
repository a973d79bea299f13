// The exact solve of one field's Helmholtz equation in two dimensions. A factor is a function of
// beta, the diffusivity and H alone, so keeping the last few changes no result.
//
// A step of the start-up borrows the factor of the later ones, and a variable step that of the
// nearest beta on a fixed ladder. Chebyshev's iteration takes out the difference. That too is
// linear, symmetric, and exact to rounding.
#ifndef NEKADJ_SEM_SOLVERS_PLANAR_FACTORED_HELMHOLTZ_H
#define NEKADJ_SEM_SOLVERS_PLANAR_FACTORED_HELMHOLTZ_H

#include "sem/solvers/planar/nodal_matrix.h"
#include "sem/solvers/solver.h"

// A variable step may go back and forth between two rungs. A fixed one touches only the first.
enum { KEPT_FACTORS = 2 };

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

// Not collective. Returns how often that solve would go through a factor.
int factored_helmholtz_passes(const FactoredHelmholtz *self, HelmholtzSolve solve);

// Collective. As solver_helmholtz.
bool factored_helmholtz_solve(FactoredHelmholtz *helmholtz, HelmholtzSolve solve, double *load,
                              double *field, Error *error);

#endif
