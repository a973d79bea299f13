// A matrix with known eigenvalues, as a map for the Krylov methods' tests: a block triangular one,
// turned by a reflection. With several ranks, the first has no part of the vectors.
#ifndef NEKADJ_TESTS_ADJOINT_KRYLOV_KNOWN_MAP_H
#define NEKADJ_TESTS_ADJOINT_KRYLOV_KNOWN_MAP_H

#include <complex.h>

#include "adjoint/krylov/linear_map.h"

enum { MOST_ROWS = 400 };

typedef struct {
  LinearMap map;
  int rows, first;                  // of the whole, and this rank's first
  double complex values[MOST_ROWS]; // a pair takes two rows, and has its value in the first
  double coupling;                  // of each row to the one two below: it makes the map non-normal
  bool plain;                       // it is not turned
  bool fails;
} KnownMap;

// The eigenvalues fall evenly from `high` towards `low`. It must not move.
void known_map_init(KnownMap *self, int rows, double high, double low);

// This rank's part of a vector that is the same on any number of ranks.
void known_map_noise(const KnownMap *self, double *vector);

#endif
