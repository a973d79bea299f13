// The saved sets are enough, and hold nothing that could be left out.
//
// The test knows no array by name. It finds what steps write by comparing all of the solver's
// memory before and after a gradient.
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "adjoint/gradient/gradient.h"
#include "base/parallel.h"
#include "lib/case/case_simulation.h"
#include "support/support.h"

typedef struct {
  double *words, *before;
  size_t count;
} Block;

enum { MOST_BLOCKS = 1024 };

typedef struct {
  Pool pool;
  Settings *settings;
  Simulation simulation;
  Goal goal;
  int block_count, deferred_count;
  Block blocks[MOST_BLOCKS];
  Pool deferred[MOST_BLOCKS];
  size_t written_count;
  double **written; // the words that steps write, outside the flow's state
  Reversal reversal;
  int restores;
} Bench;

// The linker sends the project's calls here, and a wrapper has no other place for its state.
static _Thread_local Bench *listening;

void *real_calloc(size_t count, size_t size) __asm__("__real_calloc");
void *noting_calloc(size_t count, size_t size) __asm__("__wrap_calloc");
void real_free(Pool *pool) __asm__("__real_pool_free");
void deferring_free(Pool *pool) __asm__("__wrap_pool_free");

void *noting_calloc(size_t count, size_t size) {
  double *memory = real_calloc(count, size);
  if (!listening) return memory;
  assert_true(listening->block_count < MOST_BLOCKS);
  listening->blocks[listening->block_count++] =
      (Block){memory, NULL, count * size / sizeof *memory};
  return memory;
}

// A block that has been noted must stay.
void deferring_free(Pool *pool) {
  if (!listening) {
    real_free(pool);
    return;
  }
  assert_true(listening->deferred_count < MOST_BLOCKS);
  listening->deferred[listening->deferred_count++] = *pool;
  *pool = (Pool){0};
}

// `extra` is one more override.
static void set_up(Bench *bench, const char *path, int order, bool variable, const char *extra) {
  *bench = (Bench){0};
  Pool *pool = &bench->pool;
  const char *const overrides[] = {"GENERAL.numSteps=12",
                                   "GENERAL.polynomialOrder=3",
                                   "GENERAL.targetCFL=0.1",
                                   "CHECKPOINT.strategy=offline",
                                   "CHECKPOINT.schedule=revolve",
                                   "CHECKPOINT.snapshots=3",
                                   pool_format(pool, "GENERAL.timeStepper=bdf%d", order),
                                   pool_format(pool, "GENERAL.variableDt=%d", variable),
                                   extra};
  Error error = {0};
  assert_succeeds(settings_read(MPI_COMM_WORLD, path, sizeof overrides / sizeof *overrides,
                                overrides, FLOW_UNSTEADY, &(Log){0}, &bench->settings, &error),
                  &error);
  listening = bench;
  const bool built = simulation_from_case(&bench->simulation, &bench->goal, MPI_COMM_WORLD,
                                          bench->settings, &error);
  listening = NULL;
  assert_succeeds(built, &error);
  for (Block *block = bench->blocks; block < bench->blocks + bench->block_count; block++) {
    block->before = pool_doubles(pool, block->count);
    memcpy(block->before, block->words, block->count * sizeof(double));
  }
}

static void tear_down(Bench *bench) {
  simulation_free(&bench->simulation);
  settings_destroy(&bench->settings);
  pool_free(&bench->pool);
  for (int i = 0; i < bench->deferred_count; i++) pool_free(&bench->deferred[i]);
}

static bool same_bits(const void *a, const void *b, size_t bytes) {
  return memcmp(a, b, bytes) == 0;
}

static StateParts *parts_of(Bench *bench) {
  return &bench->simulation.sweep.state.parts;
}

static bool is_state(const StateParts *parts, const double *word) {
  for (const StatePart *part = parts->first; part; part = part->next) {
    if ((uintptr_t)word - (uintptr_t)part->data < part->bytes) return true;
  }
  return false;
}

static void find_written(Bench *bench) {
  size_t words = 0;
  for (int i = 0; i < bench->block_count; i++) words += bench->blocks[i].count;
  bench->written = pool_take(&bench->pool, words, sizeof *bench->written);
  for (const Block *block = bench->blocks; block < bench->blocks + bench->block_count; block++)
    for (size_t i = 0; i < block->count; i++)
      if (!same_bits(&block->words[i], &block->before[i], sizeof(double)) &&
          !is_state(parts_of(bench), &block->words[i]))
        bench->written[bench->written_count++] = &block->words[i];
}

