// The inverse of the linearized flow in two dimensions, with a complex shift s:
//
//   (s B - J) u - D' p = load,   D u = 0,
//
// for the free values of all fields, and without a mean at a fixed flow rate. J is that of
// jacobian.h. Newton's method, `eigen` and `resolvent` use it. Everything here is collective,
// unless it says otherwise.
//
// Each element's inner nodes and pressures are condensed out, but for one pressure, and the rest is
// factored. In a closed domain one pressure is pinned, where a step takes out the mean. On curved
// elements the two differ by the error of the quadrature.
#ifndef NEKADJ_SEM_LINEAR_FACTORED_OPERATOR_H
#define NEKADJ_SEM_LINEAR_FACTORED_OPERATOR_H

#include "sem/linear/complex_field.h"
#include "sem/stepping/flow.h"

typedef struct FactoredOperator FactoredOperator;

// Not collective. Estimates the bytes that are spread over the ranks, and those on the first.
typedef struct {
  double spread, first;
} FactorBytes;
FactorBytes factored_operator_bytes(double elements, int order, int components);

// Not collective. Whether the flow's linearization is factored: in 2D, unless its steps iterate.
static inline bool factored_operator_suits(int dimension, const SolverMethods *solver) {
  return dimension == 2 && solver->exact;
}

// The flow, which is not subcycled, outlives the operator. Its mesh may move.
bool factored_operator_create(const Flow *flow, FactoredOperator **created, Error *error);

void factored_operator_destroy(FactoredOperator **self);

// Factors it about a state, in place of any earlier one.
bool factored_operator_factor(FactoredOperator *self, const FlowState *base, double complex shift,
                              Error *error);

// Solves with it, or with its plain transpose. The load and the result may be the same arrays.
bool factored_operator_solve(FactoredOperator *self, bool transposed, ComplexField load,
                             ComplexField result, Error *error);

#endif
