// Runs that resume on another number of ranks. The solver's cells are divided among the ranks in
// blocks, and its two sums are partial on each.
#include <stdio.h>
#include <unistd.h>

#include "support/communicator.h"
#include "support/model.h"

enum { CELLS = 11, STEPS = 40, TRIALS = 150 };

typedef struct {
  struct Job *job;
  int rank, first, count;
  uint64_t cells[CELLS], adjoints[CELLS], objective, gradient;
  int64_t first_steps, reversals, calls, warnings;
  char warning[1400];
  Path directory;
  ckpt_status status;
  char message[1024];
} Rank;

typedef struct Job {
  Communicator communicator;
  Rank ranks[MOST_RANKS];
  ckpt_options options;
  Path archive;
  bool deals, hides_steps, drifts;
  int64_t suspends_after, fails_after; // calls
  const ckpt_record *records[MOST_RANKS];
} Job;

static int first_cell(int rank, int ranks) {
  return CELLS * rank / ranks;
}

static int count_call(Rank *self) {
  communicator_allreduce_max(&self->job->communicator, self->rank, NULL, -1);
  return self->calls++ == self->job->fails_after && self->rank == 0;
}

static int step(void *context, int64_t n, bool replay) {
  Rank *self = context;
  for (int i = 0; i < self->count; i++) {
    self->cells[i] =
        self->cells[i] * 6364136223846793005U + (uint64_t)n + (replay && self->job->drifts);
    if (!replay) self->objective += self->cells[i];
  }
  self->first_steps += !replay;
  return count_call(self);
}

static int reverse(void *context, int64_t n) {
  Rank *self = context;
  for (int i = 0; i < self->count; i++) {
    self->adjoints[i] = 3 * self->adjoints[i] + (self->cells[i] ^ (uint64_t)n);
    self->gradient += self->adjoints[i];
    self->cells[i] = 0;
  }
  self->reversals++;
  return count_call(self);
}

static bool is_finished(void *context, int64_t state) {
  (void)context;
  return state == STEPS;
}

static int agree(void *context, int64_t *values, int count) {
  const Rank *self = context;
  communicator_allreduce_max(&self->job->communicator, self->rank, values, count);
  return 0;
}

static void note(void *context, const ckpt_event *event) {
  Rank *self = context;
  if (event->kind != CKPT_EVENT_WARNING) return;
  if (self->warnings++ == 0) snprintf(self->warning, sizeof self->warning, "%s", event->text);
}

static bool wants_to_suspend(void *context) {
  const Rank *self = context;
  return self->job->suspends_after != NEVER && self->calls >= self->job->suspends_after;
}

static double norm(void *context) {
  Rank *self = context;
  int64_t largest = 0;
  for (int i = 0; i < self->count; i++)
    if ((int64_t)(self->cells[i] >> 20) > largest) largest = (int64_t)(self->cells[i] >> 20);
  agree(self, &largest, 1);
  return (double)largest;
}

// Each record has the cells and then the sum.
static int deal(void *context, const ckpt_record *own) {
  Rank *self = context;
  Job *job = self->job;
  uint64_t *cells = own->sweep == CKPT_FORWARD_SWEEP ? self->cells : self->adjoints;
  uint64_t *sum = own->sweep == CKPT_FORWARD_SWEEP ? &self->objective : &self->gradient, part = 0;
  if (own->rank >= 0) memcpy(&part, own->regions[1].data, sizeof part);
  *sum = (own->round > 0 ? *sum : 0) + part;
  job->records[self->rank] = own;
  communicator_allreduce_max(&job->communicator, self->rank, NULL, -1);
  for (int holder = 0; holder < job->communicator.size; holder++) {
    const ckpt_record *record = job->records[holder];
    if (record->rank < 0) continue;
    for (size_t i = 0; i < record->regions[0].bytes / sizeof *cells; i++) {
      const int cell = first_cell(record->rank, record->ranks) + (int)i - self->first;
      if (cell >= 0 && cell < self->count)
        memcpy(&cells[cell], (uint64_t *)record->regions[0].data + i, sizeof *cells);
    }
  }
  communicator_allreduce_max(&job->communicator, self->rank, NULL, -1);
  return 0;
}

