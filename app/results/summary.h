// What a run found, for summary.json and for the closing lines.
#ifndef NEKADJ_APP_RESULTS_SUMMARY_H
#define NEKADJ_APP_RESULTS_SUMMARY_H

#include <jansson.h>

#include "adjoint/verify/check.h"
#include "base/log.h"

typedef struct {
  bool started;
  json_t *root;
} Summary;

void summary_start(Summary *summary, const Flow *flow, int launched_ranks, double setup_seconds);

// Of a sweep that has finished, or has failed.
void summary_add_sweep(Summary *summary, const Sweep *sweep, bool finished, double seconds);

// Collective.
void summary_add_gradient(Summary *summary, const Gradient *gradient, double seconds);

// After both sweeps, or as far as they came.
void summary_add_resumption(Summary *summary, const Trajectory *trajectory);

void summary_add_check(Summary *summary, const Check *check);
bool summary_has_verdict(const Summary *summary, Verdict verdict);

void summary_print(const Summary *summary, Log *log);

// `failure` is NULL for a run that is done. One that failed or was suspended reports no gradient.
bool summary_write(Summary *summary, const Error *failure, const char *folder, Error *error);

// An empty summary if the folder has none that can be read.
Summary summary_read(const char *folder);

// Whether the folder holds a finished result.
bool summary_says_done(const char *folder);

void summary_free(Summary *summary);

#endif
