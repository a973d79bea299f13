// The exact solver for boxes, by fast diagonalization (Lynch, Rice and Thomas).
#include <math.h>
#include <string.h>

#include "base/parallel.h"
#include "sem/mesh/halo.h"
#include "sem/solvers/direct/separable.h"
#include "sem/solvers/solver.h"

// The Helmholtz equation of one field.
typedef struct {
  Pool pool;
  double transfers[6]; // [side]: h over the conductivity, which the modes depend on
  Modes modes[3][2];   // [axis][normal or tangential]
  Slab slab;
  Separable components[3];
} DirectField;

typedef struct {
  Solver solver;
  int dimension;
  MPI_Comm lines[3]; // the ranks along each axis
  int slab_axis;     // the last that is divided, or else the last
  DirectField *fields;
  Modes pressure_modes[3];
  Separable pressure;
  double *pressure_block;
  double *work[2];
} Direct;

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

static bool solve_pressure(Solver *solver, PressureSolve solve, double tolerance, double *pressure,
                           Error *error) {
  (void)tolerance;
  (void)solve;
  (void)error;
  const Direct *direct = (Direct *)solver;
  const Mesh *mesh = solver->boundaries->space->mesh;
  double *block = direct->pressure_block;
  reorder_pressure(mesh, true, pressure, block);
  separable_solve(&direct->pressure, 0, 1, block, block, direct->work, mesh->profiler);
  reorder_pressure(mesh, false, pressure, block);
  return true;
}

static void release(Solver *solver) {
  Direct *direct = (Direct *)solver;
  for (int axis = 0; axis < direct->dimension; axis++) MPI_Comm_free(&direct->lines[axis]);
  for (int i = 0; direct->fields && i < solver->field_count; i++)
    pool_free(&direct->fields[i].pool);
}

static void split_lines(Direct *direct, const Mesh *mesh) {
  const BoxBlock *block = &mesh->block;
  const int rank = parallel_rank(mesh->comm);
  for (int axis = 0, stride = 1; axis < mesh->dimension; stride *= block->grid.ranks[axis++])
    MPI_Comm_split(mesh->comm, rank - block->position[axis] * stride, rank, &direct->lines[axis]);
}

// Only a symmetry plane tells the normal component from the others.
static bool diagonalize(const Direct *direct, DirectField *field, const Boundary *boundary,
                        int axis, Error *error) {
  const double *transfers = field->transfers + 2 * axis;
  Modes *modes = field->modes[axis];
  if (axis == direct->slab_axis)
    return slab_init(&field->slab, &field->pool, boundary, axis, transfers, direct->lines[axis],
                     error);
  if (!modes_init(&modes[MODES_NORMAL], &field->pool, boundary, axis, transfers, MODES_NORMAL,
                  error))
    return false;
  modes[MODES_TANGENTIAL] = modes[MODES_NORMAL];
  const bool alike = boundary->conditions[2 * axis].kind != BOUNDARY_SYMMETRY &&
                     boundary->conditions[2 * axis + 1].kind != BOUNDARY_SYMMETRY;
  return alike || modes_init(&modes[MODES_TANGENTIAL], &field->pool, boundary, axis, transfers,
                             MODES_TANGENTIAL, error);
}

static Separable plan_component(const Direct *direct, DirectField *field, int component) {
  SeparableAxis axes[3] = {0};
  for (int axis = 0; axis < direct->dimension; axis++) {
    const ModesKind kind = axis == component ? MODES_NORMAL : MODES_TANGENTIAL;
    axes[axis] = (SeparableAxis){direct->lines[axis], &field->modes[axis][kind],
                                 axis == direct->slab_axis ? &field->slab : NULL, kind};
  }
  return separable_plan(&field->pool, direct->dimension, axes);
}

static bool prepare_field(const Direct *direct, int index, Error *error) {
  DirectField *field = &direct->fields[index];
  const Boundary *boundary = &direct->solver.boundaries[index];
  pool_free(&field->pool);
  for (int axis = 0; axis < direct->dimension; axis++)
    if (!diagonalize(direct, field, boundary, axis, error)) return false;
  for (int c = 0; c < boundary->space->components; c++)
    field->components[c] = plan_component(direct, field, c);
  return pool_agree(&field->pool, boundary->space->mesh->comm, error);
}

