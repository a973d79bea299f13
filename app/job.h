// The program's commands, and the Job that `main` gives to the one that was asked for.
// docs/reference/output.md describes them for users. All are collective.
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

// Runs a case, and takes its gradient if it has an objective.
bool command_run(const Job *job, Error *error);

// Checks a case's gradient against finite differences.
bool command_check(const Job *job, Error *error);

// Searches for the controls that give the best objective.
bool command_optimize(const Job *job, Error *error);

// Finds the disturbances of a base flow that grow the most over a given time.
bool command_growth(const Job *job, Error *error);

// Finds the leading eigenmodes of a base flow.
bool command_eigen(const Job *job, Error *error);

// Finds a steady flow, stable or not, and takes its gradient if the case has an objective.
bool command_steady(const Job *job, Error *error);

// Finds a periodic flow and its period.
bool command_orbit(const Job *job, Error *error);

// Finds the harmonic forces that a base flow amplifies the most.
bool command_resolvent(const Job *job, Error *error);

// Predicts a run's memory, disk and time. A job without settings plans for the numbers of the
// command line.
bool command_plan(const Job *job, Error *error);

// Runs the benchmarks. Its job has no settings.
bool command_bench(const Job *job, Error *error);

#endif
