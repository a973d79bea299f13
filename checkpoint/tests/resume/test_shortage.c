// A resume that lacks memory or descriptors fails on every rank, and takes no file for damaged.
#include <stdatomic.h>
#include <sys/resource.h>
#include <unistd.h>

#include "support/team.h"

enum { STEPS = 12, IN_FORWARD = 10, IN_REVERSE = 24 };

// The linker sends the library's calls here, and a wrapper has no other place for its state.
static atomic_long allocations_left = -1;

void *real_malloc(size_t bytes) __asm__("__real_malloc");
void *real_calloc(size_t count, size_t size) __asm__("__real_calloc");
void *real_realloc(void *old, size_t bytes) __asm__("__real_realloc");
void *failing_malloc(size_t bytes) __asm__("__wrap_malloc");
void *failing_calloc(size_t count, size_t size) __asm__("__wrap_calloc");
void *failing_realloc(void *old, size_t bytes) __asm__("__wrap_realloc");

void *failing_malloc(size_t bytes) {
  return allocations_left-- == 0 ? NULL : real_malloc(bytes);
}

void *failing_calloc(size_t count, size_t size) {
  return allocations_left-- == 0 ? NULL : real_calloc(count, size);
}

void *failing_realloc(void *old, size_t bytes) {
  return allocations_left-- == 0 ? NULL : real_realloc(old, bytes);
}

static Team *suspended(const Path *folder, int size, int64_t steps_done) {
  ckpt_options options = ckpt_default_options();
  options.snapshots = 2;
  options.stride = 4;
  options.name = "short";
  return team_suspend(team_create(size, folder, STEPS, options), steps_done);
}

// Keeps the handle, whose creation is not collective.
static void resume_again(Model *model) {
  model_first_sweep(model, ckpt_resume);
  if (model->status == CKPT_OK) model_reverse(model);
}

// Returns whether the resume needed that many.
static bool fail_allocation(const Path *folder, int64_t steps_done, long allowed) {
  Team *team = suspended(folder, 3, steps_done);
  const Model *model = &team->ranks[0];
  const int64_t position = model->position, adjoint_position = model->adjoint_position;
  team_set_hook(team, team_communicate, NULL);
  allocations_left = allowed;
  team_run(team, resume_again);
  const bool reached = atomic_exchange(&allocations_left, -1) < 0;
  if (model->status != CKPT_OK) {
    team_assert_failed(team, CKPT_ERROR_MEMORY, "out of memory");
    team_run(team, model_resume);
  }
  team_assert_result(team);
  assert_in_range(model->first_steps, 0, STEPS - position);
  assert_in_range(model->reversals, 0, adjoint_position);
  team_finish(team);
  return reached;
}

static void a_lack_of_memory_loses_no_step(void **state) {
  for (int sweep = 0; sweep < 2; sweep++) {
    long allowed = 0;
    while (fail_allocation(*state, sweep ? IN_REVERSE : IN_FORWARD, allowed)) allowed++;
    assert_true(allowed > 50);
  }
}

// The directory can be listed, but no file in it opened meanwhile.
static void a_file_that_cannot_be_opened_stays(void **state) {
  Team *team = suspended(*state, 1, IN_FORWARD);
  const int lowest_free = dup(STDERR_FILENO);
  close(lowest_free);
  struct rlimit usual;
  getrlimit(RLIMIT_NOFILE, &usual);
  setrlimit(RLIMIT_NOFILE, &(struct rlimit){(rlim_t)lowest_free + 1, usual.rlim_max});
  team_run(team, model_resume);
  setrlimit(RLIMIT_NOFILE, &usual);
  team_assert_failed(team, CKPT_ERROR_IO, "cannot open");
  team_run(team, model_resume);
  team_assert_result(team);
  assert_int_equal(team->ranks[0].first_steps, STEPS - IN_FORWARD);
  team_finish(team);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      FOLDER_TEST(a_lack_of_memory_loses_no_step),
      FOLDER_TEST(a_file_that_cannot_be_opened_stays),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
