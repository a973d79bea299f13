// Strides that follow the disk. A wait that must not happen is made endless, so nothing is timed.
#include <signal.h>
#include <time.h>
#include <unistd.h>

#include "support/model.h"

static void pause_briefly(void) {
  nanosleep(&(struct timespec){.tv_nsec = 200000}, NULL);
}

static int step_slowly(Model *model, Call call, int64_t step) {
  (void)model, (void)step;
  if (call == CALL_STEP) pause_briefly();
  return 0;
}

static bool has_three_files(void *context, int64_t state) {
  Model *model = context;
  const bool is_last = state == MODEL_STEPS || folder_count(model->directory.text) >= 3;
  if (is_last) model_shorten(model, state);
  return is_last;
}

// Runs until the third stride has begun, and returns the shorter of the two before it.
static int64_t shortest_auto_stride(const Path *folder, int64_t snapshots, int64_t min_stride) {
  Model model;
  model_init(&model, folder, MODEL_STEPS);
  model.options.snapshots = snapshots;
  model.options.min_stride = min_stride;
  model.hides_steps = true;
  model.callbacks.finished = has_three_files;
  model.hook = step_slowly;
  model_gradient(&model);
  model_assert_right(&model);
  model_assert_optimal_strides(&model);
  const ckpt_report report = ckpt_get_report(model.handle);
  assert_true(report.forward_wait_seconds == 0);
  assert_true(report.stride_count >= 3);
  const int64_t shortest = report.strides[report.strides[1] < report.strides[0]];
  ckpt_destroy(&model.handle);
  return shortest;
}

static void an_auto_stride_keeps_to_its_minimum(void **state) {
  assert_true(shortest_auto_stride(*state, 3, 1) >= 1);
  assert_true(shortest_auto_stride(*state, 3, 40) >= 40);
  assert_true(shortest_auto_stride(*state, 60, 0) >= 61);
}

static void a_transfer_that_never_ends_gives_one_stride(void **state) {
  Model model;
  model_init(&model, *state, 100);
  model.options.min_stride = 1;
  model.options.bandwidth = 1e-300;
  model.hook = step_slowly;
  model_gradient(&model);
  model_assert_right(&model);
  model_assert_optimal_strides(&model);
  assert_int_equal(ckpt_get_report(model.handle).stride_count, 1);
  assert_int_equal(model.warnings, 0);
  ckpt_destroy(&model.handle);
}

static void a_fixed_stride_does_not_wait_at_the_last_state(void **state) {
  Model model;
  model_init(&model, *state, 10);
  model.options.stride = 10;
  model.options.bandwidth = 1e-6;
  model.hides_steps = true;
  model_gradient(&model);
  model_assert_right(&model);
  assert_true(ckpt_get_report(model.handle).forward_wait_seconds == 0);
  ckpt_destroy(&model.handle);
}

static void the_last_two_strides_of_an_open_run_need_no_files(void **state) {
  Model model;
  model_init(&model, *state, 8);
  model.options.stride = 5;
  model.hides_steps = true;
  model_forward(&model);
  Path file;
  assert_true(folder_find(&model.directory, 0, 0, &file));
  assert_int_equal(unlink(file.text), 0);
  model_reverse(&model);
  model_assert_right(&model);
  model_assert_optimal_strides(&model);
  ckpt_destroy(&model.handle);
}

// A signal that this thread blocks stays pending, unless the I/O thread takes it and we die.
static void the_thread_takes_no_signals(void **state) {
  Model model;
  model_init(&model, *state, 8);
  model.options.stride = 2;
  model_forward(&model);
  sigset_t signals, previous;
  sigemptyset(&signals);
  sigaddset(&signals, SIGUSR1);
  pthread_sigmask(SIG_BLOCK, &signals, &previous);
  assert_false(sigismember(&previous, SIGUSR1));
  kill(getpid(), SIGUSR1);
  model_reverse(&model);
  assert_int_equal(sigtimedwait(&signals, NULL, &(struct timespec){0}), SIGUSR1);
  pthread_sigmask(SIG_SETMASK, &previous, NULL);
  model_assert_right(&model);
  ckpt_destroy(&model.handle);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      FOLDER_TEST(an_auto_stride_keeps_to_its_minimum),
      FOLDER_TEST(a_transfer_that_never_ends_gives_one_stride),
      FOLDER_TEST(a_fixed_stride_does_not_wait_at_the_last_state),
      FOLDER_TEST(the_last_two_strides_of_an_open_run_need_no_files),
      FOLDER_TEST(the_thread_takes_no_signals),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
