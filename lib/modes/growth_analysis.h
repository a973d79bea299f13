// The disturbances of a case's base flow that grow the most. The command `growth` and the library
// call these in the order of this file, and between them those of modal.h. Only the two that search
// are collective.
#ifndef NEKADJ_LIB_MODES_GROWTH_ANALYSIS_H
#define NEKADJ_LIB_MODES_GROWTH_ANALYSIS_H

#include "adjoint/stability/growth.h"
#include "lib/modes/modal.h"

typedef struct {
  Modal modal;
  Growth growth;
} GrowthAnalysis;

// Reads [MODES] into a zeroed analysis.
bool growth_analysis_read(GrowthAnalysis *self, const Settings *settings, Log *log, Error *error);

Workspace growth_analysis_workspace(const GrowthAnalysis *self);

// Once the run is linearized, and does not repeat, declares the search's parts.
bool growth_analysis_prepare(GrowthAnalysis *self, Error *error);

// Finds the modes, or goes on from the parts, and logs them.
bool growth_analysis_find(GrowthAnalysis *self, Error *error);

// Adds the fields that have been found so far.
void growth_analysis_add_fields(const GrowthAnalysis *self, Datasets *list);

#endif
