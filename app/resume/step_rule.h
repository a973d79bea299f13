// The rule by which a resumed run chooses its variable steps. A replay must take the steps of its
// first run, and version 0.1.0 chose them without looking ahead, so a run's identity says which
// rule it began with.
#ifndef NEKADJ_APP_RESUME_STEP_RULE_H
#define NEKADJ_APP_RESUME_STEP_RULE_H

#include "app/resume/folder.h"

// Gives the flow the rule of the run or search that it continues, if any, and adds the rule to the
// identity. Call it between folder_open and folder_begin. Collective.
bool step_rule_settle(const Folder *folder, Identity *identity, Flow *flow, Error *error);

#endif
