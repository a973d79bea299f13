// Solves a linear system by GMRES with deflated restarts. A restart keeps the directions that the
// map shrinks most, so a few eigenvalues near zero do not stall it. Newton's methods and the
// shifted solver call it. gmres_solve is collective.
//
// A solve rests after each application of the map. If its parts are saved there and loaded later,
// the next solve with the same right side goes on from that point, and gives the same bits.
#ifndef NEKADJ_ADJOINT_KRYLOV_GMRES_H
#define NEKADJ_ADJOINT_KRYLOV_GMRES_H

#include "adjoint/krylov/linear_map.h"
#include "base/watch.h"
#include "sem/stepping/parts.h"

typedef struct Gmres Gmres;

// A solve stops when the reduction is within the tolerance, the applications are used up, or a
// whole basis has gained next to nothing. None of those is a failure.
typedef struct {
  double tolerance;
  int most_applications;
} GmresLimits;

typedef struct {
  int applications;
  double reduction; // the residual's length over the right side's; 0 if that is zero
} GmresResult;

// The long vectors that it keeps besides the `subspace`.
enum { GMRES_OTHER_VECTORS = 2 };

// For vectors of which this rank has `size` entries. It lives in the parts' pool, and the watch
// outlives it. Check the pool after. `room` is NULL, or an array among the parts that is free to
// hold the basis: `subspace` + 1 vectors.
Gmres *gmres_create(StateParts *parts, Slices vector, int subspace, double *room,
                    const Watch *watch);

// Replaces the right side by the solution, starting from zero.
bool gmres_solve(Gmres *gmres, const LinearMap *map, GmresLimits limits, double *vector,
                 GmresResult *result, Error *error);

#endif
