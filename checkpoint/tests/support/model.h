// One rank of a solver whose state is a few integers. It knows its own trajectory, so it can tell
// whether each callback comes in order and finds the right state. It asserts nothing as it runs,
// because cmocka's assertions belong to the main thread.
#ifndef CKPT_TESTS_MODEL_H
#define CKPT_TESTS_MODEL_H

#include <nekadj/checkpoint.h>
#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

#include "support/folder.h"

enum { MODEL_STEPS = 5000, MODEL_WIDTH = 8, NEVER = -1 };

typedef enum { CALL_STEP, CALL_REPLAY, CALL_REVERSE, CALL_FLUSH, CALL_COPY } Call;

typedef struct {
  Call call;
  int64_t step;
} Moment;

// What the adjoint reads: the field before the step, its flux after it, or both.
typedef enum { READS_BEFORE, READS_AFTER, READS_BOTH } Reading;

// A scheme with two time levels.
typedef struct {
  uint64_t field[MODEL_WIDTH], older;
  uint64_t flux[MODEL_WIDTH]; // no step reads it
  double real;                // nor this, which follows from the field and does not fit a float
} State;

typedef struct Model {
  // The test may change these before model_open.
  ckpt_options options;
  ckpt_callbacks callbacks;
  Path directory, archive;
  int width;         // of the field, up to MODEL_WIDTH; 0: this rank has no regions
  int padding_words; // that a snapshot has beyond the field and the older level; as many at most
  Reading reading;
  bool has_one_level; // so that a snapshot is no larger than a tape entry
  bool on_device;     // the library can reach the field only through copy functions
  bool has_real;      // the adjoint reads that too, from after the step if it reads only from there
  bool hides_steps;
  uint64_t seed;          // of state 0
  int64_t steps;          // up to MODEL_STEPS
  int64_t suspends_after; // this many steps of any kind; or NEVER
  int (*hook)(struct Model *model, Call call, int64_t step); // last in each callback; its result
  void *hook_data;
  struct Team *team;

  State state;
  uint64_t padding[MODEL_WIDTH], scratch, constant;
  uint64_t objective, adjoint; // sums over the first sweep and the reverse one

  ckpt_handle *handle;
  ckpt_status status;
  struct {
    uint64_t field, flux; // digests of state n, and of what step n - 1 left
  } trajectory[MODEL_STEPS + 1];
  uint64_t right_objective, right_adjoint;
  int64_t position, adjoint_position; // where each sweep should be
  int64_t flushed[2];                 // the same, at the latest flush
  int64_t first_steps, replays, reversals, mistakes, agreements, warnings;
  char warning[1400]; // the latest
} Model;

// The default options, but for revolve, with `checkpoints` in the folder as the directory.
void model_init(Model *model, const Path *folder, int64_t steps);

// These leave their result in model->status. A first sweep opens the handle if need be.
void model_open(Model *model);
void model_first_sweep(Model *model, ckpt_status (*sweep)(ckpt_handle *, int64_t));
void model_forward(Model *model);
void model_reverse(Model *model);
void model_gradient(Model *model);
void model_discard(Model *model);

// Ends the run at this state, which it has not passed.
void model_shorten(Model *model, int64_t steps);

// Does what a new process would: forgets the handle and the state, resumes, and reverses.
void model_resume(Model *model);

// Asserts that the sums are right, and that every callback came in order and from the right state.
void model_assert_result(const Model *model);

// Also asserts that each step was taken once and reversed once.
void model_assert_right(const Model *model);

// p(n, c), from its closed form.
int64_t least_advances(int64_t steps, int64_t snapshots);

// Asserts that the replays are the least that revolve allows the strides and the tail.
void model_assert_optimal_strides(const Model *model);

// Returns revolve's replays where the first sweep has followed its schedule.
int64_t least_replays(int64_t steps, int64_t snapshots);

// The next of a seeded sequence, from `low` to `high`.
int64_t draw(uint64_t *seed, int64_t low, int64_t high);

#define assert_contains(text, part)                                                                \
  if (!strstr(text, part)) fail_msg("'%s' lacks '%s'", text, part)

#endif
