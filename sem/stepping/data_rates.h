// How fast a problem's data change as the controls that are numbers do, for the tangent. The
// functions know only the transposes of their derivatives, which are asked node by node, so a rate
// is exact but dearer than a sample. Nothing here communicates.
#ifndef NEKADJ_SEM_STEPPING_DATA_RATES_H
#define NEKADJ_SEM_STEPPING_DATA_RATES_H

#include "sem/stepping/flow_data.h"
#include "sem/stepping/flow_state.h"

typedef struct {
  int count;           // of controls
  const double *rates; // [control]: of each number, and of each signal at the time in question
  double *slopes;      // [control]: scratch
} ControlRates;

// These add to one field's array the rate of its initial values, of its source at a state, or of
// its boundary values at a time.
bool data_rates_add_initial(const Field *field, ControlRates controls, double time, double *values,
                            Error *error);
bool data_rates_add_source(const Field *field, ControlRates controls, const FlowState *state,
                           double *values, Error *error);
bool data_rates_add_boundary(const Field *field, ControlRates controls, double time, double *values,
                             Error *error);

#endif
