// The planar solver against the element kernels, on meshes that strain its ties and its fronts.
#include <math.h>

#include "base/vector.h"
#include "sem/fixture.h"
#include "sem/mesh/halo.h"
#include "sem/operators/divergence.h"
#include "sem/operators/stiffness.h"

#define BOTH(kind)                                                                                 \
  { BOUNDARY_##kind, BOUNDARY_##kind }

static const Shape SHAPES[] = {
    {2, {1, 1, 1}, {BOTH(WALL), BOTH(WALL)}, .order = 6},         // nothing to tie
    {2, {1, 1, 1}, {BOTH(PERIODIC), BOTH(PERIODIC)}, .order = 5}, // its own neighbor
    {2, {2, 2, 1}, {BOTH(PERIODIC), BOTH(PERIODIC)}, .order = 4}, // neighbors twice over
    {2, {13, 1, 1}, {BOTH(WALL), BOTH(PERIODIC)}, .order = 3},
    {2, {6, 5, 1}, {BOTH(WALL), BOTH(WALL)}, .order = 2},
    {2, {7, 6, 1}, {BOTH(SYMMETRY), {BOUNDARY_WALL, BOUNDARY_OUTFLOW}}, .order = 7},
    {2, {3, 2, 1}, {BOTH(SYMMETRY), BOTH(SYMMETRY)}, .order = 12},
};

// Without an outflow E is singular on the straight ones, and only nearly so on the bent ones.
static void on_every_shape(void (*check)(const Fixture *fixture)) {
  for (size_t i = 0; i < 2 * sizeof SHAPES / sizeof *SHAPES; i++) {
    Shape shape = SHAPES[i / 2];
    shape.solver = &PLANAR_SOLVER;
    shape.bend = i % 2 ? 0.05 : 0;
    fixture_try(shape, check);
  }
}

// Solves for fields[0], into fields[2].
static void solve_for_known(const Fixture *fixture, double beta, double diffusivity, double usual) {
  const Space *space = fixture->space;
  double *wanted = fixture->fields[0], *load = fixture->fields[1], *found = fixture->fields[2];
  space_weigh(space, beta, wanted, load);
  stiffness_add(space, diffusivity, wanted, load);
  vector_zero(space->field_size, found);
  const HelmholtzSolve solve = {.name = "velocity",
                                .beta = beta,
                                .diffusivity = diffusivity,
                                .flux = &(BoundaryFlux){0},
                                .guess = found,
                                .usual_beta = usual};
  Error error;
  assert_succeeds(solver_helmholtz(fixture->operators->solver, solve, load, found, &error), &error);
  for (size_t i = 0; i < space->field_size; i++) assert_near(found[i], wanted[i], 2e-13);
  vector_copy(space->field_size, found, load);
  halo_combine(space->halo, HALO_MAX, 2, load);
  assert_memory_equal(found, load, space->field_size * sizeof *found);
}

// The solves in between push the first one's factor out.
static void check_helmholtz(const Fixture *fixture) {
  const size_t size = fixture->space->field_size;
  for (int i = 0; i < 3; i++) {
    const double usual = (double[]){0, 30, 55}[i];
    solve_for_known(fixture, 30, 1, usual);
    vector_copy(size, fixture->fields[2], fixture->fields[3]);
    solve_for_known(fixture, 30, 0.5, usual);
    for (int j = 1; j <= 4; j++) solve_for_known(fixture, 30 + 7 * j * j, 1, usual);
    solve_for_known(fixture, 30, 1, usual);
    assert_memory_equal(fixture->fields[2], fixture->fields[3], size * sizeof(double));
  }
}

static bool factors(const Fixture *fixture, double diffusivity) {
  Error error;
  Profiler **profiler = &fixture->mesh->profiler;
  assert_succeeds(profiler_create(0, false, profiler, &error), &error);
  solve_for_known(fixture, 30, diffusivity, 0);
  const bool factored = fixture_has_timer(fixture, "factorization");
  profiler_destroy(profiler);
  return factored;
}

static void check_variable_steps(const Fixture *fixture) {
  assert_false(factors(fixture, 1e-3));
  assert_true(factors(fixture, 100));
}

static void short_variable_steps_are_exact_without_a_factor(void **state) {
  (void)state;
  on_every_shape(check_variable_steps);
}

static void check_pressure(const Fixture *fixture) {
  const Space *space = fixture->space;
  double *wanted = fixture->fields[0], *gradient = fixture->fields[1], *found = fixture->fields[2];
  for (size_t i = 0; i < space->pressure_size; i++) {
    const GlobalIndex element = fixture->mesh->element_ids[i / space->element_pressures];
    wanted[i] = sin(pow((double)(element + 3 * (GlobalIndex)(i % space->element_pressures)), 1.3));
  }
  solver_remove_constant(fixture->boundary, wanted);
  vector_zero(space->field_size, gradient);
  divergence_transpose_add(space, 1, wanted, gradient);
  boundary_load_to_field(fixture->boundary, gradient, gradient);
  vector_zero(space->pressure_size, found);
  divergence_add(space, 1, gradient, found);
  Error error;
  assert_succeeds(flow_solve_pressure(fixture->flow, (PressureSolve){0}, found, &error), &error);
  for (size_t i = 0; i < space->pressure_size; i++) assert_near(found[i], wanted[i], 1e-11);
}

static void helmholtz_solves_are_exact_and_remember_nothing(void **state) {
  (void)state;
  on_every_shape(check_helmholtz);
}

static void pressure_solves_are_exact(void **state) {
  (void)state;
  on_every_shape(check_pressure);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(helmholtz_solves_are_exact_and_remember_nothing),
      cmocka_unit_test(short_variable_steps_are_exact_without_a_factor),
      cmocka_unit_test(pressure_solves_are_exact)};
  return cmocka_run_group_tests(tests, start_mpi, stop_mpi);
}
