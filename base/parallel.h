// Short forms of the MPI calls that every layer makes, and the usual block distribution of items
// among ranks.
#ifndef NEKADJ_BASE_PARALLEL_H
#define NEKADJ_BASE_PARALLEL_H

#include <mpi.h>
#include <stdint.h>

// Returns this process's rank in the communicator.
int parallel_rank(MPI_Comm comm);

// Returns the number of ranks in the communicator.
int parallel_size(MPI_Comm comm);

// Returns the sum of the ranks' values. Collective.
double parallel_sum(MPI_Comm comm, double value);

// Returns the largest of the ranks' values. Collective.
double parallel_max(MPI_Comm comm, double value);

// Waits at a barrier without keeping a core busy, for ranks that may wait for days. Collective.
void parallel_wait_idly(MPI_Comm comm);

// Returns where a part starts when `count` items are dealt in order into `parts` nearly equal
// parts.
int64_t parallel_share_start(int64_t count, int parts, int part);

#endif
