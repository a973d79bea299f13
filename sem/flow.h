// The incompressible Navier-Stokes equations, one step at a time. Everything here is collective.
//
// A step depends on nothing but `state`, so that a replay from a saved state gives the same bits.
#ifndef NEKADJ_SEM_FLOW_H
#define NEKADJ_SEM_FLOW_H

#include "sem/convection.h"
#include "sem/flow_state.h"
#include "sem/solver.h"

typedef struct {
  Pool pool;
  const Space *space;
  Problem problem;
  const double *recorded_steps; // see flow_repeat_steps
  Boundary boundary;
  Convection *convection;
  Solver *solver;
  Metric *courant;
  double *force; // B force, or NULL

  FlowState state;

  // Scratch: nothing in these outlives a call.
  double *load;
  double *potential;
} Flow;

// The space, and what the problem points at, outlive the flow.
bool flow_create(const Space *space, const Problem *problem, Flow **created, Error *error);

void flow_destroy(Flow **flow);

// Goes to step 0.
void flow_start(Flow *flow, const double *velocity);

bool flow_step(Flow *flow, Error *error);

// The CFL number that a step of unit length would have now.
double flow_cfl_rate(const Flow *flow);

// From now on every run takes these steps, whatever its velocity. The array outlives those runs.
void flow_repeat_steps(Flow *flow, int64_t count, const double *sizes);

// The implicit part of a step, for any state: `load` holds the explicit terms f, and is used up.
// With `moving` false, the boundary values are zero.
bool flow_advance(Flow *flow, FlowState *state, double *load, bool moving, Error *error);

// Makes a field divergence-free, changing its free components as little as possible in L2.
// Leaves in flow->potential the phi for which that change was -M B^-1 D' phi.
bool flow_project(Flow *flow, double *field, Error *error);

#endif
