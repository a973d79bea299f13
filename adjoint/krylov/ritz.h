// A search for the leading eigenpairs of a map, which growth, eigen and the resolvent share. It
// takes Arnoldi's steps until the Ritz pairs have converged, shows their progress, and rests after
// each step. Everything here is collective.
#ifndef NEKADJ_ADJOINT_KRYLOV_RITZ_H
#define NEKADJ_ADJOINT_KRYLOV_RITZ_H

#include "adjoint/krylov/arnoldi.h"
#include "base/watch.h"
#include "sem/linear/complex_field.h"

typedef struct {
  int count;        // of eigenvalues, with a conjugate pair as one
  int subspace;     // vectors in the basis: at least arnoldi_least_subspace
  int iterations;   // how often that basis may be rebuilt
  double tolerance; // on the residual
} KrylovLimits;

typedef struct {
  const char *name, *quantity; // for the progress: what is sought, and what its values are
  Arnoldi *arnoldi;
  LinearMap map;
  KrylovLimits limits;
  const Watch *watch;
  // Makes provisional results of the leading pairs: when more of them have converged, but not all;
  // and of all that there are when the search gives up.
  bool (*keep)(void *context, int count, Error *error);
  void *context;
  bool yields_to_crowd; // it ends as soon as ritz_is_crowded
} RitzSearch;

// Not collective. Whether a value that has yet to converge may still overtake a wanted one. An
// isolated eigenvalue can converge long before a larger one that has close neighbours.
bool ritz_is_challenged(const RitzSearch *search);

// Not collective. Whether they are challenged by many values of all but their own modulus, which
// only a power of the map would set apart.
bool ritz_is_crowded(const RitzSearch *search);

// Goes on until all pairs have residuals within `goal`, and are not challenged. Running out of
// iterations is a failure only if they are not within the tolerance.
bool ritz_converge(const RitzSearch *search, double goal, Error *error);

// How nearly a vector z is an eigenvector of a map.
typedef struct {
  double complex quotient; // Rayleigh's
  double misfit;           // |A z - quotient z| / |z|
} RitzFit;

// Leaves A z - quotient z in `image`. A vector with no imaginary part takes one application.
bool ritz_fit(const LinearMap *map, ComplexField vector, ComplexField image, RitzFit *fit,
              Error *error);

// The residual of a pair, from the fit of its vector.
double ritz_residual(RitzFit fit, double complex value);

// Fails if the measured residual of a converged pair is far above the tolerance.
bool ritz_verify(const RitzSearch *search, int index, double residual, Error *error);

#endif
