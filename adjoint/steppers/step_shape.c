#include "adjoint/steppers/step_shape.h"

#include "base/vector.h"
#include "sem/shape/divergence_shape.h"
#include "sem/shape/stiffness_shape.h"
#include "sem/space/batch.h"
#include "sem/stepping/flow_rate.h"

struct StepShape {
  const Flow *flow;
  const ShapeLoad *load;
  const StiffnessShape *stiffness;
  const DivergenceShape *divergence;
  const double *solution;

  // The step's u before any filter, and its phi, p and driving force.
  double *velocity, *potential, *pressure, *force;

  double *projected; // z
  const double *psi;
  double *factors; // [field]
};

static double *declare_sums(const Space *whole, StateParts *parts) {
  const size_t sizes[2] = {stiffness_shape_size(whole), divergence_shape_size(whole)};
  double *sums = pool_doubles(parts->pool, sizes[0] + sizes[1]);
  parts_add_sliced(parts, "by_metrics", sums, 1,
                   (Slices){2, (Slice[]){{PART_ELEMENTS, sizes[0]}, {PART_ELEMENTS, sizes[1]}}});
  return sums;
}

StepShape *step_shape_create(const Flow *flow, const ShapeLoad *load, const double *solution,
                             StateParts *parts) {
  Pool *pool = parts->pool;
  const Space *whole = &flow->operators->whole;
  StepShape *self = pool_take(pool, 1, sizeof *self);
  double *sums = declare_sums(whole, parts);
  if (!self || !sums) return NULL;
  *self = (StepShape){flow,
                      load,
                      stiffness_shape_create(pool, whole, sums),
                      divergence_shape_create(pool, whole, sums + stiffness_shape_size(whole)),
                      solution,
                      .projected = pool_doubles(pool, flow->space->field_size),
                      .factors = pool_doubles(pool, flow->operators->field_count)};
  self->velocity = pool_doubles(pool, flow->space->field_size);
  parts_add(parts, (PartType){"later_velocity", .kind = PART_FIELD}, self->velocity,
            flow->space->field_size * sizeof(double));
  self->potential = parts_add_pressure(parts, (PartType){.name = "later_potential"});
  self->pressure = parts_add_pressure(parts, (PartType){.name = "later_pressure"});
  self->force = parts_add_numbers(parts, "later_force", 1);
  return self;
}

void step_shape_take_state(const StepShape *self, const FlowState *later) {
  const Space *space = self->flow->space;
  vector_copy(space->field_size, later->unfiltered ? later->unfiltered : later->values,
              self->velocity);
  vector_copy(space->pressure_size, later->potential, self->potential);
  vector_copy(space->pressure_size, later->pressure, self->pressure);
  *self->force = later->driving_force;
}

void step_shape_take_projection(StepShape *self, const double *by_solution, const double *psi) {
  boundary_load_to_field(self->flow->operators->fields[FIELD_VELOCITY].boundary, by_solution,
                         self->projected);
  self->psi = psi;
}

SPECIALIZED void add_velocity_masses(int dimension, const StepShape *self, NodeRange range,
                                     double beta, const double *restrict lambda) {
  const Space *space = self->flow->space;
  const size_t nodes = space->mesh->node_count;
  const double *restrict mass = space->mass, *restrict solution = self->solution;
  const double *restrict z = self->projected, *restrict u = self->velocity;
  double *restrict masses = self->load->masses;
#pragma omp simd
  for (size_t i = range.first; i < range.end; i++) {
    double sum = 0;
    UNROLLED for (int c = 0; c < dimension; c++) {
      const size_t at = c * nodes + i;
      sum += z[at] * (solution[at] - u[at]) - beta * lambda[at] * solution[at];
    }
    masses[i] += mass[i] * sum;
  }
}

static void add_masses(const StepShape *self, NodeRange range, double beta,
                       const double *restrict lambda) {
  const Space *whole = &self->flow->operators->whole;
  const double *restrict mass = whole->mass, *restrict solution = self->solution;
  double *restrict masses = self->load->masses;
  if (whole->mesh->dimension == 3)
    add_velocity_masses(3, self, range, beta, lambda);
  else
    add_velocity_masses(2, self, range, beta, lambda);
  for (size_t at = self->flow->space->field_size; at < whole->field_size;
       at += whole->mesh->node_count)
    for (size_t i = range.first; i < range.end; i++)
      masses[i] -= mass[i] * beta * lambda[at + i] * solution[at + i];
}

void step_shape_add_solves(const StepShape *self, double beta, const double *lambda, double by_rate,
                           double *by_pressure) {
  const Flow *flow = self->flow;
  const Mesh *mesh = flow->space->mesh;
  flow_rate_add_shape(flow, by_rate, lambda, *self->force, self->velocity, self->load);

  const int timer = profiler_enter(mesh->profiler, "shape of the solves");
  for (int i = 0; i < flow->operators->field_count; i++)
    self->factors[i] = -flow->data->fields[i].diffusivity;
  vector_add(flow->space->pressure_size, beta, self->potential, self->pressure); // now p*
  vector_scale(flow->space->pressure_size, -1, self->potential);
  for (LocalIndex batch = 0; batch < batch_count(mesh); batch++) {
    add_masses(self, batch_new_nodes(flow->space->batches, batch), beta, lambda);
    const DivergenceTerms terms = {
        {self->pressure, self->psi, self->potential},
        stiffness_shape_add_batch(self->stiffness, batch, self->factors, lambda, self->solution),
        {self->velocity, self->projected}};
    divergence_shape_add_batch(self->divergence, batch, &terms, by_pressure);
  }
  profiler_leave(mesh->profiler, timer);
}

void step_shape_finish(const StepShape *self) {
  stiffness_shape_settle(self->stiffness, self->load);
  divergence_shape_settle(self->divergence, self->load);
}
