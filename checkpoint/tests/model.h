// One rank of a solver whose state is a few integers. It knows its own trajectory, so it can tell
// whether each callback comes in order and finds the right state. It asserts nothing as it runs,
// because cmocka's assertions belong to the main thread.
#ifndef CKPT_TESTS_MODEL_H
#define CKPT_TESTS_MODEL_H

#include <nekadj/checkpoint.h>
#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

#include "folder.h"

enum { MODEL_STEPS = 5000, MODEL_WIDTH = 8 };

typedef enum { CALL_STEP, CALL_REPLAY, CALL_REVERSE } Call;

typedef struct Model {
  // The test may change these before model_open.
  ckpt_options options;
  ckpt_callbacks callbacks;
  Path directory;
  int width;     // of the field, up to MODEL_WIDTH; 0: this rank has no regions
  uint64_t seed; // of state 0
  int64_t steps; // up to MODEL_STEPS
  bool hides_steps;
  int (*hook)(struct Model *model, Call call, int64_t step); // last in each callback; its result
  void *hook_data;
  struct Team *team;

  // A scheme with two time levels, of which the adjoint reads one.
  uint64_t field[MODEL_WIDTH], older, scratch, constant;

  ckpt_handle *handle;
  ckpt_status status;
  uint64_t trajectory[MODEL_STEPS + 1];
  int64_t first_steps, replays, reversals, mistakes, agreements, warnings;
  char warning[1400]; // the latest
} Model;

// The default options, with `checkpoints` in the folder as the directory.
void model_init(Model *model, const Path *folder, int64_t steps);

// These three leave their result in model->status. A gradient opens the handle if need be.
void model_open(Model *model);
void model_forward(Model *model);
void model_reverse(Model *model);
void model_gradient(Model *model);

// Asserts that each step was taken once and reversed once, in order and from the right state.
void model_assert_right(const Model *model);

// p(n, c), from its closed form.
int64_t least_advances(int64_t steps, int64_t snapshots);

// Asserts that the strides cover the run, and that the replays are the least they allow.
void model_assert_optimal_strides(const Model *model);

#endif
