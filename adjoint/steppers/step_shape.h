// What the two solves of a step add to the derivative by the mesh's shape. The discrete adjoint
// calls it, in the order of this file.
//
// Let lambda be the adjoint of the right side, psi that of the constraint D u = 0, and z the field
// M B^-1 times the adjoint of u*. With every field held, the geometry then enters through
//
//   psi' D u - phi' D z + z' B (u* - u)  +  p*' D lambda - lambda' (beta B + nu A) u*.
#ifndef NEKADJ_ADJOINT_STEPPERS_STEP_SHAPE_H
#define NEKADJ_ADJOINT_STEPPERS_STEP_SHAPE_H

#include "sem/space/shape_load.h"
#include "sem/stepping/flow.h"

typedef struct StepShape StepShape;

// `solution` is where the adjoint keeps u*. It lives in the parts' pool, and adds to them what it
// takes of a state. Check the pool after.
StepShape *step_shape_create(const Flow *flow, const ShapeLoad *load, const double *solution,
                             StateParts *parts);

// Keeps what the step to reverse next has ended with.
void step_shape_take_state(const StepShape *self, const FlowState *later);

// Collective. Takes the adjoint of u*, a load, and psi, which must last until the next call.
void step_shape_take_projection(StepShape *self, const double *by_solution, const double *psi);

// Collective. `by_rate` is this rank's part of the step's derivative by a fixed flow rate. It also
// adds D lambda to `by_pressure`, unless that is NULL, since it has the slopes for that.
void step_shape_add_solves(const StepShape *self, double beta, const double *lambda, double by_rate,
                           double *by_pressure);

// After the last step, completes the shape load.
void step_shape_finish(const StepShape *self);

#endif