static void work(void *context, int rank) {
  Job *job = context;
  Rank *self = &job->ranks[rank];
  ckpt_options options = job->options;
  options.rank = rank;
  options.ranks = job->communicator.size;
  options.directory = self->directory.text;
  const ckpt_callbacks callbacks = {self,
                                    step,
                                    reverse,
                                    is_finished,
                                    agree,
                                    note,
                                    wants_to_suspend,
                                    .norm = norm,
                                    .deal = job->deals ? deal : NULL};
  const size_t bytes = (size_t)self->count * sizeof(uint64_t);
  const ckpt_region regions[] = {
      {"cells", self->cells, bytes,
       .usage = CKPT_STEP_READS | CKPT_STEP_WRITES | CKPT_ADJOINT_READS_BEFORE},
      {"objective", &self->objective, sizeof(uint64_t), .usage = CKPT_FIRST_RUN_WRITES},
      {"adjoints", self->adjoints, bytes, .usage = CKPT_ADJOINT_STATE},
      {"gradient", &self->gradient, sizeof(uint64_t), .usage = CKPT_ADJOINT_STATE}};
  ckpt_handle *handle;
  ckpt_status status = ckpt_create(&options, &callbacks, &handle);
  for (int i = 0; i < 4 && !status; i++) status = ckpt_add_region(handle, &regions[i]);
  if (!status) status = ckpt_resume(handle, job->hides_steps ? CKPT_UNKNOWN_STEPS : STEPS);
  if (!status) status = ckpt_reverse(handle);
  if (!status) status = ckpt_discard(handle);
  self->status = status;
  snprintf(self->message, sizeof self->message, "%s", ckpt_message(handle));
  ckpt_destroy(&handle);
}

// `hosts` has a letter for each rank, which names its disk tier.
static const Rank *run(Job *job, const Path *folder, const char *hosts) {
  const int size = (int)strlen(hosts);
  communicator_init(&job->communicator, size);
  for (int rank = 0; rank < size; rank++) {
    const int first = first_cell(rank, size);
    Rank *self = &job->ranks[rank];
    *self = (Rank){job, rank, first, .count = first_cell(rank + 1, size) - first,
                   .directory = folder_join(folder, (char[]){hosts[rank], 0})};
    for (int i = 0; i < self->count; i++) self->cells[i] = (uint64_t)first + (uint64_t)i + 1;
  }
  communicator_run(&job->communicator, work, job);
  communicator_free(&job->communicator);
  return &job->ranks[0];
}

static void init(Job *job, const Path *folder) {
  *job = (Job){.options = ckpt_default_options(),
               .archive = folder_join(folder, "archive"),
               .deals = true,
               .suspends_after = NEVER,
               .fails_after = NEVER};
  job->options.snapshots = 2;
  job->options.stride = 6;
  job->options.name = "dealt";
}

static void remove_tiers(const Path *folder, const char *hosts) {
  for (; *hosts; hosts++) {
    const Path directory = folder_join(folder, (char[]){*hosts, 0});
    folder_remove(&directory);
  }
}

static void finish(Job *job, const Path *folder, const char *hosts) {
  job->suspends_after = job->fails_after = NEVER;
  if (job->ranks[0].status != CKPT_OK) run(job, folder, hosts);
  assert_string_equal(job->ranks[0].message, "");
  Job plain;
  init(&plain, folder);
  Rank right = *run(&plain, folder, "z");
  for (const Rank *self = job->ranks; self < job->ranks + job->communicator.size; self++) {
    assert_memory_equal(self->adjoints, right.adjoints + self->first,
                        self->count * sizeof(uint64_t));
    right.objective -= self->objective;
    right.gradient -= self->gradient;
  }
  assert_int_equal(right.objective, 0);
  assert_int_equal(right.gradient, 0);
  assert_true(folder_count(job->archive.text) <= 0);
  rmdir(job->archive.text);
  remove_tiers(folder, "abc");
}

// On a shared disk, and on the disks of two hosts, whose ranks lie in blocks or in turns.
static void no_step_is_taken_twice(void **state) {
  const char *const chains[][3] = {
      {"a", "aaaa", "aa"}, {"aaaaa", "a", "aaa"}, {"aabb", "ba", "bbaab"}};
  for (int i = 0; i < 9; i++) {
    Job job;
    init(&job, *state);
    job.options.ranks_per_file = 1 + i / 3;
    job.suspends_after = 17;
    int64_t first_steps = 0, reversals = 0;
    for (int round = 0; round == 0 || job.ranks[0].status == CKPT_SUSPENDED; round++) {
      const Rank *first = run(&job, *state, chains[i % 3][round % 3]);
      assert_int_equal(first->warnings, round > 0);
      if (round > 0) assert_contains(first->warning, "the result will differ by rounding");
      first_steps += first->first_steps;
      reversals += first->reversals;
    }
    assert_int_equal(first_steps, STEPS);
    assert_int_equal(reversals, STEPS);
    finish(&job, *state, "a");
  }
}

