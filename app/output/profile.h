// The report that --profile and --trace give at the end of a run: a tree of timers on the screen
// and in the summary, and files for other tools.
#ifndef NEKADJ_APP_OUTPUT_PROFILE_H
#define NEKADJ_APP_OUTPUT_PROFILE_H

#include <jansson.h>

#include "adjoint/gradient/trajectory.h"
#include "app/job.h"

// Prints the tree, adds it to the summary, and writes the files; without a profiler it does
// nothing. The trajectory may be NULL. A failure gives only a warning. Collective.
void profile_report(const Job *job, const Trajectory *trajectory, const char *folder,
                    json_t *summary);

#endif
