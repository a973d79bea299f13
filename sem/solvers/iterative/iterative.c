// The solver for any mesh: conjugate gradients for each field, and a preconditioned Krylov method
// for the pressure.
#include "sem/solvers/iterative/helmholtz.h"
#include "sem/solvers/iterative/length_scale.h"
#include "sem/solvers/iterative/poisson.h"

typedef struct {
  Solver solver;
  Helmholtz **fields;
  Poisson *poisson;
} Iterative;

static bool solve_helmholtz(Solver *solver, HelmholtzSolve solve, double *load, double *field,
                            Error *error) {
  const bool scalar = solve.field > 0;
  const Convergence result =
      helmholtz_solve(((Iterative *)solver)->fields[solve.field], solve, load, field);
  profiler_count(solver->boundaries->space->mesh->profiler,
                 scalar ? "scalar iterations" : "velocity iterations", result.iterations);
  (scalar ? &solver->scalar_count : &solver->velocity_count)->iterations += result.iterations;
  return convergence_check(result, solve.name, error);
}

static bool solve_pressure(Solver *solver, PressureSolve solve, double tolerance, double *pressure,
                           Error *error) {
  const Convergence result =
      poisson_solve(((Iterative *)solver)->poisson, solve, tolerance, pressure);
  profiler_count(solver->boundaries->space->mesh->profiler, "pressure iterations",
                 result.iterations);
  solver->pressure_count.iterations += result.iterations;
  return convergence_check(result, "pressure", error);
}

static bool prepare(Solver *solver, Error *error) {
  Iterative *self = (Iterative *)solver;
  const double length = length_scale(solver->boundaries);
  self->fields = pool_take(&solver->pool, solver->field_count, sizeof(Helmholtz *));
  if (!pool_agree(&solver->pool, solver->boundaries->space->mesh->comm, error)) return false;
  for (int i = 0; i < solver->field_count; i++)
    if (!helmholtz_create(&solver->pool, &solver->boundaries[i], length, &self->fields[i], error))
      return false;
  return poisson_create(&solver->pool, solver->boundaries, length, &self->poisson, error);
}

static void release(Solver *solver) {
  poisson_release(((Iterative *)solver)->poisson);
}

const SolverMethods ITERATIVE_SOLVER = {.name = "iterative",
                                        .size = sizeof(Iterative),
                                        .prepare = prepare,
                                        .helmholtz = solve_helmholtz,
                                        .pressure = solve_pressure,
                                        .release = release};
