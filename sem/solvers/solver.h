// The linear solves of a step: a Helmholtz equation for each field, and the consistent Poisson
// equation for the pressure. Both are symmetric, so the tangent and the adjoints use them too.
//
// A solver remembers nothing that could change a result, so a replayed step gives the same bits.
// Tolerances go with each solve. They have no units: each is relative to the solve's own data and
// the mesh's length scale.
#ifndef NEKADJ_SEM_SOLVERS_SOLVER_H
#define NEKADJ_SEM_SOLVERS_SOLVER_H

#include "sem/operators/boundary_flux.h"
#include "sem/operators/boundary_values.h"

typedef struct Solver Solver;

typedef struct {
  int field;
  const char *name; // of the field, for messages
  double beta, diffusivity;
  const BoundaryFlux *flux; // for its matrix H
  // Of a solve for the flow itself. Any other has NULL, for zeros on the boundary, and a size that
  // says nothing of the flow's speed.
  const BoundaryValues *imposed;
  const double *guess; // it may be the result's array
  double tolerance;
  const double *carrier; // the flow's velocity, for a solve of anything else; or NULL
  double usual_beta;     // that of a fixed step after the start-up; zero if the steps vary
} HelmholtzSolve;

enum { MOST_HISTORY = 16 };

// What an iterative solver has learned from a series of pressure solves. Their caller keeps it,
// as a part of its state. It starts from zeros.
typedef struct {
  int count;
  double *vectors[MOST_HISTORY]; // pressures
} PressureHistory;

typedef struct {
  const double *field;            // whose divergence is to be removed
  bool inhomogeneous;             // it is the flow's own
  const PressureHistory *history; // gives a guess, and takes up the solution; or NULL
} PressureSolve;

// What a kind of solver provides. Its own struct starts with a Solver.
typedef struct {
  const char *name;
  size_t size;
  bool exact; // to rounding: it has no use for tolerances and a history
  // Of a solver that takes only an unmoved box, divided into pencils: whether it is a good choice
  // for this one. NULL for a solver that takes any mesh.
  bool (*suits_box)(const Box *box, int order);
  bool (*prepare)(Solver *solver, Error *error);
  bool (*helmholtz)(Solver *solver, HelmholtzSolve solve, double *load, double *field,
                    Error *error);
  bool (*pressure)(Solver *solver, PressureSolve solve, double tolerance, double *pressure,
                   Error *error);
  void (*release)(Solver *solver); // optional; it is called even after `prepare` has failed
} SolverMethods;

extern const SolverMethods DIRECT_SOLVER, PLANAR_SOLVER, ITERATIVE_SOLVER;

typedef struct {
  int64_t solves, iterations;
} SolveCount;

struct Solver {
  Pool pool;
  const SolverMethods *methods;
  int field_count;
  const Boundary *boundaries;                              // [field], with the velocity's first
  SolveCount velocity_count, scalar_count, pressure_count; // so far
};

// Collective. Sets a solver up for the fields that have these boundaries, which outlive it. If they
// have a spanwise wavenumber, the last is that of the velocity along z, and D acts on it too.
bool solver_create(const SolverMethods *methods, int field_count, const Boundary *boundaries,
                   Solver **created, Error *error);

// Collective.
void solver_destroy(Solver **solver);

// Collective. Solves (beta B + diffusivity A + H) field = load for the free values. Uses the load
// up.
bool solver_helmholtz(Solver *solver, HelmholtzSolve solve, double *load, double *field,
                      Error *error);

// Collective. Applies the inverse of E = D M B^-1 D', in place.
bool solver_pressure(Solver *solver, PressureSolve solve, double tolerance, double *pressure,
                     Error *error);

// Without an outflow or a spanwise wavenumber the constants are E's null space, or on curved
// elements nearly so.
static inline bool solver_ignores_constant(const Boundary *boundary) {
  return !boundary->has_outflow && boundary->spanwise == 0;
}

// Collective. Takes out the mean, in that case.
void solver_remove_constant(const Boundary *boundary, double *pressure);

#endif
