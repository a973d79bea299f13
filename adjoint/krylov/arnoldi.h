// The eigenvalues of largest modulus of a real map, by Stewart's Krylov-Schur method. The caller
// takes one step at a time, each with one application of the map, and decides when to stop.
// arnoldi_start and arnoldi_step are collective, and leave the same numbers on every rank.
//
// All that one step hands to the next is declared as parts. So saving and loading those between two
// steps resumes a search bit for bit, with its values and vectors.
//
// One start has a part along only one vector of a multiple eigenvalue. The others come in through
// rounding, so they show later than the first.
#ifndef NEKADJ_ADJOINT_KRYLOV_ARNOLDI_H
#define NEKADJ_ADJOINT_KRYLOV_ARNOLDI_H

#include <complex.h>

#include "adjoint/krylov/krylov_basis.h"
#include "adjoint/krylov/linear_map.h"
#include "adjoint/krylov/schur.h"
#include "sem/stepping/parts.h"

typedef struct {
  double complex value; // of a conjugate pair, the one above the axis; exactly real otherwise
  double residual;      // an estimate of |A z - value z| / |value|
} RitzValue;

typedef struct {
  int count;    // of the wanted eigenvalues, with a conjugate pair as one
  int subspace; // vectors in the basis: at least arnoldi_least_subspace
  bool symmetric;
} ArnoldiSizes;

typedef struct {
  int64_t applications, restarts;
  int64_t length;   // of the basis, without the vector that the map gets next
  int64_t has_next; // if not, the basis spans an invariant subspace
} ArnoldiProgress;

enum { ARNOLDI_RIVALS = 6 };

typedef struct {
  ArnoldiSizes sizes;
  int64_t *applications, *restarts;
  int found;                        // how many of the values are filled in: at most `count`
  RitzValue *values;                // the largest first
  RitzValue rivals[ARNOLDI_RIVALS]; // the next ones after those, and then zeros
  bool exhausted;                   // the map has no more to find, and further steps do nothing

  // A V = V H, where the V on the right has the next vector too.
  ArnoldiProgress *progress;
  KrylovBasis basis;
  double *projection; // H: [subspace][subspace + 1]
  double *weights;    // of the values' vectors in the basis: [count][real, imaginary][subspace]

  // Nothing in these outlives a step.
  double *image, *last_row;
  Schur schur;
} Arnoldi;

// The long vectors that it keeps besides the `subspace`: the next, and an image.
enum { ARNOLDI_OTHER_VECTORS = 2 };

int arnoldi_least_subspace(int count);

// For vectors of which this rank has `size` entries. The method lives in the parts' pool, and must
// not move. Check the pool after.
void arnoldi_init(Arnoldi *self, StateParts *parts, Slices vector, ArnoldiSizes sizes);

// Begins a search, and forgets any earlier one.
void arnoldi_start(Arnoldi *self, const LinearMap *map, const double *start);

// Applies the map once, restarts if the basis is full, and brings the values up to date: in a basis
// of over 100 vectors, only every few steps. If the map fails, the search stays where it was.
bool arnoldi_step(Arnoldi *self, const LinearMap *map, Error *error);

// How many of the leading values have residuals within a tolerance.
int arnoldi_count_converged(const Arnoldi *self, double tolerance);

// The largest modulus that a rival which is not within a tolerance may turn out to have; or zero.
double arnoldi_challenge(const Arnoldi *self, double tolerance);

// The vector of one of the values. Its two parts together have unit length. The imaginary one is
// zero for a real value, and may then be NULL.
void arnoldi_vector(const Arnoldi *self, int index, double *real, double *imaginary);

#endif
