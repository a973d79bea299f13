// The eigenvalues of largest modulus of a real operator, by PARPACK's implicitly restarted Arnoldi
// or Lanczos method. growth.c and spectrum.c call it. Everything here is collective.
#ifndef NEKADJ_ADJOINT_STABILITY_KRYLOV_H
#define NEKADJ_ADJOINT_STABILITY_KRYLOV_H

#include <complex.h>

#include "base/pool.h"

typedef struct {
  int count;        // of eigenvalues, with a conjugate pair as one
  int subspace;     // vectors in the basis: at least krylov_least_subspace
  int iterations;   // the most times that the basis is built
  double tolerance; // on the residual

  // Optional: it is called after each application of the operator.
  void (*see)(void *context);
  void *context;
} KrylovOptions;

// It acts on vectors that are spread over the ranks, and whose inner product is the plain one.
typedef struct {
  MPI_Comm comm;
  size_t size; // of this rank's part
  bool symmetric;
  bool (*apply)(void *context, const double *vector, double *image, Error *error);
  void *context;
} KrylovOperator;

typedef struct {
  double complex value;     // of a conjugate pair, the one above the real axis
  double *real, *imaginary; // a vector of unit length; the second is NULL if the value is real
  double residual;          // |A z - value z| / |value|, from an application of its own
} Eigenpair;

// The vectors that a solve keeps besides its basis: PARPACK's four, and the two of a fit.
enum { KRYLOV_OTHER_VECTORS = 6 };

// Not collective.
int krylov_least_subspace(int count);

// Finds options->count pairs, the largest first, or fails. They live in the pool.
bool krylov_solve(const KrylovOperator *map, const KrylovOptions *options, const double *start,
                  Pool *pool, Eigenpair **found, Error *error);

// How nearly a vector z is an eigenvector of an operator.
typedef struct {
  double complex quotient; // Rayleigh's
  double misfit;           // |A z - quotient z|
} KrylovFit;

bool krylov_fit(const KrylovOperator *map, const Eigenpair *pair, KrylovFit *fit, Error *error);

#endif
