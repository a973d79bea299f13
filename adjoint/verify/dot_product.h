// The dot-product test, for check.c: the tangent and the discrete adjoint must give the same
// directional derivative, to rounding.
#ifndef NEKADJ_ADJOINT_VERIFY_DOT_PRODUCT_H
#define NEKADJ_ADJOINT_VERIFY_DOT_PRODUCT_H

#include "adjoint/steppers/adjoint.h"
#include "sem/stepping/sweep.h"

// Collective. After the adjoint's reverse sweep, whose steps this sweep repeats.
// Changes all the data that a control reaches at once, and gives the relative gap.
bool dot_product_test(Sweep *sweep, const Objective *objective, const Sensitivity *found,
                      double *gap, Error *error);

#endif
