// The real Schur form Q T Q' of a small dense matrix, by LAPACK, from which a Krylov method chooses
// what to keep at a restart. Matrices are stored column by column, with no gaps. Nothing here is
// collective: every rank does the same work on the same numbers.
#ifndef NEKADJ_ADJOINT_KRYLOV_SCHUR_H
#define NEKADJ_ADJOINT_KRYLOV_SCHUR_H

#include "base/pool.h"

typedef struct {
  int size;
  double *form;             // T; before that, the matrix
  double *vectors;          // Q
  double *real, *imaginary; // of the eigenvalues, down the diagonal; a pair's upper one is first

  // A block of T is a real eigenvalue or a conjugate pair.
  int block_count;
  int *blocks; // the first column of each, from the largest modulus to the smallest

  double *eigenvectors, *work;
  int *chosen;
} Schur;

// For matrices of up to `capacity` rows. It lives in the pool. Check the pool after.
void schur_init(Schur *schur, Pool *pool, int capacity);

// Factors the matrix in `form`. Of a symmetric one, it reads the lower triangle.
bool schur_factor(Schur *schur, int size, bool symmetric, Error *error);

// The number of columns in the block that starts at this one.
static inline int schur_block_width(const Schur *schur, int column) {
  return schur->imaginary[column] != 0 ? 2 : 1;
}

// Fills in `eigenvectors`, of any length. A pair's two columns have the real and imaginary parts
// for its upper eigenvalue.
void schur_find_eigenvectors(Schur *schur);

// Moves the blocks of the largest or the smallest moduli to the front, until they fill `wanted`
// columns, which are fewer than all. Returns how many they do fill: no pair is split, and at least
// one column is left over. Only T and Q then hold.
int schur_bring_forward(Schur *schur, bool largest, int wanted);

#endif
