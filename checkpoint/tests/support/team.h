// Ranks, simulated by threads. They have fields of different widths, and rank 1 has no regions.
#ifndef CKPT_TESTS_TEAM_H
#define CKPT_TESTS_TEAM_H

#include "support/communicator.h"
#include "support/model.h"

enum { TEAM_LIMIT = MOST_RANKS };

typedef struct Team {
  int size;
  Model ranks[TEAM_LIMIT];
  Communicator communicator;
} Team;

Team *team_create(int size, const Path *folder, int64_t steps, ckpt_options options);
void team_destroy(Team *team);

// Every rank gets the options, with its own rank number, and the model's archive if they have any.
void team_set_options(Team *team, ckpt_options options);

void team_set_hook(Team *team, int (*hook)(Model *, Call, int64_t), void *data);

// Runs the function on every rank at once.
void team_run(Team *team, void (*function)(Model *model));

// A hook that stands for a solver's halo exchange: it needs every rank.
int team_communicate(Model *model, Call call, int64_t step);

// Sets when the last rank alone asks to suspend.
void team_suspend_after(Team *team, int64_t steps);

// Resumes the run as new processes would, and asserts that it is suspended after that many steps:
// in the first sweep if they are fewer than the run's. Returns the team.
Team *team_suspend(Team *team, int64_t steps);

// Frees the handles, as the end of a job does.
void team_end_job(Team *team);

// Asserts model_assert_result on every rank, and that all got the same warnings.
void team_assert_result(const Team *team);

// Discards the run, destroys the team, and asserts that no file is left. Directories that an
// earlier handle made are removed here.
void team_finish(Team *team);

// Asserts that all ranks failed with this status and one message, which contains the text.
void team_assert_failed(const Team *team, ckpt_status status, const char *text);

#endif
