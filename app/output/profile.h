// What --profile and --trace give at the end of a run.
#ifndef NEKADJ_APP_OUTPUT_PROFILE_H
#define NEKADJ_APP_OUTPUT_PROFILE_H

#include <jansson.h>

#include "adjoint/gradient/trajectory.h"
#include "app/job.h"

// Collective, and does nothing without a profiler. Prints the tree, adds it to the summary, and
// writes the files. The trajectory may be NULL. A failure is only worth a warning.
void profile_report(const Job *job, const Trajectory *trajectory, const char *folder,
                    json_t *summary);

#endif
