// The tape on disk, on a simulated disk and clock, so that every count is exact. A step takes a
// second, and the disk's speed is in entries a second.
#include <math.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "storage/worker.h"
#include "support/team.h"

enum { STEPS = 750, STRIDE = 250, SLOTS = 200, ENTRY_BYTES = 24, MOST_PENDING = 64 };

// The linker sends the library's calls here, and a wrapper has no other place for its state.
static struct {
  double now, speed;
  double capacity; // in bytes; 0: the real disk's
  const Path *folder;
  int count;
  struct {
    Transfer *transfer;
    double work, spent; // in entries, and in seconds
  } pending[MOST_PENDING];
} disk;

double simulated_seconds(void) __asm__("__wrap_ckpt_seconds");
void simulated_submit(Worker *worker, Transfer *transfer) __asm__("__wrap_ckpt_worker_submit");
bool simulated_is_done(Worker *worker,
                       const Transfer *transfer) __asm__("__wrap_ckpt_worker_is_done");
bool simulated_wait(Worker *worker, const Transfer *transfer,
                    double deadline) __asm__("__wrap_ckpt_worker_wait");
int real_statvfs(const char *path, struct statvfs *status) __asm__("__real_statvfs");
int simulated_statvfs(const char *path, struct statvfs *status) __asm__("__wrap_statvfs");

double simulated_seconds(void) {
  return disk.now;
}

int simulated_statvfs(const char *path, struct statvfs *status) {
  const int result = real_statvfs(path, status);
  if (disk.capacity == 0) return result;
  status->f_frsize = 1;
  status->f_bavail = (fsblkcnt_t)fmax(0, disk.capacity - (double)folder_bytes(disk.folder, "*"));
  return result;
}

static void finish(int index) {
  Transfer *transfer = disk.pending[index].transfer;
  if (transfer->cancelled && transfer->kind < TRANSFER_REMOVE)
    ckpt_fail(&transfer->failure, CKPT_ERROR_IO, "cancelled");
  else
    ckpt_transfer_carry_out(transfer, (Pacer){0});
  transfer->start = disk.now - disk.pending[index].spent;
  transfer->queued = false;
  for (disk.count--; index < disk.count; index++) disk.pending[index] = disk.pending[index + 1];
}

// The tape yields to all else. Stops early when the awaited transfer has ended.
static void pass_until(double time, const Transfer *awaited) {
  for (int i = disk.count - 1; i >= 0; i--)
    if (disk.pending[i].transfer->cancelled && disk.pending[i].work > 0) finish(i);
  while (disk.count > 0 && (!awaited || awaited->queued)) {
    int next = 0;
    for (int i = disk.count - 1; i >= 0; i--)
      if (disk.pending[i].transfer->key.kind != RECORD_TAPE) next = i;
    const double needed = disk.pending[next].work / disk.speed;
    const double seconds = fmin(needed, time - disk.now);
    disk.now += seconds;
    disk.pending[next].spent += seconds;
    disk.pending[next].work -= seconds * disk.speed;
    if (seconds < needed) return;
    finish(next);
  }
  if (!awaited) disk.now = time;
}

void simulated_submit(Worker *worker, Transfer *transfer) {
  (void)worker;
  const size_t bytes = transfer->disk->contents[transfer->key.kind].payload_bytes;
  assert_true(disk.count < MOST_PENDING);
  transfer->queued = true;
  disk.pending[disk.count].transfer = transfer;
  disk.pending[disk.count].spent = 0;
  disk.pending[disk.count++].work =
      transfer->kind < TRANSFER_REMOVE ? (double)bytes / ENTRY_BYTES : 0;
}

bool simulated_is_done(Worker *worker, const Transfer *transfer) {
  (void)worker;
  pass_until(disk.now, transfer);
  return !transfer->queued;
}

bool simulated_wait(Worker *worker, const Transfer *transfer, double deadline) {
  (void)worker;
  pass_until(deadline, transfer);
  return !transfer->queued;
}

// From this moment on, the disk has another speed. A list of them ends with a zeroed one.
typedef struct {
  Moment moment;
  double speed;
} Jump;

static int take_a_second(Model *model, Call call, int64_t step) {
  for (const Jump *jump = model->hook_data; jump && jump->speed > 0; jump++)
    if (jump->moment.call == call && jump->moment.step == step) disk.speed = jump->speed;
  if (call <= CALL_REVERSE) pass_until(disk.now + 1, NULL);
  return 0;
}

static void prepare(Model *model, const Path *folder, double speed, const Jump *jumps) {
  model_init(model, folder, STEPS);
  model->options.schedule = CKPT_MIXED;
  model->options.snapshots = SLOTS * ENTRY_BYTES / (ENTRY_BYTES + 8);
  model->options.stride = STRIDE;
  model->options.tape = CKPT_TAPE_ON_DISK;
  model->hook = take_a_second;
  model->hook_data = (void *)jumps;
  disk.now = 1;
  disk.speed = speed;
  disk.capacity = 0;
  disk.folder = &model->directory;
}

