// The incompressible Navier-Stokes equations, one step at a time. Everything here is collective.
//
// A step depends on nothing but `state`, so that a replay from a saved state gives the same bits.
#ifndef NEKADJ_SEM_STEPPING_FLOW_H
#define NEKADJ_SEM_STEPPING_FLOW_H

#include "sem/operators/convection.h"
#include "sem/solvers/solver.h"
#include "sem/stepping/flow_state.h"

typedef struct {
  Pool pool;
  const Space *space;
  Problem problem;
  const double *recorded_steps; // see flow_repeat_steps
  bool looks_ahead; // variable steps heed the data to come; a run begun without that must stay so
  Boundary boundary;
  Convection *convection;
  Solver *solver;
  Metric *courant;
  double *force;              // B force, or NULL
  const double *force_change; // see flow_revise

  FlowState state;
  bool potential_is_wanted; // see flow_keep_potential

  // Scratch: nothing in these outlives a call.
  double *load;
  double *potential;
  double *forecast; // of the velocity, if the step varies
} Flow;

// The space, and what the problem points at, outlive the flow. In the flow's own copy of the
// problem every step has a ceiling.
bool flow_create(const Space *space, const Problem *problem, Flow **created, Error *error);

void flow_destroy(Flow **flow);

// New data for the runs to come. The fields are added to the problem's functions, may be NULL, and
// outlive those runs.
typedef struct {
  double viscosity, density;
  const double *force, *boundary;
} Revision;

// Also evaluates the steady functions anew.
bool flow_revise(Flow *flow, Revision revision, Error *error);

// Makes the potential of each step's projection a part of the state, for an adjoint to read.
bool flow_keep_potential(Flow *flow, Error *error);

// Goes to step 0.
void flow_start(Flow *flow, const double *velocity);

bool flow_step(Flow *flow, Error *error);

// Not collective. The time that the clock's next step reaches, to the bit. Data that switch at an
// instant make that last bit matter, so nothing else may work it out.
double flow_time_after(const Flow *flow, const Clock *clock);

// The CFL number that a step of unit length would have now.
double flow_cfl_rate(const Flow *flow);

// From now on every run takes these steps, whatever its velocity. The array outlives those runs.
void flow_repeat_steps(Flow *flow, int64_t count, const double *sizes);

typedef struct {
  bool inhomogeneous;       // if not, the boundary values are zero
  const double *load;       // added to the right side as it is; or NULL
  const double *divergence; // minus what D u is to be; NULL for zero
  const double *guess;      // of the potential; NULL for zero
} StepData;

// The implicit part of a step, for any state: `load` holds the explicit terms f, and is used up.
bool flow_advance(Flow *flow, FlowState *state, double *load, StepData data, Error *error);

// Makes a field divergence-free, or as the data say, changing its free components as little as
// possible in L2. Leaves in flow->potential the phi for which that change was -M B^-1 D' phi.
bool flow_project(Flow *flow, double *field, Error *error);
bool flow_project_to(Flow *flow, double *field, StepData data, Error *error);

// The flow's velocity as it was before the projection that had this potential.
void flow_unproject(const Flow *flow, const double *potential, double *field);

#endif
