// A quick search for the leading modes of a frozen flow in 2D, by long implicit steps with the
// factored operator. spectrum.c tries it first on a large mesh. Everything here is collective,
// unless it says otherwise.
//
// Its map is two steps of the (2, 2) Pade approximant of the exponential, each as long as about a
// hundred of the flow's own, and then a few of those, which damp the stiff modes. The approximant
// has modulus 1 along the whole imaginary axis. So a mode that is too fast for it keeps the sign of
// its growth rate, and only seems nearer to neutral than it is, by a known factor. That gives a
// bound on the growth rates of all other modes, by which the caller can tell whether to trust the
// survey.
#ifndef NEKADJ_ADJOINT_STABILITY_SURVEY_H
#define NEKADJ_ADJOINT_STABILITY_SURVEY_H

#include "adjoint/krylov/packing.h"
#include "adjoint/krylov/ritz.h"
#include "adjoint/stability/eigenmode.h"
#include "adjoint/stability/linear_run.h"
#include "sem/linear/factored_operator.h"

typedef struct {
  LinearRun *run;
  int count;   // of the wanted modes
  double step; // the implicit one
  Arnoldi arnoldi;
  PackedField values;
  ComplexField work;
  FactoredOperator *factored; // the caller's, while it searches
} Survey;

// Not collective. Whether a mesh of so many points is worth one, and the arrays of all fields that
// it keeps.
bool survey_is_worthwhile(double points);
int survey_field_count(int count);

// Declares all that it needs to go on among the parts, in whose pool it lives. It must not move.
bool survey_init(Survey *self, LinearRun *run, int count, StateParts *parts, Error *error);

// Factors the operator for itself, and searches, or goes on from the parts. Not converging within a
// few hundred iterations is no failure.
bool survey_search(Survey *self, FactoredOperator *factored, bool *converged, Error *error);

// After that, gives a rough mode.
bool survey_describe(Survey *self, int index, Eigenmode *mode, Error *error);

// Not collective. Whether an exact eigenvalue is the one that the survey has found at this index.
bool survey_has_found(const Survey *self, int index, double complex eigenvalue);

// Gives a growth rate that no mode beyond the wanted ones exceeds.
bool survey_bound_others(Survey *self, double *bound, Error *error);

#endif
