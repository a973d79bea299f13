#include "sem/solvers/solver.h"

#include <cblas.h>
#include <math.h>

#include "base/vector.h"
#include "sem/solvers/direct/direct.h"
#include "sem/solvers/iterative/iterative.h"

bool solver_create(const Boundary *boundary, const Problem *problem, Solver **created,
                   Error *error) {
  // OpenBLAS's thread count changes its bits, and the cores belong to the ranks.
  openblas_set_num_threads(1);
  *created = NULL;
  const SolverKind kind = problem->solver.kind;
  const Mesh *mesh = boundary->space->mesh;
  const bool box = !mesh->element_positions && !mesh->block.box.in_blocks;
  if (kind == SOLVER_DIRECT && !box)
    return error_set(error, ERROR_INPUT, "solver = direct needs a box without a map");
  const bool direct = kind == SOLVER_DIRECT || (kind == SOLVER_AUTO && box);
  if (!(direct ? direct_create : iterative_create)(boundary, problem, created, error)) {
    solver_destroy(created);
    return false;
  }
  (*created)->options = problem->solver;
  return true;
}

void solver_destroy(Solver **solver) {
  if (!*solver) return;
  (*solver)->methods->destroy(*solver);
  pool_free(&(*solver)->pool);
  *solver = NULL;
}

void solver_tighten(Solver *solver) {
  SolverOptions *options = &solver->options;
  options->velocity_tolerance = fmin(options->velocity_tolerance, 1e-13);
  options->pressure_tolerance = fmin(options->pressure_tolerance, 1e-14);
}

bool solver_velocity(Solver *solver, VelocitySolve solve, double *load, double *field,
                     Error *error) {
  solver->velocity_count.solves++;
  Profiler *profiler = solver->boundary->space->mesh->profiler;
  const int timer = profiler_enter(profiler, "velocity solve");
  const bool solved = solver->methods->velocity(solver, solve, load, field, error);
  profiler_leave(profiler, timer);
  return solved;
}

void solver_remove_constant(const Boundary *boundary, double *pressure) {
  if (boundary->has_outflow) return;
  const Space *space = boundary->space;
  const double mean = mesh_sum(space->mesh, vector_sum(space->pressure_size, pressure)) /
                      ((double)space->mesh->total_elements * space->element_pressures);
  for (size_t i = 0; i < space->pressure_size; i++) pressure[i] -= mean;
}

// Projecting on both sides keeps the inverse symmetric.
bool solver_pressure(Solver *solver, PressureSolve solve, double *pressure, Error *error) {
  solver->pressure_count.solves++;
  Profiler *profiler = solver->boundary->space->mesh->profiler;
  const int timer = profiler_enter(profiler, "pressure solve");
  solver_remove_constant(solver->boundary, pressure);
  const bool solved = solver->methods->pressure(solver, solve, pressure, error);
  solver_remove_constant(solver->boundary, pressure);
  profiler_leave(profiler, timer);
  return solved;
}
