#include "app/output/profile.h"

#include <inttypes.h>
#include <string.h>

#include "base/parallel.h"
#include "io/profile/profile_files.h"
#include "io/system/files.h"

enum { LONGEST_PATH = 512, NAME_WIDTH = 44, MOST_PRINTED_STRIDES = 12 };
// Rows below this share of the run are left to the files.
static const double LEAST_PRINTED = 1e-3;

typedef struct {
  double least, mean, most;
} Spread;

static Spread spread_of(MPI_Comm comm, double value) {
  return (Spread){-parallel_max(comm, -value), parallel_sum(comm, value) / parallel_size(comm),
                  parallel_max(comm, value)};
}

static void print_row(Log *log, int depth, const char *name, int64_t calls, Spread spread) {
  log_line(log, "%*s%-*s %9" PRId64 " %10.4g %10.4g %10.4g", 2 * depth, "", NAME_WIDTH - 2 * depth,
           name, calls, spread.least, spread.mean, spread.most);
}

static void print_heading(Log *log, const char *what, const char *count) {
  log_line(log, "\n%-*s %9s %10s %10s %10s", NAME_WIDTH, what, count, "minimum", "mean", "maximum");
}

// Depth first; zero after the last.
static int next_timer(const Timer *timers, int index) {
  if (timers[index].first_child) return timers[index].first_child;
  while (index >= THREADS && !timers[index].next_sibling) index = timers[index].parent;
  return index < THREADS ? 0 : timers[index].next_sibling;
}

static double seconds_on_path(const Profiler *profiler, int thread, const char *wanted) {
  char path[LONGEST_PATH];
  for (int index = THREADS; index < profiler->timer_count; index++) {
    profiler_path(profiler, index, "/", path, sizeof path);
    if (profiler->timers[index].thread == thread && !strcmp(path, wanted))
      return profiler->timers[index].seconds;
  }
  return 0;
}

// The paths are those of rank 0. The other ranks look each up among their own.
static void report_thread(const Job *job, int thread, json_t *rows) {
  const Profiler *profiler = job->profiler;
  const Timer *timers = profiler->timers;
  const bool leads = parallel_rank(job->comm) == 0;
  if (timers[thread].first_child)
    print_heading(job->log,
                  thread == THREAD_MAIN ? "seconds, over the ranks" : "seconds in the I/O thread",
                  "calls");
  for (int index = thread;;) {
    char path[LONGEST_PATH] = "";
    index = leads ? next_timer(timers, index) : thread;
    profiler_path(profiler, index, "/", path, sizeof path);
    MPI_Bcast(path, sizeof path, MPI_CHAR, 0, job->comm);
    if (!path[0]) return;
    const Spread spread = spread_of(job->comm, seconds_on_path(profiler, thread, path));
    int depth = 1;
    for (const char *c = path; *c; c++) depth += *c == '/';
    if (thread == THREAD_IO || spread.most >= LEAST_PRINTED * timers[thread].seconds)
      print_row(job->log, depth, timers[index].name, timers[index].calls, spread);
    json_array_append_new(rows, json_pack("{ss sI sf sf sf}", "path", path, "calls",
                                          (json_int_t)timers[index].calls, "min", spread.least,
                                          "mean", spread.mean, "max", spread.most));
  }
}

static void report_totals(const Job *job) {
  const Profiler *profiler = job->profiler;
  int64_t calls = 0;
  double seconds = 0;
  for (const Timer *timer = profiler->timers; timer < profiler->timers + profiler->timer_count;
       timer++) {
    if (strncmp(timer->name, "MPI_", 4) != 0) continue;
    calls += timer->calls;
    seconds += timer->seconds;
  }
  print_row(job->log, 0, "in MPI, within the above", calls, spread_of(job->comm, seconds));
  print_row(job->log, 0, "in all", 1, spread_of(job->comm, profiler->timers[THREAD_MAIN].seconds));
}

static void report_strides(const Job *job, Strides strides) {
  if (strides.count < 2) return;
  log_line(job->log, "\n%-*s %9s %10s %10s %10s", NAME_WIDTH, "seconds, on the slowest rank",
           "steps", PHASE_NAMES[0], PHASE_NAMES[1], PHASE_NAMES[2]);
  for (int64_t i = 0, first = 0; i < strides.count && i < MOST_PRINTED_STRIDES;
       first += strides.lengths[i++]) {
    PhaseTimes times = profiler_sum_steps(job->profiler, first, strides.lengths[i]);
    MPI_Allreduce(MPI_IN_PLACE, times.seconds, PHASES, MPI_DOUBLE, MPI_MAX, job->comm);
    char name[32];
    snprintf(name, sizeof name, "stride %" PRId64, i + 1);
    print_row(job->log, 1, name, strides.lengths[i],
              (Spread){times.seconds[0], times.seconds[1], times.seconds[2]});
  }
  if (strides.count > MOST_PRINTED_STRIDES)
    log_line(job->log, "  and %" PRId64 " more in the profile files",
             strides.count - MOST_PRINTED_STRIDES);
}

static void report_counters(const Job *job) {
  const Profiler *profiler = job->profiler;
  int count = profiler->counter_count;
  MPI_Bcast(&count, 1, MPI_INT, 0, job->comm);
  if (count > 0) print_heading(job->log, "totals, over the ranks", "events");
  for (int i = 0; i < count; i++) {
    char name[PROFILE_NAME] = "";
    if (i < profiler->counter_count) snprintf(name, sizeof name, "%s", profiler->counters[i].name);
    MPI_Bcast(name, sizeof name, MPI_CHAR, 0, job->comm);
    const Counter counter = profiler_counter(profiler, name);
    print_row(job->log, 1, name, counter.count, spread_of(job->comm, counter.sum));
  }
}

void profile_report(const Job *job, const Trajectory *trajectory, const char *folder,
                    json_t *summary) {
  if (!job->profiler) return;
  profiler_stop(job->profiler);
  const ckpt_report report =
      trajectory ? ckpt_get_report(trajectory->checkpoints) : (ckpt_report){0};
  const Strides strides = {report.stride_count, report.strides};
  Error error;
  if (job->options->profile) {
    json_t *rows[THREADS] = {json_array(), json_array()};
    report_thread(job, THREAD_MAIN, rows[THREAD_MAIN]);
    report_totals(job);
    report_thread(job, THREAD_IO, rows[THREAD_IO]);
    report_strides(job, strides);
    report_counters(job);
    json_object_set_new(summary, "profile", rows[THREAD_MAIN]);
    json_object_set_new(summary, "profile_io", rows[THREAD_IO]);
    if (!error_agree(
            job->comm,
            profile_write_tau(job->profiler, strides, folder, parallel_rank(job->comm), &error),
            &error))
      log_warning(job->log, "%s", error.message);
  }
  if (!job->options->trace) return;
  if (!profile_write_trace(job->profiler, job->comm, path_join(folder, "trace.json").text, &error))
    log_warning(job->log, "%s", error.message);
  if (job->profiler->span_count > MOST_SPANS)
    log_warning(job->log, "trace.json holds only the first %d calls of each rank", MOST_SPANS);
}
