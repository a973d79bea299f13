// The two linear solves of a step. Both are symmetric, so the adjoints use them too.
//
// A solver remembers nothing that could change a result, so a replayed step gives the same bits.
// Its tolerances have no units: each is relative to the solve's own data and the mesh's length
// scale.
#ifndef NEKADJ_SEM_SOLVERS_SOLVER_H
#define NEKADJ_SEM_SOLVERS_SOLVER_H

#include "sem/operators/boundary.h"

typedef struct Solver Solver;

// `inhomogeneous` marks a solve for the flow itself, which has the boundary's values. Any other has
// zeros there, and a size that says nothing of the flow's speed.
typedef struct {
  double beta, viscosity;
  bool inhomogeneous;
  const double *guess; // a field; it may be the result's array
} VelocitySolve;

typedef struct {
  const double *field; // whose divergence is to be removed
  bool inhomogeneous;
  const double *guess; // NULL for zero
} PressureSolve;

// What a kind of solver provides. Its own struct starts with a Solver.
typedef struct {
  const char *name;
  bool exact; // it has no use for guesses and tolerances
  bool (*velocity)(Solver *solver, VelocitySolve solve, double *load, double *field, Error *error);
  bool (*pressure)(Solver *solver, PressureSolve solve, double *pressure, Error *error);
  void (*destroy)(Solver *solver);
} SolverMethods;

typedef struct {
  int64_t solves, iterations;
} SolveCount;

struct Solver {
  Pool pool;
  const SolverMethods *methods;
  const Boundary *boundary;
  SolverOptions options;
  SolveCount velocity_count, pressure_count; // so far
};

// Collective. The boundary outlives the solver.
bool solver_create(const Boundary *boundary, const Problem *problem, Solver **created,
                   Error *error);

// Collective.
void solver_destroy(Solver **solver);

// From now on, solves are as exact as finite differences need them to be.
void solver_tighten(Solver *solver);

// Collective. Solves (beta B + viscosity A) field = load for the free components. Uses the load up.
bool solver_velocity(Solver *solver, VelocitySolve solve, double *load, double *field,
                     Error *error);

// Collective. Applies the inverse of E = D M B^-1 D', in place.
bool solver_pressure(Solver *solver, PressureSolve solve, double *pressure, Error *error);

// Collective. Without an outflow the constants are E's null space, or on curved elements nearly so.
// This takes out the mean.
void solver_remove_constant(const Boundary *boundary, double *pressure);

#endif
