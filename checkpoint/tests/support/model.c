#include "support/model.h"

#include <stdio.h>

static uint64_t mix(uint64_t a, uint64_t b) {
  const uint64_t product = (a ^ b) * 0x9e3779b97f4a7c15U + 1;
  return product ^ product >> 29;
}

int64_t draw(uint64_t *seed, int64_t low, int64_t high) {
  *seed = mix(mix(*seed, 1), 2);
  return low + (int64_t)((*seed >> 8) % (uint64_t)(high - low + 1));
}

static uint64_t digest(const Model *model, const uint64_t *values) {
  uint64_t sum = 0;
  for (int i = 0; i < model->width; i++) sum = mix(sum, values[i]);
  return sum;
}

static double real_of(uint64_t field) {
  return (double)(field >> 12 | 1U | UINT64_C(1) << 52);
}

static void advance(const Model *model, State *state, int64_t step) {
  const uint64_t forcing =
      mix(model->has_one_level ? 0 : state->older, model->constant + (uint64_t)step);
  state->older = digest(model, state->field);
  for (int i = 0; i < model->width; i++) {
    state->flux[i] = mix(forcing, state->field[i] + 1);
    state->field[i] = mix(state->field[i], forcing);
  }
  state->real = real_of(digest(model, state->field));
}

static void set_origin(const Model *model, State *state) {
  for (int i = 0; i < model->width; i++) state->field[i] = mix(model->seed, (uint64_t)i);
  state->older = model->seed;
  state->real = real_of(digest(model, state->field));
}

// What the adjoint takes from a step.
static uint64_t observe(const Model *model, uint64_t field, uint64_t flux) {
  return mix(model->reading == READS_AFTER ? 0 : field, model->reading == READS_BEFORE ? 0 : flux);
}

// Runs the model without the library.
static void find_the_truth(Model *model) {
  State state = {0};
  set_origin(model, &state);
  model->right_objective = model->right_adjoint = 0;
  for (int64_t n = 0;; n++) {
    model->trajectory[n].field = digest(model, state.field);
    model->trajectory[n].flux = digest(model, state.flux);
    if (n >= model->steps) break;
    advance(model, &state, n);
    model->right_objective += digest(model, state.field);
  }
  for (int64_t n = model->steps - 1; n >= 0; n--)
    model->right_adjoint = mix(model->right_adjoint, observe(model, model->trajectory[n].field,
                                                             model->trajectory[n + 1].flux));
}

void model_shorten(Model *model, int64_t steps) {
  model->steps = model->adjoint_position = steps;
  find_the_truth(model);
}

static int run_hook(Model *model, Call call, int64_t step) {
  return model->hook ? model->hook(model, call, step) : 0;
}

static int take_step(void *context, int64_t step, bool replay) {
  Model *model = context;
  model->mistakes += digest(model, model->state.field) != model->trajectory[step].field;
  advance(model, &model->state, step);
  model->scratch = (uint64_t)step;
  model->replays += replay;
  if (!replay) {
    model->first_steps++;
    model->mistakes += step != model->position++;
    model->objective += digest(model, model->state.field);
  }
  return run_hook(model, replay ? CALL_REPLAY : CALL_STEP, step);
}

// Whatever the library does not restore is then wrong.
static void spoil(Model *model) {
  memset(&model->state, 0xff, sizeof model->state);
  model->scratch = UINT64_MAX;
}

