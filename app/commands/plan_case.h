// Measures what a plan needs to know of a case: a few steps of each kind, and one write to disk.
#ifndef NEKADJ_APP_COMMANDS_PLAN_CASE_H
#define NEKADJ_APP_COMMANDS_PLAN_CASE_H

#include "app/commands/plan.h"
#include "app/job.h"

// Collective. The steps are counted or estimated only if the plan has none yet. It leaves no file.
bool plan_measure(const Job *job, Plan *plan, Error *error);

#endif