static void poison_scratch(const Bench *bench) {
  for (size_t i = 0; i < bench->written_count; i++) *bench->written[i] = NAN;
}

static void poison_state(const StateParts *parts, bool spare_tape) {
  for (const StatePart *part = parts->first; part; part = part->next) {
    if (!spare_tape || !(part->type.roles & PART_TAPED)) memset(part->data, 0xff, part->bytes);
  }
}

static void poison_on_restore(void *context, const ckpt_event *event) {
  Bench *bench = context;
  if (event->kind != CKPT_EVENT_ACTION || strcmp(event->text, "restore") != 0) return;
  bench->restores++;
  poison_scratch(bench);
}

// An adjoint step gets its tape entry alone, and the next restore finds nothing to build on.
static bool reverse_amid_poison(void *context, Error *error) {
  Bench *bench = context;
  poison_scratch(bench);
  poison_state(parts_of(bench), true);
  const bool reversed = bench->reversal.step(bench->reversal.context, error);
  poison_state(parts_of(bench), false);
  return reversed;
}

// NULL if the run fails.
static const double *differentiate(Bench *bench, const StatePart *left_out, bool poisoned) {
  const Settings *settings = bench->settings;
  StatePart **link = &parts_of(bench)->first;
  while (*link != left_out) link = &(*link)->next;
  StatePart *const unlinked = *link;
  if (unlinked) *link = unlinked->next;
  Error error = {0};
  Gradient *gradient = NULL;
  assert_succeeds(gradient_create(&bench->simulation.sweep, &settings->goal,
                                  bench->simulation.initial, settings->checkpoint, &gradient,
                                  &error),
                  &error);
  if (unlinked) *link = unlinked;
  if (poisoned) {
    Trajectory *trajectory = &gradient->trajectory;
    bench->reversal = trajectory->reversal;
    trajectory->reversal = (Reversal){reverse_amid_poison, bench, .parts = bench->reversal.parts};
    trajectory->observer = (TrajectoryObserver){.event = poison_on_restore, .context = bench};
  }
  const size_t size = bench->simulation.space->field_size;
  double *copy = NULL;
  if (gradient_forward(gradient, &error) && gradient_reverse(gradient, &error))
    copy = memcpy(pool_doubles(&bench->pool, size), gradient->result, size * sizeof *copy);
  gradient_destroy(&gradient);
  return copy;
}

static bool same_everywhere(const Bench *bench, const double *wanted, const double *found) {
  const size_t bytes = bench->simulation.space->field_size * sizeof *wanted;
  return parallel_max(MPI_COMM_WORLD, !found || !same_bits(wanted, found, bytes)) == 0;
}

static void check_saved_sets(const char *path, int order, bool variable, const char *extra) {
  Bench bench;
  set_up(&bench, path, order, variable, extra);
  const double *wanted = differentiate(&bench, NULL, false);
  assert_non_null(wanted);
  find_written(&bench);
  assert_true(bench.written_count > bench.simulation.space->field_size);

  for (const StatePart *part = parts_of(&bench)->first; part; part = part->next)
    if (same_everywhere(&bench, wanted, differentiate(&bench, part, false)))
      fail_msg("BDF%d, variable %d: %s need not be saved", order, variable, part->type.name);

  if (!same_everywhere(&bench, wanted, differentiate(&bench, NULL, true)))
    fail_msg("BDF%d, variable %d, %s: something is not saved", order, variable, extra);
  assert_true(bench.restores > 2);
  tear_down(&bench);
}

static void every_stepper_saves_what_it_needs(void **state) {
  (void)state;
  for (int order = 1; order <= 3; order++)
    for (int variable = 0; variable < 2; variable++)
      check_saved_sets(CASES "/mixed2d.par", order, variable, "ADJOINT.method=discrete");
}

static void so_do_the_continuous_adjoint_and_three_dimensions(void **state) {
  (void)state;
  check_saved_sets(CASES "/mixed2d.par", 3, true, "ADJOINT.method=continuous");
  check_saved_sets(CASES "/mixed3d.par", 3, false, "ADJOINT.method=discrete");
}

static void so_does_subcycling(void **state) {
  (void)state;
  for (int order = 1; order <= 3; order++)
    check_saved_sets(CASES "/mixed2d.par", order, order == 2, "GENERAL.subCyclingSteps=2");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(every_stepper_saves_what_it_needs), cmocka_unit_test(so_does_subcycling),
      cmocka_unit_test(so_do_the_continuous_adjoint_and_three_dimensions)};
  return cmocka_run_group_tests(tests, start_mpi, stop_mpi);
}
