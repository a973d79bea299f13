// Disturbances with a spanwise wavenumber: their projection, their tangent and its adjoint.
#include <math.h>

#include "adjoint/steppers/adjoint.h"
#include "adjoint/steppers/tangent.h"
#include "base/vector.h"
#include "sem/fixture.h"
#include "sem/stepping/spanwise.h"

static const double VISCOSITY = 0.05;

static const Shape OPEN = {2,
                           {5, 3},
                           {{BOUNDARY_VALUE, BOUNDARY_OUTFLOW}, {BOUNDARY_SYMMETRY, BOUNDARY_WALL}},
                           .order = 6,
                           .bend = 0.06,
                           .solver = &PLANAR_SOLVER};
static const Shape CLOSED = {2, {4, 3}, .order = 5, .bend = 0.06, .solver = &PLANAR_SOLVER};
static const Shape PERIODIC = {
    2,
    {3, 3},
    {{BOUNDARY_PERIODIC, BOUNDARY_PERIODIC}, {BOUNDARY_PERIODIC, BOUNDARY_PERIODIC}},
    .order = 9};
static const Shape CHANNEL = {
    2,
    {3, 3},
    {{BOUNDARY_PERIODIC, BOUNDARY_PERIODIC}, {BOUNDARY_SYMMETRY, BOUNDARY_SYMMETRY}},
    .order = 9};

typedef struct {
  double wavenumber;
  int substeps;
  FilteringKind filtering;
} Setting;

// The disturbances of a flow with a temperature.
typedef struct {
  Fixture plane;
  Pool *pool;
  BoundaryCondition heat[4];
  FieldProblem temperature;
  Operators *operators;
  Flow flow;
  size_t nodes, size;
} Disturbed;

// Where each starts in an array of all fields, in nodes.
enum { U, V, TEMPERATURE, W };

static Problem plane_problem(Disturbed *self, FilteringKind filtering) {
  for (int i = 0; i < 4; i++)
    self->heat[i].kind =
        self->plane.boundaries[i].kind == BOUNDARY_PERIODIC ? BOUNDARY_PERIODIC : BOUNDARY_FLUX;
  self->temperature =
      (FieldProblem){"temperature", 1, {0.3, 3}, .boundaries = self->heat, .tolerance = 1e-13};
  Problem problem = self->plane.operators->problem;
  problem.velocity.material = (Material){2 * VISCOSITY, 2};
  problem.scalar_count = 1;
  problem.scalars = &self->temperature;
  problem.filtering = (Filtering){filtering, 0.3, 2};
  return problem;
}

static void try_setting(Shape shape, Setting setting, void (*check)(const Disturbed *self)) {
  Disturbed self = {.pool = &self.plane.pool};
  Error error;
  assert_succeeds(fixture_open(&self.plane, MPI_COMM_WORLD, shape, &error), &error);
  const Problem plane = plane_problem(&self, setting.filtering);
  const Stepping stepping = {.order = 3, .dt = 1e-3, .substeps = setting.substeps};
  Problem posed;
  assert_succeeds(spanwise_pose(self.pool, &plane, setting.wavenumber, &posed, &error), &error);
  assert_succeeds(
      operators_create(self.plane.space, &posed, &PLANAR_SOLVER, &self.operators, &error), &error);
  assert_succeeds(flow_init(&self.flow, self.pool, self.operators, &stepping, &error), &error);
  self.nodes = self.plane.mesh->node_count;
  self.size = self.operators->whole.field_size;
  check(&self);
  operators_destroy(&self.operators);
  fixture_close(&self.plane);
}

static double *rough_values(const Disturbed *self, int seed) {
  double *values = pool_doubles(self->pool, self->size);
  for (size_t i = 0; i < self->size; i++) {
    const size_t component = i / self->nodes;
    const double id = (double)self->plane.mesh->node_ids[i % self->nodes];
    values[i] = 0.5 + sin(seed + 7.0 * (double)component + 1.7 * pow(id, 1.3));
  }
  operators_mask(self->operators, values);
  return values;
}

