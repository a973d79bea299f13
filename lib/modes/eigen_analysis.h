// The leading eigenmodes of a case's base flow, with their adjoints and sensitivities. The command
// `eigen` and the library call these in the order of this file, and between them those of modal.h.
// Only the two that search are collective.
#ifndef NEKADJ_LIB_MODES_EIGEN_ANALYSIS_H
#define NEKADJ_LIB_MODES_EIGEN_ANALYSIS_H

#include "adjoint/stability/mode_sensitivity.h"
#include "lib/modes/modal.h"

typedef struct {
  Modal modal;
  bool with_adjoint, with_sensitivity;
  MarchSizes march;
  Spectrum spectrum;
  ModeSensitivities sensitivities;
} EigenAnalysis;

// What one side's modes, eigenvalues, multipliers and residuals are called. The keys end with NULL.
typedef struct {
  const char *family, *keys[4];
} SideNames;
extern const SideNames EIGEN_NAMES[SIDES];

// Reads [MODES] into a zeroed analysis. It may shorten the steps that the flow is to take.
bool eigen_analysis_read(EigenAnalysis *self, const Settings *settings, Stepping *stepping,
                         Log *log, Error *error);

Workspace eigen_analysis_workspace(const EigenAnalysis *self);

// Once the run is linearized, and repeats, declares the search's parts.
bool eigen_analysis_prepare(EigenAnalysis *self, Error *error);

// Finds the modes, or goes on from the parts, and logs them.
bool eigen_analysis_find(EigenAnalysis *self, Error *error);

// Adds the fields that have been found so far.
void eigen_analysis_add_fields(const EigenAnalysis *self, Datasets *list);

// Frees all but the Modal.
void eigen_analysis_free(EigenAnalysis *self);

#endif
