// The solvers against the element kernels, which share no code with them.
#include <math.h>
#include <string.h>

#include "base/parallel.h"
#include "base/vector.h"
#include "sem/fixture.h"
#include "sem/mesh/halo.h"
#include "sem/operators/divergence.h"
#include "sem/operators/stiffness.h"

static const double EDGES[] = {0, 0.1, 0.3, 0.35, 0.6, 0.7, 0.8, 1.1, 1.2, 1.5, 1.6, 1.9, 2};

// On four ranks these divide one axis, each in turn, and then two.
static const struct {
  int dimension, elements[3];
  BoundaryKind ends[3][2];
} BOXES[] = {
    {2, {12, 1, 1}, {{BOUNDARY_PERIODIC, BOUNDARY_PERIODIC}, {BOUNDARY_WALL, BOUNDARY_WALL}}},
    {2, {2, 5, 1}, {{BOUNDARY_PERIODIC, BOUNDARY_PERIODIC}, {BOUNDARY_SYMMETRY, BOUNDARY_OUTFLOW}}},
    {3,
     {1, 1, 7},
     {{BOUNDARY_WALL, BOUNDARY_WALL},
      {BOUNDARY_PERIODIC, BOUNDARY_PERIODIC},
      {BOUNDARY_OUTFLOW, BOUNDARY_WALL}}},
    {3,
     {2, 1, 2},
     {{BOUNDARY_PERIODIC, BOUNDARY_PERIODIC},
      {BOUNDARY_SYMMETRY, BOUNDARY_WALL},
      {BOUNDARY_PERIODIC, BOUNDARY_PERIODIC}}},
    {3,
     {2, 6, 3},
     {{BOUNDARY_SYMMETRY, BOUNDARY_SYMMETRY},
      {BOUNDARY_WALL, BOUNDARY_SYMMETRY},
      {BOUNDARY_WALL, BOUNDARY_WALL}}},
};

// Each plain with either solver, and curved.
static void on_every_box(void (*check)(const Fixture *fixture)) {
  for (size_t b = 0; b < sizeof BOXES / sizeof *BOXES; b++)
    for (int kind = 0; kind < 3; kind++) {
      Shape shape = {.dimension = BOXES[b].dimension,
                     .order = 3 + (int)b % 3,
                     .edges = EDGES,
                     .bend = kind == 2 ? 0.05 : 0,
                     .solver = kind == 1 ? &ITERATIVE_SOLVER : NULL};
      memcpy(shape.elements, BOXES[b].elements, sizeof shape.elements);
      memcpy(shape.ends, BOXES[b].ends, sizeof shape.ends);
      fixture_try(shape, check);
    }
}

static void assert_copies_are_equal(const Fixture *fixture, const double *field) {
  const Space *space = fixture->space;
  vector_copy(space->field_size, field, fixture->fields[3]);
  halo_combine(space->halo, HALO_MAX, fixture->mesh->dimension, fixture->fields[3]);
  for (size_t i = 0; i < space->field_size; i++) assert_near(field[i], fixture->fields[3][i], 0);
}

static void check_velocity_solve(const Fixture *fixture) {
  const Space *space = fixture->space;
  double *wanted = fixture->fields[0], *load = fixture->fields[1], *found = fixture->fields[2];
  space_weigh(space, 30, wanted, load);
  stiffness_add(space, 1, wanted, load);
  boundary_mask(fixture->boundary, load); // or a solve could find the zeros unasked
  Error error;
  assert_succeeds(
      flow_diffuse(fixture->flow, (Diffusion){30, false, found, NULL}, load, found, &error),
      &error);
  for (size_t i = 0; i < space->field_size; i++) assert_near(found[i], wanted[i], 1e-11);
  assert_copies_are_equal(fixture, found);
}

static void check_projection(const Fixture *fixture) {
  const Space *space = fixture->space;
  double *projected = fixture->fields[0], *removed = fixture->fields[1];
  double *divergence = fixture->fields[2];
  vector_copy(space->field_size, projected, removed);
  Error error;
  assert_succeeds(flow_project(fixture->flow, projected, &error), &error);
  vector_zero(space->pressure_size, divergence);
  divergence_add(space, 1, projected, divergence);
  solver_remove_constant(fixture->boundary, divergence);
  for (size_t i = 0; i < space->pressure_size; i++) assert_near(divergence[i], 0, 1e-12);
  vector_add(space->field_size, -1, projected, removed);
  assert_near(space_dot(space, projected, removed), 0, 1e-13);
  assert_true(space_norm(space, projected) > 0.1 * space_norm(space, removed));
  assert_copies_are_equal(fixture, projected);
}

static double pair(const Fixture *fixture, const double *field, const double *load) {
  return parallel_sum(fixture->comm, vector_dot(fixture->space->field_size, field, load));
}

// Convection is quadratic, so a central difference of any length is its derivative.
static void check_convection_transpose(const Fixture *fixture) {
  const size_t size = fixture->space->field_size;
  const Convection *convection = fixture->operators->convection;
  double *velocity = fixture->fields[0], *change = fixture->fields[1];
  double *adjoint = fixture->fields[2], *load = fixture->fields[3], ends[2];
  vector_zero(size, load);
  convection_transpose_subtract(convection, velocity, adjoint, load, NULL);
  const double transposed = pair(fixture, change, load);
  for (int end = 0; end < 2; end++) {
    vector_add(size, end ? 2 : -1, change, velocity);
    vector_zero(size, load);
    convection_subtract(convection, velocity, load);
    ends[end] = pair(fixture, adjoint, load);
  }
  assert_near((ends[1] - ends[0]) / 2 / transposed, 1, 1e-10);
}

static void velocity_solve_inverts_its_operator(void **state) {
  (void)state;
  on_every_box(check_velocity_solve);
}

static void projection_is_orthogonal_and_removes_divergence(void **state) {
  (void)state;
  on_every_box(check_projection);
}

static void convection_transposes(void **state) {
  (void)state;
  on_every_box(check_convection_transpose);
}

// Its modes hold one h for each side, so it would solve as if this one were zero.
static void check_nodal_transfer_is_refused(const Fixture *fixture) {
  const BoundaryCondition conditions[4] = {
      {BOUNDARY_CONVECTION, .transfer = {.field = fixture->space->mass}}};
  const FieldProblem scalar = {"temperature", 1, {1, 1}, .boundaries = conditions};
  Problem problem = fixture->operators->problem;
  problem.scalars = &scalar;
  problem.scalar_count = 1;
  Operators *operators = NULL;
  Error error;
  assert_false(operators_create(fixture->space, &problem, &DIRECT_SOLVER, &operators, &error));
  assert_non_null(strstr(error.message, "needs an H that is constant on each side"));
}

static void direct_solver_refuses_a_transfer_from_an_array(void **state) {
  (void)state;
  fixture_try((Shape){2, {2, 4, 1}, .order = 3}, check_nodal_transfer_is_refused);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(velocity_solve_inverts_its_operator),
      cmocka_unit_test(projection_is_orthogonal_and_removes_divergence),
      cmocka_unit_test(convection_transposes),
      cmocka_unit_test(direct_solver_refuses_a_transfer_from_an_array)};
  return cmocka_run_group_tests(tests, start_mpi, stop_mpi);
}
