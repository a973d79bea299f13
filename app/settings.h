// A case file, turned into the plain structs that the solver and its adjoint take.
#ifndef NEKADJ_APP_SETTINGS_H
#define NEKADJ_APP_SETTINGS_H

#include <nekadj/checkpoint.h>

#include "adjoint/goal.h"
#include "base/log.h"
#include "base/pool.h"
#include "io/case_file.h"
#include "sem/box.h"
#include "sem/problem.h"

// When to write fields along the way. Both are zero for never.
typedef struct {
  int64_t every_steps;
  double every_time;
} WriteRule;

typedef struct {
  Pool pool;
  CaseFile *file; // for messages about a key, and the record of the case as it was run
  int order;
  Box box;
  Problem problem;
  VectorFunction initial;
  WriteRule write;
  bool has_objective;
  Goal goal;
  ckpt_options checkpoint; // directory is NULL unless the case names one
  double wall_seconds;     // 0: no limit
} Settings;

// Collective: rank 0 reads the file. Each override is "SECTION.key=value".
bool settings_read(MPI_Comm comm, const char *path, int override_count,
                   const char *const *overrides, Log *log, Settings **settings, Error *error);

// Not collective. The same from a parsed file, which it takes over, even if it fails.
bool settings_create(CaseFile **file, Settings **settings, Error *error);

void settings_destroy(Settings **settings);

#endif
