// The two linear solves of a step. Both are symmetric, so the adjoints use them too.
#ifndef NEKADJ_SEM_SOLVER_H
#define NEKADJ_SEM_SOLVER_H

#include "sem/boundary.h"

typedef struct Solver Solver;

// What a kind of solver provides. Its own struct starts with a Solver.
typedef struct {
  const char *name;
  bool (*velocity)(Solver *solver, double beta, double viscosity, const double *load, double *field,
                   Error *error);
  bool (*pressure)(Solver *solver, double *pressure, Error *error);
  void (*destroy)(Solver *solver);
} SolverMethods;

struct Solver {
  Pool pool;
  const SolverMethods *methods;
  const Boundary *boundary;
};

// Collective. The boundary outlives the solver.
bool solver_create(const Boundary *boundary, const Problem *problem, Solver **created,
                   Error *error);

// Collective.
void solver_destroy(Solver **solver);

// Collective. Solves (beta B + viscosity A) field = load, with the fixed components held at zero.
bool solver_velocity(Solver *solver, double beta, double viscosity, const double *load,
                     double *field, Error *error);

// Collective. Applies the inverse of E = D M B^-1 D', in place.
bool solver_pressure(Solver *solver, double *pressure, Error *error);

#endif
