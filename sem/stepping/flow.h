// The incompressible Navier-Stokes equations and the scalars that they carry, one step at a time:
// backward differences with extrapolated convection (BDFk/EXTk) or subcycled convection, and a
// pressure correction in the P_N - P_(N-2) spaces. Sweeps, tangents and adjoints call it.
// The type Flow and the solves within a step are in flow_solves.h. Everything here is collective.
//
// A step depends on nothing but the flow's data and the state that it is given. So a replay from a
// saved state gives the same bits, and several states may be advanced in turn.
#ifndef NEKADJ_SEM_STEPPING_FLOW_H
#define NEKADJ_SEM_STEPPING_FLOW_H

#include "sem/stepping/flow_solves.h"

// The flow's arrays live in the pool. The operators outlive it.
bool flow_init(Flow *flow, Pool *pool, const Operators *operators, const Stepping *stepping,
               Error *error);

// Brings the flow, and its copies, up to date after its operators have followed the mesh. Its data
// must then be revised.
bool flow_follow_mesh(const Flow *flow, Error *error);

// Not collective. Declares a state for flow_step, as flow_state_init does.
void flow_create_state(const Flow *flow, Pool *pool, FlowState *state);

// How many pressures a history has: in a flow's state, where each adds to every snapshot, and in
// that of a tangent or an adjoint.
enum { FLOW_HISTORY = 4, LINEAR_HISTORY = 12 };

// Not collective. Declares a history among the parts, if the solver has a use for one.
void flow_keep_history(const Flow *flow, StateParts *parts, int count, PressureHistory *history);

// Puts a state at step 0, with these values of all fields.
void flow_start(const Flow *flow, FlowState *state, const double *values);

// Advances a state by one step.
bool flow_step(const Flow *flow, FlowState *state, Error *error);

// The implicit part of a step, which the tangent and the continuous adjoint share. `load` holds the
// explicit terms f, and is used up.
bool flow_advance(const Flow *flow, FlowState *state, double *load, StepData data, Error *error);

#endif