static int reverse_step(void *context, int64_t step) {
  Model *model = context;
  const uint64_t seen =
      observe(model, digest(model, model->state.field), digest(model, model->state.flux));
  model->reversals++;
  model->mistakes += step != --model->adjoint_position;
  model->mistakes +=
      seen != observe(model, model->trajectory[step].field, model->trajectory[step + 1].flux);
  const double real = real_of(model->trajectory[step + (model->reading == READS_AFTER)].field);
  if (model->has_real && model->width > 0)
    model->mistakes +=
        model->state.real != (model->options.tape_precision == CKPT_SINGLE ? (float)real : real);
  model->adjoint = mix(model->adjoint, seen);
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

static bool wants_to_suspend(void *context) {
  const Model *model = context;
  return model->suspends_after != NEVER &&
         model->first_steps + model->replays + model->reversals >= model->suspends_after;
}

static int flush(void *context) {
  Model *model = context;
  model->flushed[CKPT_FORWARD_SWEEP] = model->position;
  model->flushed[CKPT_REVERSE_SWEEP] = model->adjoint_position;
  return run_hook(model, CALL_FLUSH, model->position);
}

static int go_on(void *context, ckpt_sweep sweep, int64_t state) {
  Model *model = context;
  *(sweep == CKPT_FORWARD_SWEEP ? &model->position : &model->adjoint_position) = state;
  return 0;
}

static double norm(void *context) {
  const Model *model = context;
  return (double)(digest(model, model->state.field) >> 40);
}

// The stand-in for a device: `data` is the model, and the bytes are masked on their way, so a plain
// copy in either direction gives a wrong field.
static int copy_masked(Model *model, unsigned char *to, const unsigned char *from, size_t bytes) {
  for (size_t i = 0; i < bytes; i++) to[i] = from[i] ^ 0x5a;
  return run_hook(model, CALL_COPY, model->first_steps + model->replays + model->reversals);
}

static int to_host(void *data, size_t offset, size_t bytes, void *host) {
  Model *model = data;
  return copy_masked(model, host, (unsigned char *)model->state.field + offset, bytes);
}

static int from_host(void *data, size_t offset, size_t bytes, const void *host) {
  Model *model = data;
  return copy_masked(model, (unsigned char *)model->state.field + offset, host, bytes);
}

void model_init(Model *model, const Path *folder, int64_t steps) {
  *model = (Model){.options = ckpt_default_options(),
                   .callbacks = {model, take_step, reverse_step, is_finished, NULL, note_warning,
                                 wants_to_suspend, flush, go_on, norm, NULL},
                   .directory = folder_join(folder, "checkpoints"),
                   .archive = folder_join(folder, "archive"),
                   .width = 3,
                   .seed = 1,
                   .steps = steps,
                   .suspends_after = NEVER,
                   .constant = 42};
  model->options.schedule = CKPT_REVOLVE;
  model->options.directory = model->directory.text;
}

static ckpt_region region(const char *name, void *data, int words, unsigned usage) {
  return (ckpt_region){
      .name = name, .data = data, .bytes = (size_t)words * sizeof(uint64_t), .usage = usage};
}

void model_open(Model *model) {
  const unsigned carried = CKPT_STEP_READS | CKPT_STEP_WRITES;
  const unsigned before = model->reading == READS_AFTER ? 0 : CKPT_ADJOINT_READS_BEFORE;
  const unsigned after = model->reading == READS_BEFORE ? 0 : CKPT_ADJOINT_READS_AFTER;
  ckpt_region regions[] = {
      region("field", model->state.field, model->width, carried | before),
      region("scratch", &model->scratch, 1, CKPT_STEP_WRITES),
      region("objective", &model->objective, 1, CKPT_FIRST_RUN_WRITES),
      region("older", &model->state.older, !model->has_one_level, carried),
      region("flux", model->state.flux, model->width, CKPT_STEP_WRITES | after),
      region("constant", &model->constant, 1, CKPT_STEP_READS | CKPT_ADJOINT_READS_BEFORE),
      region("padding", model->padding, model->padding_words, carried),
      region("adjoint", &model->adjoint, 1, CKPT_ADJOINT_STATE),
      region("real", &model->state.real, 1,
             CKPT_STEP_WRITES | CKPT_HOLDS_DOUBLES | (before ? before : after)),
  };
  if (model->on_device) {
    regions[0].data = model;
    regions[0].to_host = to_host;
    regions[0].from_host = from_host;
  }
  const size_t count = model->width > 0 ? sizeof regions / sizeof *regions - !model->has_real : 0;
  model->status = ckpt_create(&model->options, &model->callbacks, &model->handle);
  for (size_t i = 0; i < count && model->status == CKPT_OK; i++)
    model->status = ckpt_add_region(model->handle, &regions[i]);
}

void model_first_sweep(Model *model, ckpt_status (*sweep)(ckpt_handle *, int64_t)) {
  if (!model->handle) model_open(model);
  find_the_truth(model);
  set_origin(model, &model->state);
  model->objective = model->adjoint = 0;
  model->position = 0;
  model->adjoint_position = model->steps;
  model->first_steps = model->replays = model->reversals = model->mistakes = model->warnings = 0;
  model->status = sweep(model->handle, model->hides_steps ? CKPT_UNKNOWN_STEPS : model->steps);
  if (model->status != CKPT_OK) return;
  model->mistakes += digest(model, model->state.field) != model->trajectory[model->steps].field;
  spoil(model);
}

void model_forward(Model *model) {
  model_first_sweep(model, ckpt_forward);
}

void model_reverse(Model *model) {
  model->status = ckpt_reverse(model->handle);
}

void model_gradient(Model *model) {
  model_forward(model);
  if (model->status == CKPT_OK) model_reverse(model);
}

void model_discard(Model *model) {
  if (!model->handle) model_open(model);
  model->status = ckpt_discard(model->handle);
}

void model_resume(Model *model) {
  ckpt_destroy(&model->handle);
  spoil(model);
  model_first_sweep(model, ckpt_resume);
  if (model->status == CKPT_OK && model->callbacks.reverse) model_reverse(model);
}

void model_assert_result(const Model *model) {
  assert_string_equal(ckpt_message(model->handle), "");
  assert_int_equal(model->status, CKPT_OK);
  assert_int_equal(model->mistakes, 0);
  const ckpt_report report = ckpt_get_report(model->handle);
  assert_int_equal(report.steps, model->steps);
  assert_int_equal(report.replayed_steps, model->replays);
  int64_t covered = 0;
  for (int64_t i = 0; i < report.stride_count; i++) covered += report.strides[i];
  assert_int_equal(covered, model->steps);
  assert_int_equal(model->position, model->steps);
  assert_int_equal(model->objective, model->right_objective);
  if (!model->callbacks.reverse) return;
  assert_int_equal(model->adjoint_position, 0);
  assert_int_equal(report.reversed_steps, model->steps);
  if (model->width > 0) assert_int_equal(model->adjoint, model->right_adjoint);
}

void model_assert_right(const Model *model) {
  model_assert_result(model);
  assert_int_equal(model->first_steps, model->steps);
  assert_int_equal(model->reversals, model->steps);
}

int64_t least_advances(int64_t steps, int64_t snapshots) {
  int64_t t = 0, reach = 1; // C(c + t, t)
  while (reach < steps) {
    t++;
    reach = reach * (snapshots + t) / t;
  }
  return t * steps - reach * t / (snapshots + 1);
}

// The first state from which no more steps are left than one of the two latest strides has had.
static int64_t start_of_tail(const Model *model, const ckpt_report *report) {
  const ckpt_options *options = &model->options;
  int64_t shortest = options->min_stride > 0 ? options->min_stride : options->snapshots + 1;
  if (options->stride > 0) shortest = options->stride;
  if (model->hides_steps) return report->steps;
  for (int64_t i = 0, start = 0; i < report->stride_count; start += report->strides[i++])
    for (int64_t taken = i > 0; taken <= report->strides[i]; taken++) {
      const int64_t left = report->steps - start - taken;
      if (left <= shortest || left <= taken || (i > 0 && left <= report->strides[i - 1]))
        return start + taken;
    }
  return 0;
}

void model_assert_optimal_strides(const Model *model) {
  const ckpt_report report = ckpt_get_report(model->handle);
  const int64_t snapshots = model->options.snapshots;
  int64_t left = start_of_tail(model, &report);
  int64_t replays = least_replays(report.steps - left, snapshots);
  for (int64_t i = 0; i < report.stride_count; i++) {
    assert_true(report.strides[i] > 0);
    const int64_t steps = report.strides[i] < left ? report.strides[i] : left;
    replays += least_advances(steps, snapshots);
    left -= steps;
  }
  assert_int_equal(model->replays, replays);
  assert_int_equal(report.predicted_replayed_steps, replays);
}

int64_t least_replays(int64_t steps, int64_t snapshots) {
  return steps > 0 ? least_advances(steps, snapshots) - (steps - 1) : 0;
}
