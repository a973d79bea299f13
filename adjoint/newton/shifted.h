// Solves the flow's linearization about a state that stands still, with a complex shift s:
//
//   (s B - J) x - D' p = load,
//
// for a change x that the flow admits, or the same with J transposed. Newton's method, its adjoint,
// the resolvent and the sensitivity of a mode call it. In 2D it factors the matrix, and otherwise
// it uses GMRES on time steps. Everything here is collective.
#ifndef NEKADJ_ADJOINT_NEWTON_SHIFTED_H
#define NEKADJ_ADJOINT_NEWTON_SHIFTED_H

#include "adjoint/newton/newton.h"
#include "base/watch.h"
#include "sem/linear/complex_field.h"
#include "sem/linear/jacobian.h"

typedef struct ShiftedSolver ShiftedSolver;

typedef struct {
  MarchSizes march;
  bool is_complex; // if not, shifts and loads are real
  // A solve by GMRES declares itself among these, and rests, so that it can be resumed: see
  // gmres.h. Their pool outlives the solver, as the watch does.
  StateParts *parts;
  const Watch *watch;
  double *room;               // optional, for the basis of GMRES: likewise
  const Conserved *conserved; // optional, if it is real: means that x is to lack, whatever the load
} ShiftedPlan;

// Not collective. The arrays of all fields that a real solver keeps; a complex one has twice as
// many. One that does not factor also has a state.
int shifted_field_count(bool factors, MarchSizes march);

// The flow, which is not subcycled, outlives the solver. Its mesh may move.
bool shifted_create(const Flow *flow, ShiftedPlan plan, ShiftedSolver **created, Error *error);

void shifted_destroy(ShiftedSolver **self);

// Sets the base's values, which must last as long as they are used, and the shift.
bool shifted_prepare(ShiftedSolver *self, const double *base, double complex shift, Error *error);

typedef struct {
  bool transposed;
  double tolerance; // on the L2 norm of the residual, over that of the load
  double reduction; // what the solve has reached; falling short is no failure
} ShiftedSolve;

// Replaces a load by the solution.
bool shifted_solve(ShiftedSolver *self, ShiftedSolve *solve, ComplexField field, Error *error);

// Not collective. Fails unless a solve has come near enough to its tolerance for a result.
bool shifted_check(const ShiftedSolver *self, ShiftedSolve solve, Error *error);

#endif
