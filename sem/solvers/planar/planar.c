#include "sem/solvers/planar/planar.h"

#include <math.h>

#include "sem/solvers/iterative/helmholtz.h"
#include "sem/solvers/iterative/length_scale.h"
#include "sem/solvers/planar/factored_helmholtz.h"
#include "sem/solvers/planar/hybrid_poisson.h"

// A pass through a factor takes about as long as so many iterations of conjugate gradients.
enum { ITERATIONS_A_PASS = 6 };

// Two ways to the same solution.
typedef struct {
  FactoredHelmholtz *factored;
  Helmholtz *iterated;
} PlanarField;

typedef struct {
  Solver solver;
  PlanarLayout layout;
  PlanarField *fields;
  HybridPoisson *poisson;
} Planar;

// An element's share of the separators' panels, with `side` unknowns on each side.
static double separator_entries(double elements, double side) {
  return 31.0 / 8 * fmax(1, log2(elements) - 3.5) * side * side;
}

double planar_factor_bytes(double elements, int order, int systems) {
  const double inside = (order - 1) * (order - 1);
  const double couplings = 3 * 8 * order;
  const double pressure =
      inside * inside / 2 + couplings + separator_entries(elements, 2 * order + 1);
  const double field =
      inside * (inside / 2 + 4 * (order + 1)) + separator_entries(elements, order + 1);
  return sizeof(double) * elements * (pressure + KEPT_FACTORS * systems * field);
}

// A short step is quicker to iterate down to rounding, above all if it has no factor of its own.
static bool solve_helmholtz(Solver *solver, HelmholtzSolve solve, double *load, double *field,
                            Error *error) {
  const PlanarField *ways = &((Planar *)solver)->fields[solve.field];
  const int passes = factored_helmholtz_passes(ways->factored, solve);
  if (helmholtz_iterations_to_rounding(ways->iterated, solve) >= ITERATIONS_A_PASS * passes)
    return factored_helmholtz_solve(ways->factored, solve, load, field, error);
  solve.tolerance = 0;
  return convergence_check(helmholtz_solve(ways->iterated, solve, load, field), solve.name, error);
}

static bool solve_pressure(Solver *solver, PressureSolve solve, double tolerance, double *pressure,
                           Error *error) {
  (void)solve;
  (void)tolerance;
  (void)error;
  hybrid_poisson_solve(((Planar *)solver)->poisson, pressure);
  return true;
}

static bool prepare(Solver *solver, Error *error) {
  Planar *self = (Planar *)solver;
  Pool *pool = &solver->pool;
  PlanarLayout *layout = &self->layout;
  const Space *space = solver->boundaries->space;
  if (space->mesh->dimension != 2)
    return error_set(error, ERROR_INPUT, "the planar solver needs a mesh in two dimensions");
  self->fields = pool_take(pool, solver->field_count, sizeof *self->fields);
  if (!dissection_init(&layout->dissection, pool, space->mesh, error) ||
      !copies_init(&layout->copies, pool, space, &layout->dissection, error))
    return false;
  const double length = length_scale(solver->boundaries);
  for (int i = 0; i < solver->field_count; i++) {
    const Boundary *boundary = &solver->boundaries[i];
    if (!factored_helmholtz_create(pool, boundary, layout, &self->fields[i].factored, error) ||
        !helmholtz_create(pool, boundary, length, &self->fields[i].iterated, error))
      return false;
  }
  const Boundary *last = &solver->boundaries[solver->field_count - 1];
  const VelocityBoundaries velocity = {solver->boundaries, last->spanwise != 0 ? last : NULL};
  return hybrid_poisson_create(pool, velocity, &layout->dissection, &layout->copies, &self->poisson,
                               error);
}

// To a user it is the direct solver, on meshes that are no plain box.
const SolverMethods PLANAR_SOLVER = {.name = "direct",
                                     .size = sizeof(Planar),
                                     .exact = true,
                                     .prepare = prepare,
                                     .helmholtz = solve_helmholtz,
                                     .pressure = solve_pressure};
