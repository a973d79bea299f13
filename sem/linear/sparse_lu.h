// The LU factors of a complex sparse matrix that is a sum of dense blocks, by MUMPS.
// factored_operator.c calls it. Everything here is collective.
//
// The first rank does the work. On several, MUMPS deals it out by their timing, and a search that
// is resumed would not keep its bits.
#ifndef NEKADJ_SEM_LINEAR_SPARSE_LU_H
#define NEKADJ_SEM_LINEAR_SPARSE_LU_H

#include <complex.h>

#include "base/pool.h"

typedef struct SparseLu SparseLu;

// The name of an unknown on all ranks.
typedef struct {
  int64_t id, part;
} SparseKey;

// This rank has `count` blocks of `width` unknowns each: [block][width].
bool sparse_lu_create(MPI_Comm comm, int count, int width, const SparseKey *keys,
                      SparseLu **created, Error *error);

void sparse_lu_destroy(SparseLu **lu);

// Factors the sum of all blocks, [block][column][row], in place of any earlier one.
bool sparse_lu_factor(SparseLu *self, const double complex *blocks, Error *error);

// Solves in place, with the matrix or its plain transpose. The right side is the sum of the blocks'
// vectors, [block][width], and each gets the solution at its unknowns.
bool sparse_lu_solve(SparseLu *self, bool transposed, double complex *vectors, Error *error);

#endif
