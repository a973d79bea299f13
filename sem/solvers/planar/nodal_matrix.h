// The matrix beta B + diffusivity A + H of one field in two dimensions, as element matrices for
// cholesky.h. What the boundary fixes stays among the unknowns, cut off from the rest, so that all
// fields have the same fronts.
#ifndef NEKADJ_SEM_SOLVERS_PLANAR_NODAL_MATRIX_H
#define NEKADJ_SEM_SOLVERS_PLANAR_NODAL_MATRIX_H

#include "sem/solvers/planar/cholesky.h"
#include "sem/solvers/planar/copies.h"

// Fronts with `width` unknowns at each node. Zeroed until they are needed.
typedef struct {
  int width;
  Fronts fronts;
  int *slots;      // [width][node]
  double *vectors; // [MOST_SIDES][slot], for any solve
} NodalFronts;

// Collective. They live in the pool.
bool nodal_fronts_init(NodalFronts *nodal, Pool *pool, const Dissection *dissection,
                       const Copies *copies, int width, Error *error);

typedef struct {
  double beta, diffusivity;
  const double *rates; // [node]: B^-1 H, or NULL
} HelmholtzTerms;

// Collective. Factors the matrix of as many components as the fronts are wide, from `first`.
bool nodal_matrix_factor(const Cholesky *cholesky, const NodalFronts *nodal,
                         const Boundary *boundary, int first, HelmholtzTerms terms,
                         const char *name, Error *error);

#endif
