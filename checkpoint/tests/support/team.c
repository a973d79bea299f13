#include "support/team.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

// Where MPI would hang or corrupt memory on calls that do not match, this aborts.
static int agree(void *context, int64_t *values, int count) {
  Model *model = context;
  Team *team = model->team;
  int64_t largest[512];
  if (count > 512) abort();
  model->agreements += count >= 0;
  team->offers[model - team->ranks].values = values;
  team->offers[model - team->ranks].count = count;
  pthread_barrier_wait(&team->barrier);
  for (int i = 0; i < count; i++) largest[i] = INT64_MIN;
  for (int rank = 0; rank < team->size; rank++) {
    if (team->offers[rank].count != count) abort();
    for (int i = 0; i < count; i++)
      if (team->offers[rank].values[i] > largest[i]) largest[i] = team->offers[rank].values[i];
  }
  pthread_barrier_wait(&team->barrier);
  for (int i = 0; i < count; i++) values[i] = largest[i];
  return 0;
}

int team_communicate(Model *model, Call call, int64_t step) {
  (void)step;
  return call == CALL_COPY ? 0 : agree(model, NULL, -1);
}

void team_set_options(Team *team, ckpt_options options) {
  for (int rank = 0; rank < team->size; rank++) {
    Model *model = &team->ranks[rank];
    model->options = options;
    model->options.directory = model->directory.text;
    if (options.archive) model->options.archive = model->archive.text;
    model->options.rank = rank;
    model->options.ranks = team->size;
  }
}

Team *team_create(int size, const Path *folder, int64_t steps, ckpt_options options) {
  static const int widths[TEAM_LIMIT] = {2, 0, MODEL_WIDTH, 1, 3};
  Team *team = calloc(1, sizeof *team);
  if (!team) abort();
  team->size = size;
  pthread_barrier_init(&team->barrier, NULL, (unsigned)size);
  for (int rank = 0; rank < size; rank++) {
    Model *model = &team->ranks[rank];
    model_init(model, folder, steps);
    model->callbacks.agree = agree;
    model->width = widths[rank];
    model->seed = (uint64_t)rank + 1;
    model->team = team;
  }
  team_set_options(team, options);
  return team;
}

void team_destroy(Team *team) {
  for (int rank = 0; rank < team->size; rank++) ckpt_destroy(&team->ranks[rank].handle);
  pthread_barrier_destroy(&team->barrier);
  free(team);
}

typedef struct {
  pthread_t thread;
  Model *model;
  void (*function)(Model *model);
} Member;

static void *run_member(void *context) {
  Member *member = context;
  member->function(member->model);
  return NULL;
}

void team_set_hook(Team *team, int (*hook)(Model *, Call, int64_t), void *data) {
  for (int rank = 0; rank < team->size; rank++) {
    team->ranks[rank].hook = hook;
    team->ranks[rank].hook_data = data;
  }
}

void team_run(Team *team, void (*function)(Model *model)) {
  if (team->size == 1) {
    function(&team->ranks[0]);
    return;
  }
  Member members[TEAM_LIMIT];
  const int size = team->size;
  for (int rank = 0; rank < size; rank++) {
    members[rank] = (Member){.model = &team->ranks[rank], .function = function};
    if (pthread_create(&members[rank].thread, NULL, run_member, &members[rank]) != 0) abort();
  }
  for (int rank = 0; rank < size; rank++) pthread_join(members[rank].thread, NULL);
}

void team_suspend_after(Team *team, int64_t steps) {
  team->ranks[team->size - 1].suspends_after = steps;
}

Team *team_suspend(Team *team, int64_t steps) {
  team_suspend_after(team, steps);
  team_run(team, model_resume);
  team_assert_failed(team, CKPT_SUSPENDED, steps < team->ranks[0].steps ? "forward" : "reverse");
  team_suspend_after(team, NEVER);
  return team;
}

void team_assert_result(const Team *team) {
  for (int rank = 0; rank < team->size; rank++) {
    model_assert_result(&team->ranks[rank]);
    assert_int_equal(team->ranks[rank].warnings, team->ranks[0].warnings);
    assert_string_equal(team->ranks[rank].warning, team->ranks[0].warning);
  }
}

void team_finish(Team *team) {
  team_run(team, model_discard);
  const Model *model = &team->ranks[0];
  assert_int_equal(model->status, CKPT_OK);
  assert_true(rmdir(model->directory.text) == 0 || errno == ENOENT);
  assert_true(rmdir(model->archive.text) == 0 || errno == ENOENT);
  team_destroy(team);
}

void team_assert_failed(const Team *team, ckpt_status status, const char *text) {
  const char *message = ckpt_message(team->ranks[0].handle);
  assert_contains(message, text);
  for (int rank = 0; rank < team->size; rank++) {
    assert_int_equal(team->ranks[rank].status, status);
    assert_int_equal(team->ranks[rank].mistakes, 0);
    assert_string_equal(ckpt_message(team->ranks[rank].handle), message);
  }
}
