// The command line, which `main` parses into a command and its options. Nothing here is collective.
#ifndef NEKADJ_APP_OPTIONS_H
#define NEKADJ_APP_OPTIONS_H

#include "base/pool.h"

typedef enum {
  COMMAND_RUN,
  COMMAND_CHECK,
  COMMAND_OPTIMIZE,
  COMMAND_GROWTH,
  COMMAND_EIGEN,
  COMMAND_STEADY,
  COMMAND_ORBIT,
  COMMAND_RESOLVENT,
  COMMAND_PLAN,
  COMMAND_BENCH,
  COMMAND_HELP,
  COMMAND_VERSION
} Command;

// The options that give `plan` its numbers.
typedef enum {
  NUMBER_STEPS,
  NUMBER_SNAPSHOTS,
  NUMBER_SIZE,
  NUMBER_TAPE_SIZE,
  NUMBER_BANDWIDTH,
  NUMBER_STEP_TIME,
  NUMBER_ADJOINT_TIME,
  NUMBER_COUNT
} PlanNumber;

extern const char *const NUMBER_OPTIONS[NUMBER_COUNT];

typedef enum {
  BENCH_SIZES,
  BENCH_KERNELS,
  BENCH_ORDERS,
  BENCH_SCALING,
  BENCH_COUNTS,
  BENCH_MESHES,
  BENCH_DESIGN,
  BENCHMARKS
} Benchmark;

extern const char *const BENCHMARK_NAMES[BENCHMARKS];

typedef struct {
  Command command;
  const char *case_path; // `bench` has none, and `plan` can do without
  const char *folder;
  int override_count;
  const char **overrides;
  bool quiet, resume, fresh, pointwise, json, rerun, open_ended, profile, trace;
  unsigned benchmarks;               // a bit for each that is named
  const char *numbers[NUMBER_COUNT]; // as typed, or NULL
} Options;

extern const char USAGE[];

// Parses the program's arguments. The options point into the arguments and the pool.
bool options_parse(int count, char **arguments, Pool *pool, Options *options, Error *error);

// Returns the command's name, such as "nekadj check --pointwise". Stored runs hold it.
const char *options_command_name(const Options *options);

// Tells whether the command saves all of its work in search.state, and resumes no sweep.
bool options_command_searches(const Options *options);

#endif
