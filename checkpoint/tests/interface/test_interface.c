// A handle's life on one rank: reuse, events, and calls that make no sense.
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "support/model.h"

static void a_handle_serves_many_gradients(void **state) {
  for (ckpt_strategy strategy = CKPT_TWOLEVEL; strategy <= CKPT_RESILIENT; strategy++) {
    Model model;
    model_init(&model, *state, 0);
    model.options.schedule = CKPT_MIXED;
    model.options.strategy = strategy;
    model.options.snapshots = 3;
    model.options.stride = 4;
    const int descriptors = folder_count("/dev/fd");
    int64_t peaks[5] = {0};
    for (int i = 0; i < 100; i++) {
      model.steps = 23 - 5 * (i % 5);
      if (i % 7 == 0) model_forward(&model); // never reversed
      model.seed++;
      model_gradient(&model);
      model_assert_right(&model);
      const int64_t peak = ckpt_get_report(model.handle).peak_memory_bytes;
      if (i < 5) peaks[i] = peak;
      assert_int_equal(peak, peaks[i % 5]);
      assert_int_equal(folder_count("/dev/fd"), descriptors);
      assert_int_equal(folder_count(((Path *)*state)->text), 0);
    }
    ckpt_destroy(&model.handle);
    assert_null(model.handle);
  }
}

typedef struct {
  char actions[1024], reads[256];
} Trace;

static void trace_event(void *context, const ckpt_event *event) {
  Model *model = context;
  Trace *trace = model->hook_data;
  model->mistakes += event->start < 0 || event->seconds < 0;
  const bool is_read = strcmp(event->text, "read") == 0;
  if (event->kind != CKPT_EVENT_ACTION && !is_read) return;
  char *list = is_read ? trace->reads : trace->actions;
  const size_t used = strlen(list), size = is_read ? sizeof trace->reads : sizeof trace->actions;
  snprintf(list + used, size - used, "%s %d-%d %.1s,", event->text, (int)event->from_step,
           (int)event->to_step, event->tier);
}

static Trace trace_run(const Path *folder, ckpt_strategy strategy, int64_t steps) {
  Trace trace = {0};
  Model model;
  model_init(&model, folder, steps);
  model.options.strategy = strategy;
  model.options.snapshots = 1;
  model.options.stride = 2;
  model.callbacks.event = trace_event;
  model.hook_data = &trace;
  model_gradient(&model);
  model_assert_right(&model);
  ckpt_destroy(&model.handle);
  return trace;
}

static void events_tell_the_schedule(void **state) {
  Trace trace = trace_run(*state, CKPT_OFFLINE, 3);
  assert_string_equal(trace.actions,
                      "store 0-0 m,advance 0-2 ,tape 2-2 m,advance 2-3 ,untape 2-2 m,reverse 3-2 ,"
                      "restore 0-0 m,advance 0-1 ,reverse 2-1 ,restore 0-0 m,reverse 1-0 ,");
  trace = trace_run(*state, CKPT_TWOLEVEL, 3);
  assert_string_equal(
      trace.actions,
      "store 0-0 m,advance 0-1 ,store 1-1 m,advance 1-2 ,store 2-2 m,tape 2-2 m,advance 2-3 ,"
      "untape 2-2 m,reverse 3-2 ,restore 1-1 m,reverse 2-1 ,restore 0-0 m,reverse 1-0 ,");
  trace = trace_run(*state, CKPT_TWOLEVEL, 9);
  assert_string_equal(trace.reads, "read 6-6 d,read 4-4 d,read 2-2 d,read 0-0 d,");
}

// Also readies the model for the next case.
static void assert_refused(Model *model, const Path *folder, const char *text) {
  model_forward(model);
  assert_int_equal(model->status, CKPT_ERROR_ARGUMENT);
  assert_non_null(strstr(ckpt_message(model->handle), text));
  assert_int_equal(model->first_steps, 0);
  ckpt_destroy(&model->handle);
  model_init(model, folder, 5);
}

