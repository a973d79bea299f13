// The solver for any mesh: conjugate gradients for each field, and a preconditioned Krylov method
// for the pressure.
#include <ctype.h>
#include <math.h>

#include "sem/solvers/iterative/helmholtz.h"
#include "sem/solvers/iterative/length_scale.h"
#include "sem/solvers/iterative/poisson.h"

typedef struct {
  Solver solver;
  Helmholtz **fields;
  Poisson *poisson;
} Iterative;

// A flow that has overflowed is not the solver's failure: the caller finds it, and knows more.
static bool judge(Convergence result, const char *name, SolveCount *count, Error *error) {
  count->iterations += result.iterations;
  if (result.residual <= result.target || !isfinite(result.residual)) return true;
  char section[32] = "";
  for (size_t i = 0; name[i] && i + 1 < sizeof section; i++) section[i] = (char)toupper(name[i]);
  return error_set(error, ERROR_RUN,
                   "the %s solve did not converge: after %d iterations its residual is %.1e, and "
                   "[%s] residualTol asks for %.1e",
                   name, result.iterations, result.residual, section, result.target);
}

static bool solve_helmholtz(Solver *solver, HelmholtzSolve solve, double *load, double *field,
                            Error *error) {
  const bool scalar = solve.field > 0;
  const Convergence result =
      helmholtz_solve(((Iterative *)solver)->fields[solve.field], solve, load, field);
  profiler_count(solver->boundaries->space->mesh->profiler,
                 scalar ? "scalar iterations" : "velocity iterations", result.iterations);
  return judge(result, solve.name, scalar ? &solver->scalar_count : &solver->velocity_count, error);
}

static bool solve_pressure(Solver *solver, PressureSolve solve, double tolerance, double *pressure,
                           Error *error) {
  const Convergence result =
      poisson_solve(((Iterative *)solver)->poisson, solve, tolerance, pressure);
  profiler_count(solver->boundaries->space->mesh->profiler, "pressure iterations",
                 result.iterations);
  return judge(result, "pressure", &solver->pressure_count, error);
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
