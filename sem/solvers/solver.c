#include "sem/solvers/solver.h"

#include <cblas.h>

#include "base/vector.h"

bool solver_create(const SolverMethods *methods, int field_count, const Boundary *boundaries,
                   Solver **created, Error *error) {
  // OpenBLAS's thread count changes its bits, and the cores belong to the ranks.
  openblas_set_num_threads(1);
  *created = NULL;
  const Mesh *mesh = boundaries->space->mesh;
  if (methods->suits_box && (mesh->element_positions || mesh->block.box.in_blocks))
    return error_set(error, ERROR_INPUT, "solver = %s needs a box without a map, or a mesh in 2D",
                     methods->name);
  if (boundaries->spanwise != 0 && (methods == &DIRECT_SOLVER || methods == &ITERATIVE_SOLVER))
    return error_set(error, ERROR_INPUT, "a spanwise wavenumber needs the planar solver");
  Solver *solver = *created = pool_create_owner(mesh->comm, methods->size, error);
  if (!solver) return false;
  solver->methods = methods;
  solver->field_count = field_count;
  solver->boundaries = boundaries;
  if (methods->prepare(solver, error)) return true;
  solver_destroy(created);
  return false;
}

void solver_destroy(Solver **solver) {
  if (!*solver) return;
  if ((*solver)->methods->release) (*solver)->methods->release(*solver);
  pool_free(&(*solver)->pool);
  *solver = NULL;
}

bool solver_helmholtz(Solver *solver, HelmholtzSolve solve, double *load, double *field,
                      Error *error) {
  const bool scalar = solve.field > 0;
  (scalar ? &solver->scalar_count : &solver->velocity_count)->solves++;
  Profiler *profiler = solver->boundaries->space->mesh->profiler;
  const int timer = profiler_enter(profiler, scalar ? "scalar solve" : "velocity solve");
  const bool solved = solver->methods->helmholtz(solver, solve, load, field, error);
  profiler_leave(profiler, timer);
  return solved;
}

void solver_remove_constant(const Boundary *boundary, double *pressure) {
  if (!solver_ignores_constant(boundary)) return;
  const Space *space = boundary->space;
  const double mean = mesh_sum(space->mesh, vector_sum(space->pressure_size, pressure)) /
                      ((double)space->mesh->total_elements * space->element_pressures);
  for (size_t i = 0; i < space->pressure_size; i++) pressure[i] -= mean;
}

// Projecting on both sides keeps the inverse symmetric.
bool solver_pressure(Solver *solver, PressureSolve solve, double tolerance, double *pressure,
                     Error *error) {
  solver->pressure_count.solves++;
  Profiler *profiler = solver->boundaries->space->mesh->profiler;
  const int timer = profiler_enter(profiler, "pressure solve");
  solver_remove_constant(solver->boundaries, pressure);
  const bool solved = solver->methods->pressure(solver, solve, tolerance, pressure, error);
  solver_remove_constant(solver->boundaries, pressure);
  profiler_leave(profiler, timer);
  return solved;
}
