// The ranks of a case. Those that the mesh feeds do the work. The others sleep until rank 0 tells
// them that the caller's objective is due, which may communicate with them, or that the work is
// done. Everything here is collective, over all of them.
#ifndef NEKADJ_API_TEAM_H
#define NEKADJ_API_TEAM_H

#include <mpi.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct {
  MPI_Comm all;
  MPI_Comm active; // MPI_COMM_NULL on an idle rank
  bool has_idle;
} Team;

typedef struct {
  bool done;
  bool wants_gradient; // of the objective, at this step and time
  int64_t step;
  double time;
} Notice;

// Duplicates the communicator. No rank is active yet.
void team_init(Team *team, MPI_Comm comm);

// Makes the first `count` ranks the active ones.
void team_choose(Team *team, int count);

// Returns rank 0's notice. An idle rank waits here.
Notice team_meet(const Team *team, Notice notice);

void team_free(Team *team);

#endif
