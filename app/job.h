// The commands, and what each is given. All are collective.
#ifndef NEKADJ_APP_JOB_H
#define NEKADJ_APP_JOB_H

#include "app/options.h"
#include "base/profiler.h"
#include "lib/case/settings.h"

typedef struct {
  MPI_Comm comm; // the ranks that the mesh can feed
  int launched_ranks;
  double start_seconds;
  Log *log;
  Profiler *profiler; // NULL unless one is asked for
  const Options *options;
  const Settings *settings;
} Job;

bool command_run(const Job *job, Error *error);
bool command_check(const Job *job, Error *error);
bool command_optimize(const Job *job, Error *error);
bool command_growth(const Job *job, Error *error);
bool command_eigen(const Job *job, Error *error);

// A job without settings plans for bare numbers.
bool command_plan(const Job *job, Error *error);

// Its job has no settings.
bool command_bench(const Job *job, Error *error);

#endif
