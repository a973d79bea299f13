// Small changes of one number, to differentiate a case's expressions by it. Only the expressions
// are differenced, never the flow. Everything here is collective.
#ifndef NEKADJ_ADJOINT_NUDGE_H
#define NEKADJ_ADJOINT_NUDGE_H

#include "adjoint/design.h"

// A number that the case's functions and coefficients give as they are now.
typedef bool (*Reading)(void *context, const Coefficients *coefficients, double *value,
                        Error *error);

// Takes the reading with `offset` added to a control, and then puts the control back.
bool nudge_read(const Design *design, int control, double offset, Reading reading, void *context,
                double *value, Error *error);

// The central difference of a reading, over twice the step.
bool nudge_slope(const Design *design, int control, double step, Reading reading, void *context,
                 double *slope, Error *error);

// A step for such differences. `scratch` is a field.
double nudge_step(const Design *design, int control, double *scratch);

#endif
