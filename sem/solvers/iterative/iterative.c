#include "sem/solvers/iterative/iterative.h"

#include <math.h>

#include "sem/solvers/iterative/helmholtz.h"
#include "sem/solvers/iterative/length_scale.h"
#include "sem/solvers/iterative/poisson.h"

typedef struct {
  Solver solver;
  Helmholtz *helmholtz;
  Poisson *poisson;
} Iterative;

// A flow that has overflowed is not the solver's failure: the caller finds it, and knows more.
static bool judge(Convergence result, const char *name, const char *section, SolveCount *count,
                  Error *error) {
  count->iterations += result.iterations;
  return result.residual <= result.target || !isfinite(result.residual) ||
         error_set(error, ERROR_RUN,
                   "the %s solve did not converge: after %d iterations its residual is %.1e, and "
                   "[%s] residualTol asks for %.1e",
                   name, result.iterations, result.residual, section, result.target);
}

static bool solve_velocity(Solver *solver, VelocitySolve solve, double *load, double *field,
                           Error *error) {
  const Convergence result = helmholtz_solve(((Iterative *)solver)->helmholtz, solve,
                                             solver->options.velocity_tolerance, load, field);
  profiler_count(solver->boundary->space->mesh->profiler, "velocity iterations", result.iterations);
  return judge(result, "velocity", "VELOCITY", &solver->velocity_count, error);
}

static bool solve_pressure(Solver *solver, PressureSolve solve, double *pressure, Error *error) {
  const Convergence result = poisson_solve(((Iterative *)solver)->poisson, solve,
                                           solver->options.pressure_tolerance, pressure);
  profiler_count(solver->boundary->space->mesh->profiler, "pressure iterations", result.iterations);
  return judge(result, "pressure", "PRESSURE", &solver->pressure_count, error);
}

static void destroy(Solver *solver) {
  poisson_release(((Iterative *)solver)->poisson);
}

static const SolverMethods ITERATIVE = {"iterative", false, solve_velocity, solve_pressure,
                                        destroy};

bool iterative_create(const Boundary *boundary, const Problem *problem, Solver **created,
                      Error *error) {
  Iterative *self = pool_create_owner(boundary->space->mesh->comm, sizeof *self, error);
  if (!self) return false;
  *created = &self->solver;
  self->solver.methods = &ITERATIVE;
  self->solver.boundary = boundary;
  const double length = length_scale(boundary->space, problem);
  return helmholtz_create(&self->solver.pool, boundary, length, &self->helmholtz, error) &&
         poisson_create(&self->solver.pool, boundary, problem, length, &self->poisson, error);
}
