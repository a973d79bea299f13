// nekadj bench [NAME...]
#include <string.h>

#include "app/bench/bench.h"
#include "base/parallel.h"
#include "io/system/files.h"
#include "io/text/text.h"

enum { BENCH_FORMAT = 1, NARROWEST_COLUMN = 10, TEXT_COLUMN = 18 };

static const struct {
  bool (*run)(const Job *job, json_t *root, Error *error);
  bool alone; // on rank 0, while the others sleep
  const char *title;
} BENCHES[BENCHMARKS] = {
    [BENCH_SIZES] = {bench_sizes, true, "a step at order 7, over sizes"},
    [BENCH_KERNELS] = {bench_kernels, true, "kernels, and the machine"},
    [BENCH_ORDERS] = {bench_orders, true, "a step, over orders"},
    [BENCH_SCALING] = {bench_scaling, false,
                       "weak scaling: a gradient at order 12, with times in seconds"},
    [BENCH_COUNTS] = {bench_counts, false,
                      "communication of the busiest rank in a step of that run"},
    [BENCH_MESHES] = {bench_meshes, false, "a step on a wake and on a pipe"},
    [BENCH_DESIGN] = {bench_design, true, "steps with a term or a control, over those without"}};

static void print_row(json_t *row, bool heading, Log *log) {
  char line[256] = "";
  const char *key = NULL;
  json_t *value = NULL;
  json_object_foreach(row, key, value) {
    const int width = json_is_string(value)            ? -TEXT_COLUMN
                      : strlen(key) > NARROWEST_COLUMN ? (int)strlen(key)
                                                       : NARROWEST_COLUMN;
    if (heading || json_is_string(value))
      text_append(line, sizeof line, "  %*s", width, heading ? key : json_string_value(value));
    else
      text_append(line, sizeof line, "  %*.*g", width, json_is_integer(value) ? 12 : 4,
                  json_number_value(value));
  }
  log_line(log, "%s", line);
}

// An array of objects, or one object.
static void print_table(json_t *table, Log *log) {
  if (!table) return;
  print_row(json_is_array(table) ? json_array_get(table, 0) : table, true, log);
  if (!json_is_array(table)) print_row(table, false, log);
  for (size_t i = 0; i < json_array_size(table); i++)
    print_row(json_array_get(table, i), false, log);
}

static bool run(const Job *job, Benchmark benchmark, json_t *root, Error *error) {
  Job alone = *job;
  alone.comm = MPI_COMM_SELF;
  alone.launched_ranks = 1;
  log_line(job->log, "\n%s", BENCHES[benchmark].title);
  const bool ran = BENCHES[benchmark].alone
                       ? parallel_rank(job->comm) > 0 || BENCHES[benchmark].run(&alone, root, error)
                       : BENCHES[benchmark].run(job, root, error);
  parallel_wait_idly(job->comm);
  if (!error_agree(job->comm, ran, error)) return false;
  print_table(json_object_get(root, BENCHMARK_NAMES[benchmark]), job->log);
  if (benchmark == BENCH_KERNELS) print_table(json_object_get(root, "machine"), job->log);
  return true;
}

bool command_bench(const Job *job, Error *error) {
  const Options *options = job->options;
  const bool is_writer = parallel_rank(job->comm) == 0;
  json_t *root = json_pack("{si ss si}", "format", BENCH_FORMAT, "version", NEKADJ_VERSION, "ranks",
                           job->launched_ranks);
  log_line(job->log, "nekadj bench on %d rank%s", job->launched_ranks,
           job->launched_ranks == 1 ? "" : "s");
  bool done =
      error_agree(job->comm, !is_writer || files_make_folder(options->folder, error), error);
  for (int i = 0; done && i < BENCHMARKS; i++)
    if (!options->benchmarks || options->benchmarks >> i & 1) done = run(job, i, root, error);
  const Path path = path_join(options->folder, "bench.json");
  done = done && error_agree(job->comm,
                             !is_writer || files_write(path.text, json_print, root, error), error);
  if (done && is_writer && options->json) (void)json_print(root, stdout);
  if (done) log_line(job->log, "\nresults in %s", path.text);
  json_decref(root);
  return done;
}
