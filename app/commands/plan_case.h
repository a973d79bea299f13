// The trial run by which `plan` and `bench` measure a case: a few steps of each kind, and one write
// to disk.
#ifndef NEKADJ_APP_COMMANDS_PLAN_CASE_H
#define NEKADJ_APP_COMMANDS_PLAN_CASE_H

#include "app/commands/plan.h"
#include "app/job.h"

// Fills in the plan's sizes and times, and its number of steps if it has none yet. It leaves no
// file. Collective.
bool plan_measure(const Job *job, Plan *plan, Error *error);

#endif