static ckpt_report conclude(Model *model, int64_t warnings) {
  model_assert_result(model);
  if (model->warnings != warnings) fail_msg("warned of '%s'", model->warning);
  const ckpt_report report = ckpt_get_report(model->handle);
  model_discard(model);
  ckpt_destroy(&model->handle);
  rmdir(model->directory.text);
  return report;
}

static ckpt_report run(Model *model, int64_t warnings) {
  model_gradient(model);
  const ckpt_report report = conclude(model, warnings);
  assert_true(report.forward_wait_seconds == 0);
  assert_int_equal(report.replayed_steps, report.predicted_replayed_steps);
  return report;
}

static int64_t predict(const Model *model, double speed) {
  const ckpt_workload workload = {STEPS,
                                  1,
                                  1,
                                  ENTRY_BYTES + 8,
                                  ENTRY_BYTES,
                                  8,
                                  .bandwidth = speed * ENTRY_BYTES,
                                  .open_ended = model->hides_steps};
  ckpt_prediction prediction;
  assert_int_equal(ckpt_predict(&model->options, &workload, &prediction), CKPT_OK);
  return prediction.replayed_steps;
}

static void a_disk_that_keeps_up_leaves_nothing_to_replay(void **state) {
  for (int i = 0; i < 8; i++) {
    Model model;
    prepare(&model, *state, 3, NULL);
    model.hides_steps = i & 1;
    model.options.stride = i & 2 ? 0 : STRIDE;
    model.options.name = i & 4 ? "named" : NULL;
    const ckpt_report report = run(&model, 0);
    assert_int_equal(report.replayed_steps, 0);
    assert_int_equal(report.tape_entries_read, STEPS - SLOTS);
    assert_true(report.reverse_wait_seconds == 0);
  }
}

static void a_slower_disk_takes_its_share_as_predicted(void **state) {
  for (int i = 0; i < 4; i++) {
    int64_t earlier = INT64_MAX;
    for (int quarters = 1; quarters <= 3; quarters++) {
      Model model;
      prepare(&model, *state, quarters / 4.0, NULL);
      model.hides_steps = i & 1;
      model.options.bandwidth = i & 2 ? disk.speed * ENTRY_BYTES : 0;
      const int64_t predicted = predict(&model, disk.speed);
      const ckpt_report report = run(&model, 0);
      assert_in_range(report.replayed_steps + STEPS / 10, predicted, predicted + STEPS / 5);
      assert_true(report.replayed_steps < earlier);
      assert_true((double)(report.replayed_steps - predicted) + report.reverse_wait_seconds <
                  STEPS / 10.0);
      earlier = report.replayed_steps;
    }
  }
}

static void the_tape_follows_a_disk_that_jumps_and_stalls(void **state) {
  enum { LONG = 10 * STRIDE };
  const Jump stall[] = {{{CALL_STEP, 300}, 1e-9}, {{CALL_STEP, 490}, 3}, {{0}, 0}};
  const Jump slower[] = {{{CALL_STEP, 300}, 0.2}, {{CALL_REVERSE, LONG - 1}, 3}, {{0}, 0}};
  const Jump faster[] = {{{CALL_STEP, 300}, 3}, {{0}, 0}};
  Model model;
  prepare(&model, *state, 3, stall);
  model.steps = LONG;
  assert_in_range(run(&model, 1).replayed_steps, STRIDE / 2, 2 * STRIDE);
  assert_contains(model.warning, "the disk has fallen behind the tape");
  prepare(&model, *state, 3, slower);
  model.steps = LONG;
  assert_in_range(run(&model, 1).tape_entries_read, STRIDE + 7 * 30, STRIDE + 8 * 50);
  prepare(&model, *state, 0.01, faster);
  model.steps = LONG;
  assert_in_range(run(&model, 1).replayed_steps, STRIDE, 4 * STRIDE);
}

static Path tape_file(const Model *model, int index) {
  Path files[FOLDER_LIMIT];
  assert_int_equal(folder_list(&model->directory, "*-tape*", files), 3);
  return files[index];
}

static void a_lost_or_damaged_entry_costs_a_replay_and_one_warning(void **state) {
  for (int harm = 0; harm < 3; harm++) {
    Model model;
    prepare(&model, *state, 3, NULL);
    model_forward(&model);
    const Path first = tape_file(&model, 0), second = tape_file(&model, 1);
    const int64_t row = folder_bytes(&model.directory, "*-tape000000000-*") / STRIDE;
    // Steps 99 and 349 are the last that are harmed.
    for (const Path *file = &first; file; file = file == &first ? &second : NULL) {
      if (harm == 0) file_flip(file, 100 * row - 12);
      if (harm == 1) assert_int_equal(truncate(file->text, 100 * row), 0);
      if (harm == 2) unlink(file->text);
    }
    model_reverse(&model);
    assert_contains(model.warning, second.text);
    const int64_t replayed = conclude(&model, 1).replayed_steps;
    if (harm == 0) assert_int_equal(replayed, 2 * 99);
    if (harm > 0) assert_in_range(replayed, 2 * (STRIDE - 1), 3 * STRIDE);
  }
}

