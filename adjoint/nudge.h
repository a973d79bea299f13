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

// A reading is differenced over a step and over half of it: these are the offsets, in steps.
enum { NUDGES = 4 };
extern const double NUDGE_OFFSETS[NUDGES];

// Not collective. The slope, to fourth order, from readings at those offsets. `size` is the sum of
// the magnitudes of a reading's terms. Fails if the two differences disagree, as they do at a jump.
bool nudge_combine(const Design *design, int control, double step, const double values[NUDGES],
                   double size, double *slope, Error *error);

// Takes the readings, which leave their `size`, and combines them; over shorter steps if need be.
bool nudge_slope(const Design *design, int control, double step, Reading reading, void *context,
                 const double *size, double *slope, Error *error);

// A step for such differences. `scratch` is a field.
double nudge_step(const Design *design, int control, double *scratch);

#endif