static double divergence_norm(const Disturbed *self, const double *values) {
  const size_t size = self->flow.space->pressure_size;
  double *divergence = pool_doubles(self->pool, size);
  flow_divergence_add(&self->flow, 1, values, divergence);
  return sqrt(mesh_sum(self->plane.mesh, vector_dot(size, divergence, divergence)));
}

static void check_projection(const Disturbed *self) {
  const Space *whole = &self->operators->whole;
  double *values = rough_values(self, 1), *change = rough_values(self, 1);
  const double before = divergence_norm(self, values);
  Error error;
  assert_succeeds(flow_project(&self->flow, values, &error), &error);
  assert_near(divergence_norm(self, values) / before, 0, 1e-10);
  vector_add(self->size, -1, values, change);
  const double lengths = space_norm(whole, values) * space_norm(whole, change);
  assert_near(space_dot(whole, values, change) / lengths, 0, 1e-8);
  for (size_t i = 0; i < self->nodes; i++) assert_true(change[TEMPERATURE * self->nodes + i] == 0);
}

static void projections_are_orthogonal_and_leave_no_divergence(void **state) {
  (void)state;
  const double wavenumbers[] = {1e-3, 2, 50};
  for (int i = 0; i < 3; i++) {
    const Setting setting = {.wavenumber = wavenumbers[i]};
    try_setting(OPEN, setting, check_projection);
    try_setting(CLOSED, setting, check_projection);
    try_setting(PERIODIC, setting, check_projection);
  }
}

// A steady state, at all its levels.
static void freeze(const Disturbed *self, const double *values, FlowState *base) {
  flow_create_state(&self->flow, self->pool, base);
  flow_start(&self->flow, base, values);
  for (int j = 0; j < 2; j++)
    if (base->older_values[j]) vector_copy(self->size, values, base->older_values[j]);
}

// Steps the values in place. Leaves in `clocks`, unless that is NULL, the one before each step.
static void advance(const Disturbed *self, const FlowState *base, int steps, double *values,
                    Clock *clocks) {
  Tangent *tangent = NULL;
  Error error;
  assert_succeeds(tangent_create(&self->flow, &tangent, &error), &error);
  tangent_start(tangent, values);
  for (int i = 0; i < steps; i++) {
    tangent->state.clock.dt[0] = base->clock.dt[0];
    if (clocks) clocks[i] = tangent->state.clock;
    assert_succeeds(tangent_step_frozen(tangent, base, &error), &error);
  }
  vector_copy(self->size, tangent->state.values, values);
  tangent_destroy(&tangent);
}

static void check_transpose(const Disturbed *self) {
  enum { STEPS = 5 };
  const Mesh *mesh = self->plane.mesh;
  double *steady = rough_values(self, 0), *load = rough_values(self, 2);
  double *first = rough_values(self, 1), *last = rough_values(self, 1);
  vector_zero(self->nodes, steady + W * self->nodes);
  space_weigh(&self->operators->whole, 1, load, load);
  FlowState base;
  Clock clocks[STEPS];
  freeze(self, steady, &base);
  advance(self, &base, STEPS, last, clocks);
  const double forward = mesh_sum(mesh, vector_dot(self->size, load, last));

  Adjoint *adjoint = NULL;
  Error error;
  assert_succeeds(adjoint_create(&self->flow, ADJOINT_DISCRETE, NULL, &adjoint, &error), &error);
  assert_succeeds(adjoint_start(adjoint, &base, load, &error), &error);
  for (int i = STEPS - 1; i >= 0; i--) {
    base.clock = clocks[i];
    assert_succeeds(adjoint->methods->step(adjoint, &base, &error), &error);
  }
  adjoint->methods->finish(adjoint, load);
  assert_near(mesh_sum(mesh, vector_dot(self->size, load, first)) / forward, 1, 1e-11);
  adjoint_destroy(&adjoint);
}

