// The plain description of a flow problem: everything but the mesh and the initial field.
#ifndef NEKADJ_SEM_STEPPING_PROBLEM_H
#define NEKADJ_SEM_STEPPING_PROBLEM_H

#include <stddef.h>
#include <stdint.h>

#include "sem/mesh/function.h"

typedef enum {
  BOUNDARY_WALL,
  BOUNDARY_VELOCITY,
  BOUNDARY_OUTFLOW,
  BOUNDARY_SYMMETRY,
  BOUNDARY_PERIODIC,
} BoundaryKind;

typedef struct {
  BoundaryKind kind;
  VectorFunction velocity; // for BOUNDARY_VELOCITY
} BoundaryCondition;

typedef enum { STOP_AT_STEP, STOP_AT_TIME, STOP_WHEN_STEADY } StopKind;

typedef struct {
  int order;     // of the backward difference: 1 to 3
  double dt;     // the step; the ceiling of a variable one, or 0 for none
  bool variable; // follow target_cfl
  double target_cfl;
  double start_time;
  StopKind stop;
  int64_t steps;           // STOP_AT_STEP; the cap of STOP_WHEN_STEADY
  double end_time;         // STOP_AT_TIME
  double steady_tolerance; // STOP_WHEN_STEADY
} Stepping;

// The number of steps, or -1 if only the run can tell.
int64_t stepping_known_steps(const Stepping *stepping);

// No step is longer; or 0 if nothing limits them. A ceiling may be far longer than the whole run.
double stepping_longest_step(const Stepping *stepping);

// Whether a time has reached the end time, allowing for rounding.
bool stepping_has_ended(const Stepping *stepping, double time);

typedef enum { SOLVER_AUTO, SOLVER_DIRECT, SOLVER_ITERATIVE } SolverKind;

typedef struct {
  SolverKind kind;
  double velocity_tolerance; // on the RMS residual of the velocity equation
  double pressure_tolerance; // on the RMS divergence
} SolverOptions;

typedef struct {
  double viscosity; // kinematic
  double density;   // scales reported pressures only
  bool dealias;
  VectorFunction force; // an acceleration
  int boundary_count;
  const BoundaryCondition *boundaries; // by the mesh's boundary numbers
  Stepping stepping;
  SolverOptions solver;
} Problem;

#endif
