// The rules by which a resumed run takes its steps. It must take those of its first run, and find
// the parts that its checkpoints have. Version 0.1.0 chose variable steps without looking ahead,
// and kept no history of pressure solves, so a run's identity says which rules it began with.
#ifndef NEKADJ_APP_RESUME_STEP_RULE_H
#define NEKADJ_APP_RESUME_STEP_RULE_H

#include "app/resume/folder.h"
#include "lib/simulation.h"

// Gives the flow the rules of the run or search that it continues, if any, and adds them to the
// identity. Call it between folder_open and folder_begin. Collective.
bool step_rule_settle(const Folder *folder, Identity *identity, Simulation *simulation,
                      Error *error);

#endif
