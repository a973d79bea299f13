#include "support/team.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

static int agree(void *context, int64_t *values, int count) {
  Model *model = context;
  model->agreements += count >= 0;
  communicator_allreduce_max(&model->team->communicator, (int)(model - model->team->ranks), values,
                             count);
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
  communicator_init(&team->communicator, size);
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

void team_end_job(Team *team) {
  for (int rank = 0; rank < team->size; rank++) ckpt_destroy(&team->ranks[rank].handle);
}

void team_destroy(Team *team) {
  team_end_job(team);
  communicator_free(&team->communicator);
  free(team);
}

void team_set_hook(Team *team, int (*hook)(Model *, Call, int64_t), void *data) {
  for (int rank = 0; rank < team->size; rank++) {
    team->ranks[rank].hook = hook;
    team->ranks[rank].hook_data = data;
  }
}

typedef struct {
  Team *team;
  void (*function)(Model *model);
} Task;

static void run_rank(void *context, int rank) {
  const Task *task = context;
  task->function(&task->team->ranks[rank]);
}

void team_run(Team *team, void (*function)(Model *model)) {
  communicator_run(&team->communicator, run_rank, &(Task){team, function});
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
