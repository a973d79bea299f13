#include "sem/solver.h"

#include <cblas.h>

#include "base/parallel.h"
#include "base/vector.h"
#include "sem/direct.h"

bool solver_create(const Boundary *boundary, const Problem *problem, Solver **created,
                   Error *error) {
  // OpenBLAS's thread count changes its bits, and the cores belong to the ranks.
  openblas_set_num_threads(1);
  *created = NULL;
  if (direct_create(boundary, problem, created, error)) return true;
  solver_destroy(created);
  return false;
}

void solver_destroy(Solver **solver) {
  if (!*solver) return;
  (*solver)->methods->destroy(*solver);
  pool_free(&(*solver)->pool);
  *solver = NULL;
}

bool solver_velocity(Solver *solver, double beta, double viscosity, const double *load,
                     double *field, Error *error) {
  return solver->methods->velocity(solver, beta, viscosity, load, field, error);
}

// Without an outflow the constants are E's null space. Projecting on both sides keeps the inverse
// symmetric.
static void remove_constant(const Boundary *boundary, double *pressure) {
  if (boundary->has_outflow) return;
  const Space *space = boundary->space;
  const double mean = parallel_sum(space->mesh->comm, vector_sum(space->pressure_size, pressure)) /
                      ((double)space->mesh->total_elements * space->element_pressures);
  for (size_t i = 0; i < space->pressure_size; i++) pressure[i] -= mean;
}

bool solver_pressure(Solver *solver, double *pressure, Error *error) {
  remove_constant(solver->boundary, pressure);
  if (!solver->methods->pressure(solver, pressure, error)) return false;
  remove_constant(solver->boundary, pressure);
  return true;
}
