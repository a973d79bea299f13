// Short forms of the MPI calls that are made everywhere.
#ifndef NEKADJ_BASE_PARALLEL_H
#define NEKADJ_BASE_PARALLEL_H

#include <mpi.h>
#include <stdint.h>

int parallel_rank(MPI_Comm comm);
int parallel_size(MPI_Comm comm);

// Collective. The sum, or the largest, of the ranks' values.
double parallel_sum(MPI_Comm comm, double value);
double parallel_max(MPI_Comm comm, double value);

// Collective. A barrier that sleeps, for ranks that may wait for days.
void parallel_wait_idly(MPI_Comm comm);

// Where a part starts when `count` items are dealt in order into `parts` nearly equal parts.
int64_t parallel_share_start(int64_t count, int parts, int part);

#endif
