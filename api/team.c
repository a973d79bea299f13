#include "api/team.h"

#include "base/parallel.h"

void team_init(Team *team, MPI_Comm comm) {
  *team = (Team){.active = MPI_COMM_NULL};
  MPI_Comm_dup(comm, &team->all);
}

void team_choose(Team *team, int count) {
  const int rank = parallel_rank(team->all);
  team->has_idle = count < parallel_size(team->all);
  MPI_Comm_split(team->all, rank < count ? 0 : MPI_UNDEFINED, rank, &team->active);
}

Notice team_meet(const Team *team, Notice notice) {
  if (!team->has_idle) return notice;
  parallel_wait_idly(team->all);
  MPI_Bcast(&notice, sizeof notice, MPI_BYTE, 0, team->all);
  return notice;
}

void team_free(Team *team) {
  if (team->active != MPI_COMM_NULL) MPI_Comm_free(&team->active);
  MPI_Comm_free(&team->all);
}