// The modes are a function of the transfers alone, and are made anew when a control changes those.
static bool follow_transfers(const Direct *direct, HelmholtzSolve solve, Error *error) {
  double *transfers = direct->fields[solve.field].transfers;
  bool changed = false;
  for (int side = 0; side < 2 * direct->dimension; side++) {
    const double transfer = solve.flux->uniform_rates[side] / solve.diffusivity;
    changed |= transfer != transfers[side];
    transfers[side] = transfer;
  }
  if (!changed || prepare_field(direct, solve.field, error)) return true;
  transfers[0] = NAN; // so that the next solve tries again
  return false;
}

static bool solve_helmholtz(Solver *solver, HelmholtzSolve solve, double *load, double *field,
                            Error *error) {
  Direct *direct = (Direct *)solver;
  const Space *space = solver->boundaries[solve.field].space;
  const size_t nodes = space->mesh->node_count;
  if (solve.flux->rates && !follow_transfers(direct, solve, error)) return false;
  if (solve.imposed) boundary_values_lift(solve.imposed, solve.diffusivity, load);
  for (int c = 0; c < space->components; c++)
    separable_solve(&direct->fields[solve.field].components[c], solve.beta, solve.diffusivity,
                    load + c * nodes, field + c * nodes, direct->work, space->mesh->profiler);
  // BLAS rounds a row by its place in the matrix, so two ranks' copies may differ in the last bit.
  halo_combine(space->halo, HALO_FIRST, space->components, field);
  if (solve.imposed) boundary_values_impose(solve.imposed, field);
  return true;
}

static bool check_separable(const Boundary *boundary, Error *error) {
  for (int side = 0; side < boundary->count; side++) {
    const VectorFunction *transfer = &boundary->conditions[side].transfer;
    if (!function_is_zero(transfer) && !transfer->uniform)
      return error_set(
          error, ERROR_INPUT,
          "solver = direct needs an H that is constant on each side with convection(H, AMBIENT)");
  }
  return true;
}

static bool prepare_pressure(Direct *direct, Error *error) {
  Solver *solver = &direct->solver;
  SeparableAxis axes[3] = {0};
  for (int axis = 0; axis < direct->dimension; axis++) {
    Modes *modes = &direct->pressure_modes[axis];
    if (!modes_init(modes, &solver->pool, solver->boundaries, axis, (double[2]){0}, MODES_PRESSURE,
                    error))
      return false;
    axes[axis] = (SeparableAxis){direct->lines[axis], modes, NULL, MODES_PRESSURE};
  }
  direct->pressure = separable_plan(&solver->pool, direct->dimension, axes);
  direct->pressure_block = pool_doubles(&solver->pool, solver->boundaries->space->pressure_size);
  return true;
}

static bool prepare(Solver *solver, Error *error) {
  Direct *direct = (Direct *)solver;
  const Mesh *mesh = solver->boundaries->space->mesh;
  direct->dimension = mesh->dimension;
  split_lines(direct, mesh);
  direct->slab_axis = mesh->dimension - 1;
  for (int axis = 0; axis < mesh->dimension; axis++)
    if (mesh->block.grid.ranks[axis] > 1) direct->slab_axis = axis;
  direct->fields = pool_take(&solver->pool, solver->field_count, sizeof *direct->fields);
  if (!prepare_pressure(direct, error)) return false;
  size_t work_size = direct->pressure.work_size;
  for (int i = 0; i < solver->field_count; i++) {
    if (!check_separable(&solver->boundaries[i], error) || !prepare_field(direct, i, error))
      return false;
    for (int c = 0; c < 3; c++)
      if (direct->fields[i].components[c].work_size > work_size)
        work_size = direct->fields[i].components[c].work_size;
  }
  for (int i = 0; i < 2; i++) direct->work[i] = pool_doubles(&solver->pool, work_size);
  return pool_agree(&solver->pool, mesh->comm, error);
}

const SolverMethods DIRECT_SOLVER = {.name = "direct",
                                     .size = sizeof(Direct),
                                     .exact = true,
                                     .suits_box = box_suits_direct_solver,
                                     .prepare = prepare,
                                     .helmholtz = solve_helmholtz,
                                     .pressure = solve_pressure,
                                     .release = release};
