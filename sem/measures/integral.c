// A strip's columns are arrays of vectors, which the function takes as plain numbers.
#include "sem/measures/integral.h"

#include "sem/measures/eshelby.h"
#include "sem/space/nodal_slopes.h"

struct Integral {
  Space space;
  PointFunction function;
  Quadrature quadrature;
  Columns columns;
  Eshelby eshelby;
  LaneField weight, by_weight; // the input's
  Lanes *results;              // of a strip
};

Integral *integral_create(Pool *pool, const Space *space, const bool *boundaries,
                          PointFunction function) {
  const Mesh *mesh = space->mesh;
  unsigned axes = 0;
  for (int k = 0; k < mesh->dimension; k++) axes |= function.reads[COLUMN_POSITION + k] << k;
  Integral *self = pool_take(pool, 1, sizeof *self);
  if (!self) return NULL;
  *self = (Integral){*space,
                     function,
                     quadrature_create(pool, space, boundaries, axes),
                     .eshelby = eshelby_create(pool, mesh),
                     .weight = nodal_create(pool, mesh, 1),
                     .by_weight = nodal_create(pool, mesh, 1),
                     .results = nodal_create_plane(pool, mesh, 1).values};
  self->columns = columns_create(pool, &self->space, function.reads);
  return self;
}

static void start_tile(const Integral *self, const QuadratureTile *tile, IntegralInput input,
                       bool whole_gradients) {
  if (tile->side == WHOLE_ELEMENT && tile->batch + 1 < self->quadrature.count)
    batch_expect(self->space.batches, tile->batch, tile[1].weights, tile->count * sizeof(Lanes));
  columns_gather(&self->columns, tile, input.values, input.pressure, whole_gradients);
  if (input.weight) batch_gather(self->space.batches, tile->batch, input.weight, self->weight);
}

// The quadrature's, times any of the input's.
VECTOR_KERNEL static const Lanes *find_weights(const Integral *self, const QuadratureStrip *strip,
                                               bool weighted) {
  const Lanes *plain = strip->tile->weights + strip->first;
  if (!weighted) return plain;
  Lanes *restrict weights = lanes_at(self->weight, 0, strip->plane);
  quadrature_pick(strip, weights);
  for (int i = 0, count = strip->count; i < count; i++) weights[i] *= plain[i];
  return weights;
}

// Gives the weights times the function, which need not be finite where they are zero.
static void weigh_function(const Integral *self, PointColumns at, const Lanes *weights,
                           Lanes *products) {
  double *restrict results = (double *)products;
  const double *restrict factors = (const double *)weights;
  self->function.evaluate(self->function.context, at, results);
#pragma omp simd
  for (size_t i = 0; i < at.count; i++) {
    const double product = factors[i] * results[i];
    results[i] = factors[i] == 0 ? 0 : product;
  }
}

IntegralValue integral_evaluate(Integral *self, IntegralInput input) {
  const Mesh *mesh = self->space.mesh;
  const int timer = profiler_enter(mesh->profiler, "integral");
  const double *results = (const double *)self->results;
  double value = 0, magnitude = 0;
  for (LocalIndex index = 0; index < self->quadrature.count; index++) {
    const QuadratureTile *tile = &self->quadrature.tiles[index];
    start_tile(self, tile, input, false);
    for (int plane = 0; plane < nodal_plane_count(mesh); plane++) {
      const QuadratureStrip strip = quadrature_strip(mesh, tile, plane);
      if (strip.count == 0) continue;
      const PointColumns at = columns_sample(&self->columns, &strip, input.time);
      weigh_function(self, at, find_weights(self, &strip, input.weight), self->results);
#pragma omp simd reduction(+ : value, magnitude)
      for (size_t i = 0; i < at.count; i++) {
        value += results[i];
        magnitude += fabs(results[i]);
      }
    }
  }
  profiler_leave(mesh->profiler, timer);
  return (IntegralValue){value, magnitude};
}

static bool differentiate_strip(const Integral *self, const QuadratureStrip *strip,
                                IntegralInput input, double factor, IntegralBars bars,
                                Error *error) {
  const PointFunction *function = &self->function;
  const Columns *columns = &self->columns;
  const PointColumns at = columns_sample(columns, strip, input.time);
  if (bars.weight) {
    Lanes *by_weight = lanes_at(self->by_weight, 0, strip->plane);
    weigh_function(self, at, strip->tile->weights + strip->first, by_weight);
    quadrature_put_back(strip, by_weight);
  }
  const Lanes *weights = find_weights(self, strip, input.weight);
  if (bars.slopes) {
    for (int i = 0; i < strip->count; i++) self->results[i] = factor * weights[i];
    if (!function->differentiate(function->context, at, (double *)self->results, bars.slopes,
                                 error))
      return false;
  }
  if (!bars.values && !bars.pressure && !bars.shape) return true;
  columns_clear_bars(columns, strip, function->replaces);
  eshelby_clear_bars(&self->eshelby, columns, strip, bars.shape);
  function->transpose(function->context, at, (const double *)weights, columns->by.columns);
  if (bars.shape) {
    weigh_function(self, at, weights, self->results);
    eshelby_take_strip(&self->eshelby, columns, strip, self->results);
  }
  if (bars.values || bars.pressure) columns_sample_transpose(columns, strip);
  return true;
}

static bool differentiate_tile(const Integral *self, const QuadratureTile *tile,
                               IntegralInput input, double factor, IntegralBars bars,
                               Error *error) {
  const Space *space = &self->space;
  start_tile(self, tile, input, bars.shape);
  if (bars.values && tile->side == WHOLE_ELEMENT)
    batch_expect_nodes(space->batches, tile->batch, space->components, bars.values);
  for (int plane = 0; plane < nodal_plane_count(space->mesh); plane++) {
    const QuadratureStrip strip = quadrature_strip(space->mesh, tile, plane);
    if (!differentiate_strip(self, &strip, input, factor, bars, error)) return false;
  }
  if (bars.weight)
    batch_scatter_add(space->batches, tile->batch, factor, self->by_weight, bars.weight);
  if (bars.shape) eshelby_add_tile(&self->eshelby, tile, factor, bars.shape);
  columns_gather_transpose(&self->columns, tile, factor, bars.values, bars.pressure);
  return true;
}

bool integral_differentiate(Integral *self, IntegralInput input, double factor, IntegralBars bars,
                            Error *error) {
  const int timer = profiler_enter(self->space.mesh->profiler, "integral's derivatives");
  bool found = true;
  for (LocalIndex i = 0; found && i < self->quadrature.count; i++)
    found = differentiate_tile(self, &self->quadrature.tiles[i], input, factor, bars, error);
  profiler_leave(self->space.mesh->profiler, timer);
  return found;
}
