// Pressure iterations from a zero guess stay flat as the mesh grows, divides and stretches.
#include <math.h>

#include "base/parallel.h"
#include "base/vector.h"
#include "sem/fixture.h"

// Those that project a smooth field, on the first `ranks` ranks. Multigrid would make up for a
// broken Schwarz, at three times the cost, so the caller says which it expects.
static double count_iterations(int ranks, Shape shape, const char *preconditioner) {
  MPI_Comm comm = MPI_COMM_NULL;
  MPI_Comm_split(MPI_COMM_WORLD, parallel_rank(MPI_COMM_WORLD) < ranks ? 0 : MPI_UNDEFINED, 0,
                 &comm);
  double iterations = 0;
  if (comm != MPI_COMM_NULL) {
    Fixture fixture;
    Error error;
    shape.solver = &ITERATIVE_SOLVER;
    shape.pressure_tolerance = 1e-8;
    assert_succeeds(fixture_open(&fixture, comm, shape, &error), &error);
    double *field = fixture.fields[0];
    for (size_t i = 0; i < fixture.space->field_size; i++) {
      const double *positions = fixture.mesh->positions;
      field[i] = sin(M_PI * positions[i]) * exp(positions[i % fixture.mesh->node_count]);
    }
    boundary_mask(fixture.boundary, field);
    assert_succeeds(profiler_create(0, false, &fixture.mesh->profiler, &error), &error);
    assert_succeeds(flow_project(fixture.flow, field, &error), &error);
    assert_true(fixture_has_timer(&fixture, preconditioner));
    profiler_destroy(&fixture.mesh->profiler);
    iterations = (double)fixture.flow->operators->solver->pressure_count.iterations;
    if (parallel_rank(comm) == 0)
      print_message("%d x %d elements, %d ranks: %.0f iterations\n", shape.elements[0],
                    shape.elements[1], ranks, iterations);
    fixture_close(&fixture);
    MPI_Comm_free(&comm);
  }
  parallel_wait_idly(MPI_COMM_WORLD);
  return parallel_max(MPI_COMM_WORLD, iterations);
}

static void with_elements_and_ranks(void **state) {
  (void)state;
  const Shape small = {3, {4, 4, 4}, .order = 5, .bend = 0.05};
  const Shape large = {3, {16, 16, 16}, .order = 5, .bend = 0.05};
  const double few = count_iterations(1, small, "Schwarz"),
               many = count_iterations(1, large, "Schwarz");
  assert_true(few > 5 && many < 1.5 * few);
  assert_true(count_iterations(8, small, "Schwarz") < 1.5 * few);
  assert_true(count_iterations(8, large, "Schwarz") < 1.5 * many);
}

// An overlap of one layer of points would take twice as many, and fail the trial.
static void with_a_boundary_layer(void **state) {
  (void)state;
  const double edges[] = {0, 0.02, 0.06, 0.2, 0.5, 1};
  const Shape graded = {3, {5, 5, 5}, .order = 7, .edges = edges, .bend = 0.02};
  assert_true(count_iterations(3, graded, "Schwarz") < 60);
}

// Schwarz alone would take hundreds.
static void with_thin_elements(void **state) {
  (void)state;
  assert_true(count_iterations(3, (Shape){2, {3, 300}, .order = 7}, "multigrid") < 60);
  assert_true(
      count_iterations(3, (Shape){3, {2, 60, 2}, {{BOUNDARY_WALL, BOUNDARY_OUTFLOW}}, .order = 5},
                       "multigrid") < 60);
}

// Those that diffuse a rough load with no boundary values, as an adjoint's step does.
static int64_t count_diffusion(const Fixture *fixture, const double *carrier) {
  const SolveCount *count = &fixture->operators->solver->velocity_count;
  const int64_t before = count->iterations;
  double *load = fixture->fields[1], *result = fixture->fields[2];
  space_weigh(fixture->space, 1, fixture->fields[0], load);
  vector_zero(fixture->space->field_size, result);
  Error error;
  assert_succeeds(
      flow_diffuse(fixture->flow, (Diffusion){1e4, false, result, carrier}, load, result, &error),
      &error);
  return count->iterations - before;
}

static void check_speed_counts(const Fixture *fixture) {
  double *velocity = fixture->fields[3];
  const int64_t unknown = count_diffusion(fixture, NULL);
  vector_zero(fixture->space->field_size, velocity);
  assert_int_equal(count_diffusion(fixture, velocity), unknown);
  if (parallel_rank(fixture->comm) == 1) velocity[0] = -1e3;
  assert_true(count_diffusion(fixture, velocity) < unknown);
}

// The speed that crosses a thin element in a step is far below the flow's.
static void with_the_speed_of_the_flow(void **state) {
  (void)state;
  const double edges[] = {0, 0.002, 0.1, 0.5, 1};
  fixture_try((Shape){2, {4, 4, 1}, .order = 7, .edges = edges, .bend = 0.02}, check_speed_counts);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(with_elements_and_ranks), cmocka_unit_test(with_a_boundary_layer),
      cmocka_unit_test(with_thin_elements), cmocka_unit_test(with_the_speed_of_the_flow)};
  return cmocka_run_group_tests(tests, start_mpi, stop_mpi);
}
