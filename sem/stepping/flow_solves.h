// The type Flow, and the linear solves that its steps are made of: the diffusion of each field, and
// the projection of the velocity. flow.h makes a flow and puts a step together. Tangents, adjoints
// and the fixed flow rate call the same solves. Everything here is collective, unless it says
// otherwise.
#ifndef NEKADJ_SEM_STEPPING_FLOW_SOLVES_H
#define NEKADJ_SEM_STEPPING_FLOW_SOLVES_H

#include "sem/stepping/flow_data.h"
#include "sem/stepping/subcycling.h"

// Nothing in these outlives a call.
typedef struct {
  double *load;      // of all fields
  double *potential; // a pressure
  double *forecast;  // a velocity, if the step varies
} FlowWorkspace;

typedef struct UnitResponse UnitResponse;

// A copy shares the operators, the data and the workspace, and may have other steps and a lower
// limit on the tolerances.
typedef struct {
  const Operators *operators;
  const Space *space; // theirs, of the velocity
  FlowData *data;
  FlowWorkspace work;
  const Subcycling *subcycling; // or NULL
  UnitResponse *response;       // to the force that holds a fixed flow rate; NULL without one
  Stepping stepping;            // in which every step has a ceiling
  double tolerance_limit;       // on those of the fields; the pressure's is a tenth of it
} Flow;

// Not collective. A copy whose solves are as exact as differences need.
Flow flow_tightened(const Flow *flow);

// Not collective. A copy whose solves are exact enough for a Krylov method with this tolerance.
Flow flow_tightened_for(const Flow *flow, double tolerance);

// The CFL number that a step of unit length would have.
double flow_cfl_rate(const Flow *flow, const double *velocity);

// Not collective. The velocity's kinematic viscosity, and its density.
static inline double flow_viscosity(const Flow *flow) {
  return flow->data->fields[FIELD_VELOCITY].diffusivity;
}
static inline double flow_density(const Flow *flow) {
  return flow->data->fields[FIELD_VELOCITY].material.density;
}

// What the implicit part of a step is given. A projection reads `inhomogeneous`, `divergence` and
// `history`.
typedef struct {
  bool inhomogeneous;             // if not, the boundary values are zero
  const double *load;             // added to the right side as it is; or NULL
  const double *divergence;       // minus what D u is to be; NULL for zero
  const PressureHistory *history; // for a guess of the potential; or NULL
  const double *carried;          // what subcycling has made of the levels; NULL without it
  const double *boundary; // added after the solves, which have it on their right sides; or NULL
  const double *base;     // the flow's velocity, in a step of its tangent or adjoint
  double flow_rate;       // what a fixed one is to be
} StepData;

typedef struct {
  double beta;
  bool inhomogeneous;
  const double *guess;   // of all fields; it may be the result's array
  const double *carrier; // the flow's velocity, whose speed scales the tolerances; or NULL
} Diffusion;

// Solves (beta B + diffusivity A + H) values = load for every field. A spanwise wavenumber b
// adds b^2 B to A. Uses the load up.
bool flow_diffuse(const Flow *flow, Diffusion diffusion, double *load, double *values,
                  Error *error);

// The same for one field. The arrays are that field's alone.
bool flow_diffuse_field(const Flow *flow, int field, Diffusion diffusion, double *load,
                        double *values, Error *error);

// Not collective. pressure += factor D values, and load += factor D' pressure. With a spanwise
// wavenumber D acts on the last field too, so that the arrays must hold all fields.
void flow_divergence_add(const Flow *flow, double factor, const double *values, double *pressure);
void flow_gradient_add(const Flow *flow, double factor, const double *pressure, double *load);

// values = M B^-1 load, for the fields that D acts on. The two may be one array.
void flow_load_to_velocity(const Flow *flow, const double *load, double *values);

// Applies the inverse of E = D M B^-1 D' in place, to the flow's tolerance.
bool flow_solve_pressure(const Flow *flow, PressureSolve solve, double *pressure, Error *error);

// Makes a velocity divergence-free, or as the data say, changing its free components as little as
// possible in L2. Leaves in work.potential the phi for which that change was -M B^-1 D' phi. With
// a spanwise wavenumber the array holds all fields.
bool flow_project(const Flow *flow, double *velocity, Error *error);
bool flow_project_to(const Flow *flow, double *velocity, StepData data, Error *error);

// The values of all fields as the last step's diffusion left them, before the projection and the
// filter. The state must keep its solves.
void flow_unproject(const Flow *flow, const FlowState *state, double *values);

#endif