static void an_entry_that_does_not_come_back_is_not_waited_for(void **state) {
  const Jump crawl[] = {{{CALL_REVERSE, STEPS - 1}, 0.02}, {{0}, 0}};
  Model model;
  prepare(&model, *state, 3, crawl);
  model_gradient(&model);
  assert_contains(model.warning, "too slow to bring the tape back");
  const ckpt_report report = conclude(&model, 1);
  assert_in_range(report.replayed_steps, 1, STEPS);
  assert_true(report.reverse_wait_seconds < STEPS);
}

static int watch_room(Model *model, Call call, int64_t step) {
  const int64_t limit = model->options.disk_limit + (int64_t)disk.capacity;
  model->mistakes += folder_bytes(&model->directory, "*") > limit;
  return take_a_second(model, call, step);
}

static void the_tape_keeps_to_the_room_that_snapshots_leave(void **state) {
  for (int i = 0; i < 4; i++) {
    Model model;
    prepare(&model, *state, 3, NULL);
    model.hook = watch_room;
    model.options.name = "named";
    model.hides_steps = i & 1;
    if (i & 2)
      disk.capacity = 60000;
    else
      model.options.disk_limit = 60000;
    const ckpt_report report = run(&model, 0);
    assert_int_equal(report.stride_count, STEPS / STRIDE);
    assert_in_range(report.tape_entries_read, 40, 60000 / 200);
  }
}

static int fill_the_disk(Model *model, Call call, int64_t step) {
  if (call == CALL_STEP && step == 2 * STRIDE - 10) disk.capacity = 100000;
  return take_a_second(model, call, step);
}

static void the_tape_gives_its_room_to_a_snapshot(void **state) {
  Model model;
  prepare(&model, *state, 3, NULL);
  model.hook = fill_the_disk;
  const ckpt_report report = run(&model, 0);
  assert_int_equal(report.stride_count, STEPS / STRIDE);
  assert_in_range(report.replayed_steps, STRIDE, 2 * STRIDE);
}

static void the_tape_outlasts_a_suspension(void **state) {
  for (int64_t done = 100; done < 2 * STEPS; done += 260) {
    Model model;
    prepare(&model, *state, 3, NULL);
    model.options.name = "named";
    model.suspends_after = done;
    model_resume(&model);
    assert_int_equal(model.status, CKPT_SUSPENDED);
    model.suspends_after = NEVER;
    model_resume(&model);
    // What was only in memory is lost: the end of the run, or the entry that was being written.
    const int64_t lost = done > STEPS - SLOTS && done < STEPS + SLOTS ? 2 * STRIDE : STRIDE;
    assert_in_range(conclude(&model, 0).replayed_steps, 0, done > STEPS + SLOTS ? 0 : lost);
  }
}

static void a_tape_of_another_precision_is_not_used(void **state) {
  Model model;
  prepare(&model, *state, 3, NULL);
  model.has_real = true;
  model.options.name = "named";
  model.options.tape_precision = CKPT_SINGLE;
  model_forward(&model);
  model.options.tape_precision = CKPT_DOUBLE;
  model_resume(&model);
  assert_int_equal(folder_bytes(&model.directory, "*-tape*"), 0);
  assert_int_equal(conclude(&model, 0).tape_entries_read, 0);
}

static void a_tape_that_cannot_go_to_disk_is_warned_of(void **state) {
  Model model;
  prepare(&model, *state, 3, NULL);
  model.options.strategy = CKPT_OFFLINE;
  run(&model, 1);
  assert_contains(model.warning, "a tape on disk needs the twolevel strategy");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      FOLDER_TEST(a_disk_that_keeps_up_leaves_nothing_to_replay),
      FOLDER_TEST(a_slower_disk_takes_its_share_as_predicted),
      FOLDER_TEST(the_tape_follows_a_disk_that_jumps_and_stalls),
      FOLDER_TEST(a_lost_or_damaged_entry_costs_a_replay_and_one_warning),
      FOLDER_TEST(an_entry_that_does_not_come_back_is_not_waited_for),
      FOLDER_TEST(the_tape_keeps_to_the_room_that_snapshots_leave),
      FOLDER_TEST(the_tape_gives_its_room_to_a_snapshot),
      FOLDER_TEST(the_tape_outlasts_a_suspension),
      FOLDER_TEST(a_tape_of_another_precision_is_not_used),
      FOLDER_TEST(a_tape_that_cannot_go_to_disk_is_warned_of),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