static void the_adjoint_is_the_transpose_of_the_tangent(void **state) {
  (void)state;
  for (int substeps = 0; substeps <= 2; substeps += 2)
    for (FilteringKind kind = FILTERING_NONE; kind <= FILTERING_EXPLICIT; kind++)
      try_setting(OPEN, (Setting){3, substeps, kind}, check_transpose);
  try_setting(CLOSED, (Setting){.wavenumber = 1e-3}, check_transpose);
  try_setting(CLOSED, (Setting){.wavenumber = 50}, check_transpose);
}

static const double STREAM = 0.7;

// An oblique wave between planes of symmetry, which a uniform stream carries along x.
static double *wave_at(const Disturbed *self, double time) {
  const double k = 2 * M_PI, l = M_PI, b = self->operators->problem.spanwise;
  const double square = k * k + l * l + b * b, decay = exp(-VISCOSITY * square * time);
  const double cooling = exp(-material_diffusivity(self->temperature.material) * square * time);
  const size_t nodes = self->nodes;
  const double *positions = self->plane.mesh->positions;
  double *values = pool_doubles(self->pool, self->size);
  for (size_t i = 0; i < nodes; i++) {
    const double x = k * (positions[i] - STREAM * time), y = l * positions[nodes + i];
    values[U * nodes + i] = decay * sin(x) * cos(y);
    values[V * nodes + i] = decay * cos(x) * sin(y);
    values[TEMPERATURE * nodes + i] = cooling * cos(x) * cos(y);
    values[W * nodes + i] = -decay * (k + l) / b * cos(x) * cos(y);
  }
  return values;
}

static void check_wave(const Disturbed *self) {
  enum { STEPS = 100 };
  double *steady = pool_doubles(self->pool, self->size), *values = wave_at(self, 0);
  vector_fill(self->nodes, STREAM, steady);
  FlowState base;
  freeze(self, steady, &base);
  advance(self, &base, STEPS, values, NULL);
  vector_add(self->size, -1, wave_at(self, STEPS * self->flow.stepping.dt), values);
  assert_near(space_norm(&self->operators->whole, values), 0, 1e-4);
}

static void a_wave_travels_and_decays_at_its_known_rates(void **state) {
  (void)state;
  Shape bent = CHANNEL;
  bent.bend = 0.04;
  bent.solver = &PLANAR_SOLVER;
  try_setting(CHANNEL, (Setting){.wavenumber = 4}, check_wave);
  try_setting(bent, (Setting){.wavenumber = 4, .substeps = 1}, check_wave);
}

static void check_refusals(const Disturbed *self) {
  const Problem *posed = &self->operators->problem;
  Problem solid = self->plane.operators->problem, refused;
  Operators *operators = NULL;
  Error error;
  assert_false(spanwise_pose(self->pool, &solid, NAN, &refused, &error));
  solid.velocity.components = 3;
  assert_false(spanwise_pose(self->pool, &solid, 1, &refused, &error));
  assert_false(operators_create(self->plane.space, posed, &DIRECT_SOLVER, &operators, &error));
  assert_false(operators_create(self->plane.space, posed, &ITERATIVE_SOLVER, &operators, &error));
}

static void other_flows_and_solvers_are_refused(void **state) {
  (void)state;
  try_setting(PERIODIC, (Setting){.wavenumber = 1}, check_refusals);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(projections_are_orthogonal_and_leave_no_divergence),
      cmocka_unit_test(the_adjoint_is_the_transpose_of_the_tangent),
      cmocka_unit_test(a_wave_travels_and_decays_at_its_known_rates),
      cmocka_unit_test(other_flows_and_solvers_are_refused)};
  return cmocka_run_group_tests(tests, start_mpi, stop_mpi);
}
