// Whether a flow is forced, by sources or boundary data that depend on time, and whether those
// repeat with a given period. The search for a periodic flow asks.
#ifndef NEKADJ_ADJOINT_NEWTON_FORCING_H
#define NEKADJ_ADJOINT_NEWTON_FORCING_H

#include "sem/stepping/flow_data.h"

// Not collective.
bool forcing_is_unsteady(const FlowData *data);

// Collective. Refuses a period after which the data differ, at a few instants. The sources are
// taken at these values of all fields.
bool forcing_check_period(FlowData *data, const double *values, double period, Error *error);

#endif
