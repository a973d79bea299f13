// What a run found, as the JSON of summary.json and as the closing lines on the screen. A run adds
// to it as it goes, and a later run reads it to see what the folder holds. Only
// summary_add_gradient is collective.
#ifndef NEKADJ_APP_RESULTS_SUMMARY_H
#define NEKADJ_APP_RESULTS_SUMMARY_H

#include <jansson.h>

#include "adjoint/verify/check.h"
#include "base/log.h"

typedef struct {
  bool started;
  json_t *root;
} Summary;

// Starts a summary with the sizes of the run, its solver and the time of its set-up.
void summary_start(Summary *summary, const Flow *flow, int launched_ranks, double setup_seconds);

// Adds the steps, the energy and the times of a forward sweep that has finished or failed.
void summary_add_sweep(Summary *summary, const Sweep *sweep, bool finished, double seconds);

// These add what Newton's method has reached, the energy of a flow that took no steps, and the time
// that some work took.
void summary_add_newton(Summary *summary, NewtonProgress progress);
void summary_add_state(Summary *summary, double energy);
void summary_add_seconds(Summary *summary, const char *work, double seconds);

// Adds the objective, its derivatives and the cost of the checkpointing. Collective.
void summary_add_gradient(Summary *summary, const Gradient *gradient, double seconds);

// Adds the steps at which the sweeps were resumed. Call it after both, or as far as they came.
void summary_add_resumption(Summary *summary, const Trajectory *trajectory);

// Adds the findings of `check`.
void summary_add_check(Summary *summary, const Check *check);

// Tells whether `check` has reached this verdict.
bool summary_has_verdict(const Summary *summary, Verdict verdict);

// Returns the bound on a derivative that `check` found to be zero, or NaN.
double summary_zero_bound(const Summary *summary, const char *control);

// Prints the closing lines: the energy, the objective and its derivatives.
void summary_print(const Summary *summary, Log *log);

// Writes summary.json. `failure` is NULL for a run that is done. One that failed or was suspended
// reports no gradient.
bool summary_write(Summary *summary, const Error *failure, const char *folder, Error *error);

// Writes summary.json with the results so far, and the status "running".
bool summary_write_running(Summary *summary, const char *folder, Error *error);

// Reads a folder's summary, and returns an empty one if it cannot.
Summary summary_read(const char *folder);

// Tells whether the folder holds a finished result.
bool summary_says_done(const char *folder);

void summary_free(Summary *summary);

#endif