static void impossible_options_are_refused(void **state) {
  Model model;
  model_init(&model, *state, -2);
  assert_refused(&model, *state, "number of steps");
  model.options.strategy = (ckpt_strategy)99;
  assert_refused(&model, *state, "strategy");
  model.options.stride = -1;
  assert_refused(&model, *state, "stride");
  model.options.bandwidth = NAN;
  assert_refused(&model, *state, "bandwidth");
  model.options.directory = NULL;
  assert_refused(&model, *state, "directory");
  model.options.rank = 1;
  assert_refused(&model, *state, "rank");
  model.options.ranks = 2;
  assert_refused(&model, *state, "agree");
  model.callbacks.step = NULL;
  assert_refused(&model, *state, "step callback");
  model.options.min_stride = 3, model.options.max_stride = 2;
  assert_refused(&model, *state, "exceeds");
  model.options.memory = 71;
  assert_refused(&model, *state, "71 bytes is too small: this strategy needs 72");
  model.options.strategy = CKPT_ALL, model.options.memory = 119;
  assert_refused(&model, *state, "takes 120 bytes");
  model.options.strategy = CKPT_RESILIENT;
  model.options.snapshots = model.options.max_distance = 2;
  assert_refused(&model, *state, "at least 3");
  model.hides_steps = true;
  model.callbacks.finished = NULL;
  assert_refused(&model, *state, "finished");
  model.hides_steps = true;
  model.options.strategy = CKPT_OFFLINE;
  assert_refused(&model, *state, "in advance");
}

static int copy_nothing(void *data, size_t offset, size_t bytes, void *host) {
  (void)data, (void)offset, (void)bytes, (void)host;
  return 0;
}

static void a_refused_region_stops_the_run(void **state) {
  Model model;
  model_init(&model, *state, 5);
  const ckpt_region regions[] = {
      {.name = ""},
      {.name = "a", .bytes = 8},
      {.name = "b", .usage = 1U << 30},
      {.name = "c", .data = &model, .bytes = SIZE_MAX},
      {.name = "d", .usage = CKPT_ADJOINT_STATE | CKPT_STEP_WRITES},
      {.name = "e",
       .usage = CKPT_STEP_WRITES | CKPT_ADJOINT_READS_BEFORE | CKPT_ADJOINT_READS_AFTER},
      {.name = "f", .to_host = copy_nothing}};
  const char *const messages[] = {"needs a name",     "no data",     "usage",
                                  "impossibly large", "stand alone", "both before and after",
                                  "only one"};
  for (size_t i = 0; i < sizeof regions / sizeof *regions; i++) {
    model_open(&model);
    assert_int_equal(ckpt_add_region(model.handle, &regions[i]), CKPT_ERROR_ARGUMENT);
    assert_refused(&model, *state, messages[i]);
  }
}

static void calls_out_of_order_are_refused(void **state) {
  Model model;
  model_init(&model, *state, 5);
  model_open(&model);
  assert_int_equal(ckpt_reverse(model.handle), CKPT_ERROR_ARGUMENT);
  model_gradient(&model);
  model_assert_right(&model);
  assert_int_equal(ckpt_reverse(model.handle), CKPT_ERROR_ARGUMENT);
  model_forward(&model);
  assert_int_equal(ckpt_add_region(model.handle, &(ckpt_region){.name = "late"}),
                   CKPT_ERROR_ARGUMENT);
  assert_int_equal(ckpt_reverse(model.handle), CKPT_ERROR_ARGUMENT);
  assert_int_equal(model.reversals, 0);
  ckpt_destroy(&model.handle);
  ckpt_destroy(&model.handle);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      FOLDER_TEST(a_handle_serves_many_gradients), FOLDER_TEST(events_tell_the_schedule),
      FOLDER_TEST(impossible_options_are_refused), FOLDER_TEST(a_refused_region_stops_the_run),
      FOLDER_TEST(calls_out_of_order_are_refused),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
