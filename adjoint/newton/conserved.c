#include "adjoint/newton/conserved.h"

#include <lapacke.h>
#include <math.h>

#include "adjoint/controls/directions.h"
#include "base/vector.h"
#include "sem/linear/jacobian.h"
#include "sem/stepping/reaction.h"

// The sources are differentiated at values and a time that are nothing special, since a derivative
// may vanish at rest, or at the start.
static const double NOISE_SHARE = 0.1, TIME_SHARE = 0.371;
// An eigenvalue below this, of a matrix with a unit diagonal, is rounding.
static const double ROUNDING = 1e-12;
enum { NOISE_SEED = 1, WORK_PER_ROW = 8 };

void conserved_init(Conserved *self, Pool *pool, const Flow *flow) {
  const size_t count = flow->operators->whole.components;
  *self = (Conserved){flow,
                      (int)count,
                      0,
                      pool_doubles(pool, count * count),
                      pool_doubles(pool, count),
                      pool_doubles(pool, count * (1 + WORK_PER_ROW))};
}

static const Space *whole_of(const Conserved *self) {
  return &self->flow->operators->whole;
}

static int field_of(const Conserved *self, int component) {
  const int dimension = self->flow->space->components;
  return component < dimension ? FIELD_VELOCITY : 1 + component - dimension;
}

static void fill_uniform(const Conserved *self, int component, double *uniform) {
  const size_t nodes = whole_of(self)->mesh->node_count;
  vector_zero(whole_of(self)->field_size, uniform);
  vector_fill(nodes, 1, uniform + component * nodes);
}

// No boundary fixes any of it, or exchanges it. Turned periodic faces mix the velocity's
// components.
static bool is_free(const Conserved *self, int component, double *uniform) {
  const Flow *flow = self->flow;
  const Space *whole = whole_of(self);
  const int field = field_of(self, component);
  const bool exchanged =
      field == FIELD_VELOCITY
          ? flow->operators->fields[field].boundary->has_outflow || whole->mesh->turns
          : flow->data->fields[field].flux.rates != NULL;
  fill_uniform(self, component, uniform);
  operators_mask(flow->operators, uniform);
  return mesh_max(whole->mesh, exchanged || vector_sum(whole->field_size, uniform) <
                                                whole->mesh->node_count - 1e-6) == 0;
}

// The derivative of the integral of a component's source by the state: a load.
static void differentiate_source(const Conserved *self, const FlowState *base, int component,
                                 double *uniform, double *load) {
  fill_uniform(self, component, uniform);
  vector_zero(whole_of(self)->field_size, load);
  reaction_add_transpose(self->flow->data, base, uniform, load);
}

static FlowState disturb(const Conserved *self, const double *values, double *disturbed) {
  const Space *whole = whole_of(self);
  const Stepping *stepping = &self->flow->stepping;
  const double size = space_rms(whole, values);
  direction_rough(whole, NOISE_SEED, disturbed);
  for (size_t i = 0; i < whole->field_size; i++)
    disturbed[i] = values[i] + NOISE_SHARE * (size > 0 ? size : 1) * fabs(disturbed[i]);
  FlowState base = jacobian_base(self->flow, disturbed);
  base.clock.time += TIME_SHARE * stepping_span(stepping);
  return base;
}

// The products of those derivatives, with a unit diagonal, whose scales are left in `means`. A
// component that is not free stands alone.
static void fill_products(const Conserved *self, const double *values, double *const scratch[4],
                          double *products) {
  const Space *whole = whole_of(self);
  const int count = self->components;
  const FlowState base = disturb(self, values, scratch[0]);
  double *scales = self->means;
  vector_zero((size_t)count * count, products);
  for (int i = 0; i < count; i++) {
    const bool free = is_free(self, i, scratch[1]);
    differentiate_source(self, &base, i, scratch[1], scratch[2]);
    const double square =
        mesh_sum(whole->mesh, vector_dot(whole->field_size, scratch[2], scratch[2]));
    scales[i] = !free || !isfinite(square) ? 0 : square > 0 ? 1 / sqrt(square) : 1;
    products[i * count + i] = scales[i] == 0 || square > 0;
    for (int j = 0; j < i && scales[i] * square > 0; j++) {
      if (scales[j] == 0) continue;
      differentiate_source(self, &base, j, scratch[1], scratch[3]);
      products[i * count + j] =
          scales[i] * scales[j] *
          mesh_sum(whole->mesh, vector_dot(whole->field_size, scratch[2], scratch[3]));
    }
  }
}

// A sum of free components is conserved if the state has no say in the sum of their sources.
void conserved_find(Conserved *self, const double *values, double *const scratch[4]) {
  const int count = self->components;
  double *eigenvalues = self->work;
  fill_products(self, values, scratch, self->weights);
  self->count = 0;
  if (LAPACKE_dsyev_work(LAPACK_COL_MAJOR, 'V', 'U', count, self->weights, count, eigenvalues,
                         self->work + count, WORK_PER_ROW * count))
    return;
  for (; self->count < count && eigenvalues[self->count] < ROUNDING; self->count++) {
    double *sum = self->weights + self->count * count;
    for (int c = 0; c < count; c++) sum[c] *= self->means[c];
    for (const double *earlier = self->weights; earlier < sum; earlier += count)
      vector_add(count, -vector_dot(count, earlier, sum), earlier, sum);
    vector_scale(count, 1 / sqrt(vector_dot(count, sum, sum)), sum);
  }
}

void conserved_measure(const Conserved *self, const double *field) {
  const Space *whole = whole_of(self);
  const size_t nodes = whole->mesh->node_count;
  if (self->count == 0) return;
  for (int c = 0; c < self->components; c++)
    self->work[c] = vector_dot(nodes, whole->mass, field + c * nodes) / whole->volume;
  mesh_sums(whole->mesh, self->components, self->work);
  for (int k = 0; k < self->count; k++)
    self->means[k] = vector_dot(self->components, self->weights + k * self->components, self->work);
}

static double value_of(const Conserved *self, const double *means, int component) {
  double value = 0;
  for (int k = 0; k < self->count; k++)
    value += means[k] * self->weights[k * self->components + component];
  return value;
}

void conserved_add(const Conserved *self, double factor, const double *means, double *field) {
  const size_t nodes = whole_of(self)->mesh->node_count;
  for (int c = 0; c < self->components; c++) {
    const double value = factor * value_of(self, means, c);
    for (size_t i = 0; value != 0 && i < nodes; i++) field[c * nodes + i] += value;
  }
}

Drift conserved_remove(const Conserved *self, double *field) {
  conserved_measure(self, field);
  conserved_add(self, -1, self->means, field);
  int largest = 0;
  for (int c = 1; c < self->components; c++)
    if (fabs(value_of(self, self->means, c)) > fabs(value_of(self, self->means, largest)))
      largest = c;
  return (Drift){sqrt(vector_dot(self->count, self->means, self->means)), field_of(self, largest)};
}
