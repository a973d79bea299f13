// A fixed flow rate: a uniform force along a periodic axis, as strong at each step as it takes to
// hold the mean velocity. The flow's step and the discrete adjoint call it.
//
// The solves are linear. So if (w, q) is what they make of a unit force alone, a step adds a w to
// its velocity and a q to its pressure, with the a that gives the mean. That is affine in the
// state, and a tangent or a continuous adjoint does the same with its own mean.
//
// Without a fixed flow rate, nothing here has an effect. Everything is collective, unless it says
// otherwise.
#ifndef NEKADJ_SEM_STEPPING_FLOW_RATE_H
#define NEKADJ_SEM_STEPPING_FLOW_RATE_H

#include "sem/stepping/flow_solves.h"

// Refuses an axis along which the mesh is not periodic.
bool flow_rate_check(const Space *space, FlowRate rate, Error *error);

// Gives the flow its `response`, which lives in the pool.
bool flow_rate_prepare(Flow *flow, Pool *pool, Error *error);

// Measures the mesh for it, and forgets the last response.
bool flow_rate_follow_mesh(const Flow *flow, Error *error);

// The mean of a velocity along the axis; and, not collective, load += B force along it.
double flow_rate_mean(const Flow *flow, const double *velocity);
void flow_rate_add_uniform(const Flow *flow, double force, double *load);

// Not collective. Adds the state's driving force to a load. A step starts from the last one's
// force, so that its solves, and the errors of the response, are left only a small change.
void flow_rate_add_force(const Flow *flow, const FlowState *state, double *load);

// After the projection, changes the driving force so that the velocity has this flow rate. Uses the
// flow's workspace, as the next two do.
bool flow_rate_hold(const Flow *flow, FlowState *state, double beta, double rate, Error *error);

// The transpose of that, on the derivatives by the velocity, a load, and by the pressure. Adds this
// rank's part of the derivative by the rate to `by_rate`, unless that is NULL.
bool flow_rate_hold_transpose(const Flow *flow, double beta, double *by_velocity,
                              const double *by_pressure, double *by_rate, Error *error);

// Adds the derivative by the mesh's shape of one step's force and of the mean that it holds. That
// takes this rank's part of the step's derivative by the rate, the adjoint of its right side, and
// the force and the velocity that it ended with.
void flow_rate_add_shape(const Flow *flow, double by_rate, const double *adjoint, double force,
                         const double *velocity, const ShapeLoad *shape);

// Follows flow_project: gives its velocity a flow rate too, with the least change in L2 that
// keeps the divergence. Gives the impulse of the force that does so.
bool flow_rate_project(const Flow *flow, double rate, double *velocity, double *impulse,
                       Error *error);

// Not collective. Right after that, adds the impulse and the pressure that goes with it to a load;
// and that pressure to another.
void flow_rate_add_pulse(const Flow *flow, double impulse, double *load);
void flow_rate_add_pressure(const Flow *flow, double impulse, double *pressure);

// Not collective. This rank's part of the derivative by the flow rate, from an impulse of the
// continuous adjoint's driving force. The flow must have a fixed rate.
double flow_rate_derivative(const Flow *flow, double impulse);

// Shifts a velocity's free values by what its mean lacks, which is roughly what a step will do.
void flow_rate_forecast(const Flow *flow, double *velocity);

#endif
