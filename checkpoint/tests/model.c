#include "model.h"

#include <stdio.h>
#include <string.h>

static uint64_t mix(uint64_t a, uint64_t b) {
  const uint64_t product = (a ^ b) * 0x9e3779b97f4a7c15U + 1;
  return product ^ product >> 29;
}

static uint64_t digest(const Model *model) {
  uint64_t sum = 0;
  for (int i = 0; i < model->width; i++) sum = mix(sum, model->field[i]);
  return sum;
}

static int run_hook(Model *model, Call call, int64_t step) {
  return model->hook ? model->hook(model, call, step) : 0;
}

static int take_step(void *context, int64_t step, bool replay) {
  Model *model = context;
  if (replay) {
    model->replays++;
    model->mistakes += digest(model) != model->trajectory[step];
  } else {
    model->mistakes += step != model->first_steps++;
  }
  model->scratch = digest(model);
  const uint64_t forcing = mix(model->older, model->constant + (uint64_t)step);
  for (int i = 0; i < model->width; i++) model->field[i] = mix(model->field[i], forcing);
  model->older = model->scratch;
  if (!replay) model->trajectory[step + 1] = digest(model);
  return run_hook(model, replay ? CALL_REPLAY : CALL_STEP, step);
}

// Whatever the library does not restore is then wrong.
static void spoil(Model *model) {
  memset(model->field, 0xff, sizeof model->field);
  model->older = model->scratch = UINT64_MAX;
}

static int reverse_step(void *context, int64_t step) {
  Model *model = context;
  model->mistakes += step != model->steps - ++model->reversals;
  model->mistakes += digest(model) != model->trajectory[step];
  spoil(model);
  return run_hook(model, CALL_REVERSE, step);
}

static bool is_finished(void *context, int64_t state) {
  const Model *model = context;
  return state == model->steps;
}

static void note_warning(void *context, const ckpt_event *event) {
  Model *model = context;
  if (event->kind != CKPT_EVENT_WARNING) return;
  model->warnings++;
  snprintf(model->warning, sizeof model->warning, "%s", event->text);
}

void model_init(Model *model, const Path *folder, int64_t steps) {
  *model = (Model){.options = ckpt_default_options(),
                   .callbacks = {model, take_step, reverse_step, is_finished, NULL, note_warning},
                   .directory = folder_join(folder, "checkpoints"),
                   .width = 3,
                   .seed = 1,
                   .steps = steps,
                   .constant = 42};
  model->options.directory = model->directory.text;
}

void model_open(Model *model) {
  const unsigned carried = CKPT_STEP_READS | CKPT_STEP_WRITES;
  const ckpt_region regions[] = {
      {"older", &model->older, sizeof model->older, carried},
      {"scratch", &model->scratch, sizeof model->scratch, CKPT_STEP_WRITES},
      {"field", model->field, (size_t)model->width * sizeof *model->field,
       carried | CKPT_ADJOINT_READS_BEFORE},
      {"constant", &model->constant, sizeof model->constant,
       CKPT_STEP_READS | CKPT_ADJOINT_READS_BEFORE},
      {"empty", NULL, 0, carried},
  };
  const size_t count = model->width > 0 ? sizeof regions / sizeof *regions : 0;
  model->status = ckpt_create(&model->options, &model->callbacks, &model->handle);
  for (size_t i = 0; i < count && model->status == CKPT_OK; i++)
    model->status = ckpt_add_region(model->handle, &regions[i]);
}

void model_forward(Model *model) {
  if (!model->handle) model_open(model);
  for (int i = 0; i < model->width; i++) model->field[i] = mix(model->seed, (uint64_t)i);
  model->older = model->seed;
  model->trajectory[0] = digest(model);
  model->first_steps = model->replays = model->reversals = model->mistakes = model->warnings = 0;
  model->status =
      ckpt_forward(model->handle, model->hides_steps ? CKPT_UNKNOWN_STEPS : model->steps);
  if (model->status != CKPT_OK) return;
  model->mistakes += digest(model) != model->trajectory[model->steps];
  spoil(model);
}

void model_reverse(Model *model) {
  model->status = ckpt_reverse(model->handle);
}

void model_gradient(Model *model) {
  model_forward(model);
  if (model->status == CKPT_OK) model_reverse(model);
}

void model_assert_right(const Model *model) {
  assert_string_equal(ckpt_message(model->handle), "");
  assert_int_equal(model->status, CKPT_OK);
  assert_int_equal(model->mistakes, 0);
  assert_int_equal(model->first_steps, model->steps);
  assert_int_equal(model->reversals, model->steps);
  const ckpt_report report = ckpt_get_report(model->handle);
  assert_int_equal(report.steps, model->steps);
  assert_int_equal(report.replayed_steps, model->replays);
}

int64_t least_advances(int64_t steps, int64_t snapshots) {
  int64_t t = 0, reach = 1; // C(c + t, t)
  while (reach < steps) {
    t++;
    reach = reach * (snapshots + t) / t;
  }
  return t * steps - reach * t / (snapshots + 1);
}

void model_assert_optimal_strides(const Model *model) {
  const ckpt_report report = ckpt_get_report(model->handle);
  int64_t steps = 0, replays = 0;
  for (int64_t i = 0; i < report.stride_count; i++) {
    assert_true(report.strides[i] > 0);
    steps += report.strides[i];
    replays += least_advances(report.strides[i], model->options.snapshots);
  }
  assert_int_equal(steps, model->steps);
  assert_int_equal(model->replays, replays);
  assert_int_equal(report.predicted_replayed_steps, replays);
}
