// Work and memory grow with the probes plus the elements, not with a product of them. The test
// counts the calls that such a product would repeat, so that it needs no clock.
#include <stdio.h>

#include "adjoint/objectives/integrand.h"
#include "base/parallel.h"
#include "io/text/text.h"
#include "lib/case/case_simulation.h"
#include "lib/output/instruments.h"
#include "support/sandbox.h"

typedef struct {
  double comparisons, elements_seen, gathers, reductions, bytes;
} Costs;

// The linker sends the project's calls here, and a wrapper has no other place for its state.
static _Thread_local Costs costs;

#define WRAP(type, name, parameters)                                                               \
  type real_##name parameters __asm__("__real_" #name);                                            \
  type counting_##name parameters __asm__("__wrap_" #name);                                        \
  type counting_##name parameters

WRAP(bool, text_equal_start, (const char *a, const char *b, size_t length)) {
  costs.comparisons++;
  return real_text_equal_start(a, b, length);
}

WRAP(void, mesh_element_positions, (const Mesh *mesh, LocalIndex element, double *positions)) {
  costs.elements_seen++;
  real_mesh_element_positions(mesh, element, positions);
}

WRAP(void, mesh_gather,
     (const Mesh *mesh, LocalIndex element, int components, const double *field, double *values)) {
  costs.gathers++;
  real_mesh_gather(mesh, element, components, field, values);
}

WRAP(int, MPI_Allreduce,
     (const void *from, void *to, int count, MPI_Datatype type, MPI_Op operation, MPI_Comm comm)) {
  costs.reductions++;
  return real_MPI_Allreduce(from, to, count, type, operation, comm);
}

WRAP(void *, calloc, (size_t count, size_t size)) {
  costs.bytes += (double)count * (double)size;
  return real_calloc(count, size);
}

// The probes lie on a lattice, some of them on the elements' sides, and read the flow (x, -y).
static void write_case(int across) {
  FILE *text = fopen("c.par", "w"), *table = fopen("t.csv", "w");
  assert_true(text && table);
  fprintf(text,
          "[GENERAL]\ndt = 1\nnumSteps = 1\npolynomialOrder = 3\n[MESH]\nelements = %d, %d\n"
          "[VELOCITY]\nviscosity = 1\n[OBJECTIVE]\ntype = tracking\ntarget = file(t.csv)\n"
          "[OUTPUT]\nprobes = ",
          across / 4, across / 4);
  fputs("time", table);
  for (int p = 0; p < across * across; p++) {
    fprintf(text, "%s(%d/%d, %d/%d)", p ? ", " : "", p % across, across, p / across, across);
    fprintf(table, ",probe%d_u,probe%d_v", p + 1, p + 1);
  }
  for (int time = 0; time < 2; time++) {
    fprintf(table, "\n%d", time);
    for (int j = 0; j < across; j++)
      for (int i = 0; i < across; i++)
        fprintf(table, ",%.17g,%.17g", (double)i / across, -(double)j / across);
  }
  fclose(text);
  fclose(table);
}

// Of setting the probes up, and of what a step and its adjoint do with them.
static Costs count_costs(Pool *pool, int across) {
  if (parallel_rank(MPI_COMM_WORLD) == 0) write_case(across);
  MPI_Barrier(MPI_COMM_WORLD);
  Error error = {0};
  Settings *settings = NULL;
  Simulation simulation;
  costs = (Costs){0};
  assert_succeeds(
      settings_read(MPI_COMM_WORLD, "c.par", 0, NULL, FLOW_UNSTEADY, &(Log){0}, &settings, &error),
      &error);
  const Costs reading = costs;
  Goal goal;
  assert_succeeds(simulation_from_case(&simulation, &goal, MPI_COMM_WORLD, settings, &error),
                  &error);
  const Flow *flow = &simulation.flow;
  const FlowState *state = &simulation.sweep.state;
  const Mesh *mesh = flow->space->mesh;
  for (LocalIndex i = 0; i < 2 * mesh->node_count; i++)
    state->velocity[i] = (i < mesh->node_count ? 1 : -1) * mesh->positions[i];

  costs = (Costs){.comparisons = reading.comparisons};
  Instruments instruments;
  Design *design = NULL;
  Integrand *misfit = NULL;
  IntegralValue value = {1, 1};
  assert_succeeds(
      instruments_init(&instruments, pool, flow->space, settings, &error) &&
          design_create(flow, &goal, simulation.initial, &design, &error) &&
          integrand_create(design, 0, &misfit, &error) &&
          misfit->methods->measure(misfit, state, &value, &error) &&
          misfit->methods->differentiate(misfit, state, 1,
                                         (IntegrandBars){.state.values = flow->work.load}, &error),
      &error);
  instruments_read(&instruments, &simulation.sweep);
  const Costs counted = costs;
  assert_near(value.value, 0, 1e-24);
  integrand_destroy(&misfit);
  design_destroy(&design);
  simulation_free(&simulation);
  settings_destroy(&settings);
  return counted;
}

static void expect_growth(const char *what, double few, double many, double most) {
  const double growth = parallel_sum(MPI_COMM_WORLD, many) / parallel_sum(MPI_COMM_WORLD, few);
  if (!(growth <= most)) fail_msg("%s grew %g times, not %g at most", what, growth, most);
}

static void four_times_the_probes_and_elements_cost_four_times_as_much(void **state) {
  const Costs few = count_costs(*state, 24), many = count_costs(*state, 48);
  expect_growth("comparisons of names", few.comparisons, many.comparisons, 5);
  expect_growth("looks at elements", few.elements_seen, many.elements_seen, 5);
  expect_growth("gathers", few.gathers, many.gathers, 5);
  expect_growth("memory", few.bytes, many.bytes, 5);
  expect_growth("reductions", few.reductions, many.reductions, 1);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      sandbox_test(four_times_the_probes_and_elements_cost_four_times_as_much)};
  return cmocka_run_group_tests(tests, start_mpi, stop_mpi);
}
