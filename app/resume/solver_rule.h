// When `solver = auto` does without the planar solver that lib/discretization.h would choose: if
// its factors do not fit in memory, or if the run to be resumed began with the iterative solver. A
// replay must have the bits of its first run, so a run's identity names its solver.
#ifndef NEKADJ_APP_RESUME_SOLVER_RULE_H
#define NEKADJ_APP_RESUME_SOLVER_RULE_H

#include "app/options.h"
#include "lib/case/settings.h"

// Gives the settings the iterative solver in those cases. Call it before anything is built.
// Collective.
void solver_rule_settle(MPI_Comm comm, const Options *options, Settings *settings);

#endif
