#include "sem/solvers/direct/direct.h"

#include <string.h>

#include "base/parallel.h"
#include "sem/mesh/halo.h"
#include "sem/solvers/direct/separable.h"

enum { MODES_KINDS = MODES_PRESSURE + 1 };

typedef struct {
  Solver solver;
  int dimension;
  MPI_Comm lines[3]; // the ranks along each axis
  Modes modes[3][MODES_KINDS];
  int slab_axis; // the last that is divided, or -1
  Slab slab;
  Separable velocity[3], pressure;
  double *pressure_block;
  double *work[2];
} Direct;

static bool solve_velocity(Solver *solver, VelocitySolve solve, double *load, double *field,
                           Error *error) {
  (void)error;
  const Direct *direct = (Direct *)solver;
  const Space *space = solver->boundary->space;
  const size_t nodes = space->mesh->node_count;
  if (solve.inhomogeneous) boundary_lift(solver->boundary, solve.viscosity, load);
  for (int c = 0; c < direct->dimension; c++)
    separable_solve(&direct->velocity[c], solve.beta, solve.viscosity, load + c * nodes,
                    field + c * nodes, direct->work, space->mesh->profiler);
  // BLAS rounds a row by its place in the matrix, so two ranks' copies may differ in the last bit.
  halo_combine(space->halo, HALO_FIRST, direct->dimension, field);
  if (solve.inhomogeneous) boundary_impose(solver->boundary, field);
  return true;
}

// Moves a pressure between its own order, element by element, and the rank's block of points.
static void reorder_pressure(const Mesh *mesh, bool to_block, double *pressure, double *block) {
  const int points = mesh->order - 1, planes = mesh->dimension == 3 ? points : 1;
  const int *elements = mesh->block.elements;
  const size_t row = (size_t)elements[0] * points, plane = row * elements[1] * points;
  for (LocalIndex element = 0; element < mesh->element_count; element++) {
    const int x = element % elements[0], y = element / elements[0] % elements[1];
    const int z = element / elements[0] / elements[1];
    double *corner = block + (x + y * row + z * plane) * points;
    for (int k = 0; k < planes; k++)
      for (int j = 0; j < points; j++, pressure += points) {
        double *run = corner + k * plane + j * row;
        memcpy(to_block ? run : pressure, to_block ? pressure : run, points * sizeof *run);
      }
  }
}

static bool solve_pressure(Solver *solver, PressureSolve solve, double *pressure, Error *error) {
  (void)solve;
  (void)error;
  const Direct *direct = (Direct *)solver;
  const Mesh *mesh = solver->boundary->space->mesh;
  double *block = direct->pressure_block;
  reorder_pressure(mesh, true, pressure, block);
  separable_solve(&direct->pressure, 0, 1, block, block, direct->work, mesh->profiler);
  reorder_pressure(mesh, false, pressure, block);
  return true;
}

static void destroy(Solver *solver) {
  Direct *direct = (Direct *)solver;
  for (int axis = 0; axis < direct->dimension; axis++) MPI_Comm_free(&direct->lines[axis]);
}

static const SolverMethods DIRECT = {"direct", true, solve_velocity, solve_pressure, destroy};

static void split_lines(Direct *direct, const Mesh *mesh) {
  const BoxBlock *block = &mesh->block;
  const int rank = parallel_rank(mesh->comm);
  for (int axis = 0, stride = 1; axis < mesh->dimension; stride *= block->grid.ranks[axis++])
    MPI_Comm_split(mesh->comm, rank - block->position[axis] * stride, rank, &direct->lines[axis]);
}

// For a velocity component, or for -1 the pressure.
static Separable plan_scalar(Direct *direct, int component) {
  SeparableAxis axes[3] = {0};
  for (int axis = 0; axis < direct->dimension; axis++) {
    const ModesKind kind = component < 0       ? MODES_PRESSURE
                           : axis == component ? MODES_NORMAL
                                               : MODES_TANGENTIAL;
    const bool condensed = component >= 0 && axis == direct->slab_axis;
    axes[axis] = (SeparableAxis){direct->lines[axis], &direct->modes[axis][kind],
                                 condensed ? &direct->slab : NULL, kind};
  }
  return separable_plan(&direct->solver.pool, direct->dimension, axes);
}

static void plan(Direct *direct) {
  Pool *pool = &direct->solver.pool;
  direct->pressure = plan_scalar(direct, -1);
  size_t work_size = direct->pressure.work_size;
  for (int c = 0; c < direct->dimension; c++) {
    direct->velocity[c] = plan_scalar(direct, c);
    if (direct->velocity[c].work_size > work_size) work_size = direct->velocity[c].work_size;
  }
  for (int i = 0; i < 2; i++) direct->work[i] = pool_doubles(pool, work_size);
  direct->pressure_block = pool_doubles(pool, direct->solver.boundary->space->pressure_size);
}

static bool diagonalize(Direct *direct, const Mesh *mesh, const Problem *problem, int axis,
                        Error *error) {
  Pool *pool = &direct->solver.pool;
  Modes *modes = direct->modes[axis];
  if (!modes_init(&modes[MODES_PRESSURE], pool, mesh, problem, axis, MODES_PRESSURE, error))
    return false;
  if (axis == direct->slab_axis)
    return slab_init(&direct->slab, pool, mesh, problem, axis, direct->lines[axis], error);
  if (!modes_init(&modes[MODES_NORMAL], pool, mesh, problem, axis, MODES_NORMAL, error))
    return false;
  modes[MODES_TANGENTIAL] = modes[MODES_NORMAL];
  const bool alike = problem->boundaries[2 * axis].kind != BOUNDARY_SYMMETRY &&
                     problem->boundaries[2 * axis + 1].kind != BOUNDARY_SYMMETRY;
  return alike ||
         modes_init(&modes[MODES_TANGENTIAL], pool, mesh, problem, axis, MODES_TANGENTIAL, error);
}

bool direct_create(const Boundary *boundary, const Problem *problem, Solver **created,
                   Error *error) {
  const Mesh *mesh = boundary->space->mesh;
  Direct *direct = pool_create_owner(mesh->comm, sizeof *direct, error);
  if (!direct) return false;
  *created = &direct->solver;
  direct->solver.methods = &DIRECT;
  direct->solver.boundary = boundary;
  direct->dimension = mesh->dimension;
  split_lines(direct, mesh);
  direct->slab_axis = mesh->dimension - 1;
  while (direct->slab_axis >= 0 && mesh->block.grid.ranks[direct->slab_axis] == 1)
    direct->slab_axis--;
  for (int axis = 0; axis < mesh->dimension; axis++)
    if (!diagonalize(direct, mesh, problem, axis, error)) return false;
  plan(direct);
  return pool_agree(&direct->solver.pool, mesh->comm, error);
}