static void without_the_callback_it_is_refused(void **state) {
  Job job;
  init(&job, *state);
  job.suspends_after = 17;
  run(&job, *state, "aaa");
  job.deals = false;
  assert_int_equal(run(&job, *state, "aa")->status, CKPT_ERROR_MISMATCH);
  assert_contains(job.ranks[0].message, "its number of ranks is 3, and this run's is 2");
  finish(&job, *state, "aaa");
  assert_int_equal(job.ranks[0].first_steps, STEPS - 17);
}

static void a_damaged_record_costs_its_steps(void **state) {
  for (int64_t step = 0; step <= 12; step += 6) {
    Job job;
    init(&job, *state);
    job.suspends_after = 12;
    Path file;
    assert_true(folder_find(&run(&job, *state, "aaaaa")->directory, step, 4, &file));
    file_flip(&file, 250);
    finish(&job, *state, "aa");
    assert_int_equal(job.ranks[0].warnings, 2);
    assert_int_equal(job.ranks[0].first_steps, STEPS - (step == 12 ? 6 : 12));
  }
}

// A host's disk that has missed some jobs may have a record whose sums were shared out otherwise.
static void records_of_two_jobs_are_not_mixed(void **state) {
  for (int i = 0; i < 2; i++) {
    Job job;
    init(&job, *state);
    job.suspends_after = 12;
    Path file;
    const Path directory = run(&job, *state, "aaa")->directory;
    assert_true(folder_find(&directory, 12, 0, &file));
    const Bytes stale = file_load(&file);
    unlink(file.text);
    job.suspends_after = 3;
    run(&job, *state, "aa");
    run(&job, *state, "aaa");
    assert_true(folder_find(&directory, 12, 0, &file));
    file_save(&file, stale.data, stale.bytes);
    finish(&job, *state, i ? "aaa" : "aa");
    assert_contains(job.ranks[0].warning, "are from different jobs");
    assert_int_equal(job.ranks[0].first_steps, STEPS - 9);
  }
}

static void replays_are_still_checked_by_their_norm(void **state) {
  Job job;
  init(&job, *state);
  job.suspends_after = STEPS + 5;
  run(&job, *state, "aaa");
  job.suspends_after = NEVER;
  job.drifts = true;
  assert_int_equal(run(&job, *state, "aa")->status, CKPT_ERROR_REPLAY);
  assert_contains(job.ranks[0].message, "its norm is");
  remove_tiers(*state, "a");
}

static void any_chain_of_jobs_is_right(void **state) {
  for (uint64_t trial = 0; trial < TRIALS; trial++) {
    uint64_t seed = trial;
    Job job;
    init(&job, *state);
    job.hides_steps = draw(&seed, 0, 1);
    job.options.archive = draw(&seed, 0, 2) ? job.archive.text : NULL;
    char hosts[MOST_RANKS + 1] = "";
    for (int round = 0; round < 6 && (round == 0 || job.ranks[0].status != CKPT_OK); round++) {
      const int64_t size = draw(&seed, 1, MOST_RANKS);
      for (int rank = 0; rank <= size; rank++)
        hosts[rank] = (char)(rank < size ? 'a' + draw(&seed, 0, (int64_t)trial % 3) : 0);
      job.options.levels = job.options.archive ? (int)draw(&seed, 2, 3) : 2;
      job.options.stride = draw(&seed, 0, 9);
      job.options.snapshots = draw(&seed, 2, 9);
      job.options.tape = (ckpt_tape)draw(&seed, 0, 1);
      job.options.compression = (ckpt_compression)draw(&seed, 0, 1);
      job.options.ranks_per_file = (int)draw(&seed, 1, 3);
      job.suspends_after = draw(&seed, 0, 2 * STEPS);
      job.fails_after = draw(&seed, 0, 2 * STEPS);
      const Rank *first = run(&job, *state, hosts);
      if (first->status != CKPT_OK && first->status != CKPT_SUSPENDED)
        assert_contains(first->message, "its callback returned 1");
      if (draw(&seed, 0, 2) == 0) remove_tiers(*state, draw(&seed, 0, 1) ? "abc" : "b");
    }
    finish(&job, *state, hosts);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      FOLDER_TEST(no_step_is_taken_twice),
      FOLDER_TEST(without_the_callback_it_is_refused),
      FOLDER_TEST(a_damaged_record_costs_its_steps),
      FOLDER_TEST(records_of_two_jobs_are_not_mixed),
      FOLDER_TEST(replays_are_still_checked_by_their_norm),
      FOLDER_TEST(any_chain_of_jobs_is_right),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
