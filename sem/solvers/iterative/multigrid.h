// One cycle of BoomerAMG: a fixed linear map, close to the inverse of a sparse matrix. This is the
// only code that knows hypre, and the pressure's preconditioners call it. Each rank owns
// consecutive rows, in the order of the ranks.
#ifndef NEKADJ_SEM_SOLVERS_ITERATIVE_MULTIGRID_H
#define NEKADJ_SEM_SOLVERS_ITERATIVE_MULTIGRID_H

#include <stdint.h>

#include "base/pool.h"

typedef struct {
  int64_t first, own, total;
} Rows;

typedef struct Multigrid Multigrid;

// Collective.
Rows multigrid_share_rows(MPI_Comm comm, int64_t own);

// Collective. Starts a zero matrix, whose rows have about `row_length` entries.
bool multigrid_create(MPI_Comm comm, Rows rows, int row_length, Multigrid **created, Error *error);

// To any rank's row.
void multigrid_add(const Multigrid *self, int64_t row, int64_t column, double value);

// Collective. Ends the additions.
bool multigrid_set_up(Multigrid *self, Error *error);

// Collective. The arrays hold this rank's rows, and may be one.
void multigrid_apply(const Multigrid *self, const double *right_side, double *solution);

// Collective.
void multigrid_destroy(Multigrid **self);

#endif
