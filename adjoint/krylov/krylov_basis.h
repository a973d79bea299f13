// The orthonormal long vectors of a Krylov method, and all work on them that arnoldi.c and gmres.c
// share. Only krylov_basis_orthonormalize is collective.
#ifndef NEKADJ_ADJOINT_KRYLOV_KRYLOV_BASIS_H
#define NEKADJ_ADJOINT_KRYLOV_KRYLOV_BASIS_H

#include "base/pool.h"

typedef struct {
  size_t size;     // of this rank's part of each
  double *vectors; // end to end
  double *scratch;
} KrylovBasis;

// Has room for `capacity` vectors, in the caller's array unless that is NULL. It lives in the pool.
// Check the pool after.
void krylov_basis_init(KrylovBasis *basis, Pool *pool, size_t size, int capacity, double *room);

static inline double *krylov_basis_vector(const KrylovBasis *basis, int index) {
  return basis->vectors + (size_t)index * basis->size;
}

// Takes from a vector its parts along the first `count`, and scales the rest to unit length.
// Returns the length of that rest; or zero, with a zero vector, if it is only rounding. `along`
// gets those parts, unless it is NULL.
double krylov_basis_orthonormalize(const KrylovBasis *basis, MPI_Comm comm, int count,
                                   double *vector, double *along);

// sum += the first `count` vectors, each times its weight.
void krylov_basis_add(const KrylovBasis *basis, int count, const double *weights, double *sum);

// Replaces the first `kept` vectors by combinations of the first `count`: [kept][count].
void krylov_basis_recombine(const KrylovBasis *basis, int count, int kept, const double *weights);

#endif
