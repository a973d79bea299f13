// A tile's columns are arrays of vectors, which the function takes as plain numbers. Each is first
// made at all nodes of the batch. On a side, its points then move to the front.
#include "sem/measures/integral.h"

#include <string.h>

#include "sem/element/axis_basis.h"
#include "sem/measures/quadrature.h"
#include "sem/space/batch.h"
#include "sem/space/nodal_slopes.h"

// What the function reads of one component.
typedef struct {
  bool gathered; // it does, or it does of another component of the same vector
  bool sloped;
} Use;

// The columns of a tile, or the derivatives by them. Each array has room for a whole element.
typedef struct {
  Lanes *values; // [component]
  Lanes *slopes; // [component][axis]
  Lanes *pressure, *weight;
  double **columns; // as the function takes them
} Room;

struct Integral {
  Space space;
  PointFunction function;
  Quadrature quadrature;
  Use *uses; // [component]
  const AxisBasis *from_pressure;
  Room at, by;
  Lanes *by_positions, *by_normals; // [axis]
  Lanes *weights, *results;
  Lanes *scratch; // [axis][axis]
};

static size_t size_of(const Integral *self) {
  return self->space.mesh->element_size;
}

static Lanes *slopes_of(const Integral *self, const Room *room, int component) {
  return room->slopes + size_of(self) * self->space.mesh->dimension * component;
}

// The components that are gathered together, from this one on. A turn mixes those of a vector.
static int group_size(const Integral *self, int component) {
  const int dimension = self->space.mesh->dimension;
  return component == 0 && self->space.components >= dimension ? dimension : 1;
}

static void find_uses(const Integral *self) {
  const bool *reads = self->function.reads;
  for (int c = 0; c < self->space.components; c++) {
    for (int k = 0; k < 3; k++) self->uses[c].sloped |= reads[column_of_slope(c, k)];
    const int first = c < group_size(self, 0) ? 0 : c;
    for (int i = first; i < first + group_size(self, first); i++)
      self->uses[i].gathered |= self->uses[c].sloped || reads[column_of_value(c)];
  }
}

// It has room for every column, since pages that are never touched take no memory.
static Room create_room(const Integral *self, Pool *pool) {
  const int components = self->space.components, dimension = self->space.mesh->dimension;
  const size_t size = size_of(self);
  const Room room = {pool_take(pool, components * size, sizeof(Lanes)),
                     pool_take(pool, components * size * dimension, sizeof(Lanes)),
                     pool_take(pool, size, sizeof(Lanes)), pool_take(pool, size, sizeof(Lanes)),
                     pool_take(pool, column_count(components), sizeof *room.columns)};
  if (pool->refused_bytes > 0) return room;
  const bool *reads = self->function.reads;
  if (reads[COLUMN_PRESSURE]) room.columns[COLUMN_PRESSURE] = (double *)room.pressure;
  for (int c = 0; c < components; c++) {
    if (reads[column_of_value(c)])
      room.columns[column_of_value(c)] = (double *)(room.values + c * size);
    for (int k = 0; k < dimension; k++)
      if (reads[column_of_slope(c, k)])
        room.columns[column_of_slope(c, k)] = (double *)(slopes_of(self, &room, c) + k * size);
  }
  return room;
}

Integral *integral_create(Pool *pool, const Space *space, const bool *boundaries,
                          PointFunction function) {
  const Mesh *mesh = space->mesh;
  const Rule gauss = rule_gauss(mesh->order - 1), lobatto = rule_lobatto(mesh->order + 1);
  const size_t size = mesh->element_size;
  unsigned axes = 0;
  for (int k = 0; k < mesh->dimension; k++) axes |= function.reads[COLUMN_POSITION + k] << k;
  Integral *self = pool_take(pool, 1, sizeof *self);
  Use *uses = pool_take(pool, space->components, sizeof *uses);
  if (!self || !uses) return NULL;
  *self = (Integral){*space,
                     function,
                     quadrature_create(pool, space, boundaries, axes),
                     uses,
                     axis_basis_create(pool, &gauss, &lobatto, false),
                     .by_positions = pool_take(pool, 3 * size, sizeof(Lanes)),
                     .by_normals = pool_take(pool, 3 * size, sizeof(Lanes)),
                     .weights = pool_take(pool, size, sizeof(Lanes)),
                     .results = pool_take(pool, size, sizeof(Lanes)),
                     .scratch = pool_take(pool, 9 * size, sizeof(Lanes))};
  find_uses(self);
  self->at = create_room(self, pool);
  self->by = create_room(self, pool);
  return self;
}

static void clear(size_t count, Lanes *values) {
  memset(values, 0, count * sizeof *values);
}

// Moves the tile's points to the front of each of some arrays.
VECTOR_KERNEL static void pick(const Integral *self, const QuadratureTile *tile, int arrays,
                               Lanes *values) {
  for (; tile->side != WHOLE_ELEMENT && arrays-- > 0; values += size_of(self))
    for (int i = 0; i < tile->count; i++) values[i] = values[tile->points[i]];
}

// The transpose of that.
VECTOR_KERNEL static void put_back(const Integral *self, const QuadratureTile *tile, int arrays,
                                   Lanes *values) {
  for (; tile->side != WHOLE_ELEMENT && arrays-- > 0; values += size_of(self))
    for (int point = (int)size_of(self) - 1, i = tile->count - 1; point >= 0; point--)
      values[point] = i >= 0 && point == tile->points[i] ? values[i--] : (Lanes){0};
}

// At each of a tile's points, multiplies a vector by dr/dx or by its transpose.
SPECIALIZED void turn_vectors(MetricShape shape, const Integral *self, const QuadratureTile *tile,
                              bool transposed, Lanes *vectors) {
  const Metric *metric = &self->space.inverse[tile->batch];
  const int n = self->space.mesh->order + 1, across = tile->side < 0 ? -1 : tile->side / 2;
  const ptrdiff_t size = (ptrdiff_t)size_of(self);
  int first[3] = {0, 0, 0}, end[3] = {n, n, shape.dimension == 3 ? n : 1};
  if (across >= 0) end[across] = (first[across] = tile->side % 2 * (n - 1)) + 1;
  for (int k = first[2]; k < end[2]; k++)
    for (int j = first[1]; j < end[1]; j++)
      for (int i = first[0]; i < end[0]; i++, vectors++) {
        const LaneMatrix inverse =
            lane_matrix_load(shape, false, metric_on_row(metric, k, j) + i * metric->strides[0]);
        const LaneVector vector = lane_vector_load(shape.dimension, vectors, size);
        lane_vector_store(shape.dimension, lane_matrix_times(inverse, transposed, vector), vectors,
                          size);
      }
}

// Turns slopes along the reference axes into a gradient; or back, the transpose of that.
VECTOR_KERNEL static void change_axes(const Integral *self, const QuadratureTile *tile, bool back,
                                      Lanes *vectors) {
  if (back)
    WITH_METRIC_SHAPE(&self->space.inverse[tile->batch], turn_vectors, self, tile, false, vectors);
  else
    WITH_METRIC_SHAPE(&self->space.inverse[tile->batch], turn_vectors, self, tile, true, vectors);
}

// Interpolates the pressure at the start of the scratch to the nodes, or takes the transpose.
static void lift_pressure(const Integral *self, bool back, Lanes *nodal) {
  const int m = self->from_pressure->nodes, n = self->from_pressure->points;
  const bool solid = self->space.mesh->dimension == 3;
  Lanes *stages[4] = {self->scratch, self->scratch + size_of(self),
                      solid ? self->scratch + 2 * size_of(self) : nodal, nodal};
  AxisPass *pass = back ? axis_evaluate_transpose : axis_evaluate;
  const LineSet lines[3] = {{m, {1, m}, {1, n}, false, NULL},
                            {n, {n, 1}, {n, 1}, false, NULL},
                            {n * n, {n * n, 1}, {n * n, 1}, false, NULL}};
  const int planes[3] = {m * m, m * n, n * n};
  if (solid && back) pass(self->from_pressure, &lines[2], stages[2], stages[3], NULL);
  for (int k = 0; k < (solid ? m : 1); k++)
    for (int stage = 0; stage < 2; stage++) {
      const int axis = back ? 1 - stage : stage;
      pass(self->from_pressure, &lines[axis], stages[axis] + k * planes[axis],
           stages[axis + 1] + k * planes[axis + 1], NULL);
    }
  if (solid && !back) pass(self->from_pressure, &lines[2], stages[2], stages[3], NULL);
}

static void sample_fields(const Integral *self, const QuadratureTile *tile, const double *values) {
  const Space *space = &self->space;
  const Mesh *mesh = space->mesh;
  for (int c = 0; c < space->components; c += group_size(self, c)) {
    if (!self->uses[c].gathered) continue;
    const double *field = values + (size_t)c * mesh->node_count;
    if (tile->side == WHOLE_ELEMENT)
      batch_expect_nodes(space->batches, tile->batch, group_size(self, c), field);
    batch_gather(space->batches, tile->batch, field,
                 nodal_lanes(mesh, group_size(self, c), self->at.values + c * size_of(self)));
  }
  for (int c = 0; c < space->components; c++) {
    Lanes *own = self->at.values + c * size_of(self), *slopes = slopes_of(self, &self->at, c);
    if (self->uses[c].sloped) {
      nodal_slopes(space, own, slopes);
      pick(self, tile, mesh->dimension, slopes);
      change_axes(self, tile, false, slopes);
    }
    if (self->uses[c].gathered) pick(self, tile, 1, own);
  }
}

static PointColumns sample(const Integral *self, const QuadratureTile *tile, IntegralInput input) {
  const Space *space = &self->space;
  sample_fields(self, tile, input.values);
  if (self->at.columns[COLUMN_PRESSURE]) {
    batch_read(space->mesh, tile->batch, space->element_pressures, input.pressure, self->scratch);
    lift_pressure(self, false, self->at.pressure);
    pick(self, tile, 1, self->at.pressure);
  }
  if (input.weight) {
    batch_gather(space->batches, tile->batch, input.weight,
                 nodal_lanes(space->mesh, 1, self->at.weight));
    pick(self, tile, 1, self->at.weight);
  }
  for (int k = 0; k < 3; k++) {
    self->at.columns[COLUMN_POSITION + k] = (double *)tile->positions[k];
    self->at.columns[COLUMN_NORMAL + k] = (double *)tile->normals[k];
  }
  return (PointColumns){input.time, (size_t)tile->count * LANES,
                        (const double *const *)self->at.columns};
}

// results = weights times the function, which need not be finite where they are zero.
static void weigh_function(const Integral *self, PointColumns at, const Lanes *weights) {
  double *restrict results = (double *)self->results;
  const double *restrict factors = (const double *)weights;
  self->function.evaluate(self->function.context, at, results);
#pragma omp simd
  for (size_t i = 0; i < at.count; i++) {
    const double product = factors[i] * results[i];
    results[i] = factors[i] == 0 ? 0 : product;
  }
}

VECTOR_KERNEL static const Lanes *find_weights(const Integral *self, const QuadratureTile *tile,
                                               double factor, bool weighted) {
  if (factor == 1 && !weighted) return tile->weights;
  for (int i = 0; i < tile->count; i++)
    self->weights[i] = factor * tile->weights[i] * (weighted ? self->at.weight[i] : (Lanes){0} + 1);
  return self->weights;
}

IntegralValue integral_evaluate(Integral *self, IntegralInput input) {
  const int timer = profiler_enter(self->space.mesh->profiler, "integral");
  const Quadrature *quadrature = &self->quadrature;
  const double *results = (const double *)self->results;
  double value = 0, magnitude = 0;
  for (const QuadratureTile *tile = quadrature->tiles; tile < quadrature->tiles + quadrature->count;
       tile++) {
    const PointColumns at = sample(self, tile, input);
    weigh_function(self, at, find_weights(self, tile, 1, input.weight));
#pragma omp simd reduction(+ : value, magnitude)
    for (size_t i = 0; i < at.count; i++) {
      value += results[i];
      magnitude += fabs(results[i]);
    }
  }
  profiler_leave(self->space.mesh->profiler, timer);
  return (IntegralValue){value, magnitude};
}

static void clear_bars(const Integral *self, const QuadratureTile *tile, bool shape) {
  const size_t size = size_of(self), dimension = self->space.mesh->dimension;
  for (int c = 0; c < self->space.components; c++) {
    if (self->uses[c].gathered) clear(tile->count, self->by.values + c * size);
    for (size_t k = 0; self->uses[c].sloped && k < dimension; k++)
      clear(tile->count, slopes_of(self, &self->by, c) + k * size);
  }
  if (self->by.columns[COLUMN_PRESSURE]) clear(tile->count, self->by.pressure);
  for (size_t k = 0; k < dimension; k++) {
    Lanes *position = shape && tile->positions[k] ? self->by_positions + k * size : NULL;
    Lanes *normal = shape && tile->normals[k] ? self->by_normals + k * size : NULL;
    if (position) clear(tile->count, position);
    if (normal) clear(tile->count, normal);
    self->by.columns[COLUMN_POSITION + k] = (double *)position;
    self->by.columns[COLUMN_NORMAL + k] = (double *)normal;
  }
}

// Row k of Eshelby's tensor: the derivative by the gradient of a displacement along axis k, which
// changes the weights, the gradients of the fields, and the normal.
VECTOR_KERNEL static void find_stress(const Integral *self, const QuadratureTile *tile, int k,
                                      Lanes *restrict row) {
  const int size = (int)size_of(self), dimension = self->space.mesh->dimension;
  for (int l = 0; l < dimension; l++)
    for (int i = 0; i < tile->count; i++)
      row[l * size + i] = k == l ? self->results[i] : (Lanes){0};
  for (int c = 0; c < self->space.components; c++) {
    const Lanes *slope = slopes_of(self, &self->at, c) + k * size;
    const Lanes *bars = slopes_of(self, &self->by, c);
    for (int l = 0; self->uses[c].sloped && l < dimension; l++)
      for (int i = 0; i < tile->count; i++) row[l * size + i] -= slope[i] * bars[l * size + i];
  }
  for (int i = 0; tile->side != WHOLE_ELEMENT && i < tile->count; i++) {
    Lanes along = -self->results[i];
    for (int l = 0; l < dimension; l++)
      along += self->by_normals[l * size + i] * tile->normals[l][i];
    for (int l = 0; l < dimension; l++)
      row[l * size + i] +=
          tile->normals[k][i] * (along * tile->normals[l][i] - self->by_normals[l * size + i]);
  }
}

// The results are the weighted function's.
static void add_shape(const Integral *self, const QuadratureTile *tile, const ShapeLoad *shape) {
  const Mesh *mesh = self->space.mesh;
  const size_t size = size_of(self);
  bool placed = false;
  for (int k = 0; k < mesh->dimension; k++) {
    Lanes *row = self->scratch + k * size * mesh->dimension;
    find_stress(self, tile, k, row);
    change_axes(self, tile, true, row);
    put_back(self, tile, mesh->dimension, row);
    placed |= tile->positions[k] != NULL;
  }
  shape_load_add_slopes(shape, tile->batch, self->scratch);
  if (!placed) return;
  for (int k = 0; k < mesh->dimension; k++)
    if (!tile->positions[k]) clear(tile->count, self->by_positions + k * size);
  put_back(self, tile, mesh->dimension, self->by_positions);
  shape_load_add_batch(shape, tile->batch, 1,
                       nodal_lanes(mesh, mesh->dimension, self->by_positions));
}

// The transpose of sample_fields.
static void add_to_load(const Integral *self, const QuadratureTile *tile, double *load) {
  const Space *space = &self->space;
  const Mesh *mesh = space->mesh;
  for (int c = 0; c < space->components; c++) {
    Lanes *own = self->by.values + c * size_of(self), *slopes = slopes_of(self, &self->by, c);
    if (self->uses[c].gathered) put_back(self, tile, 1, own);
    if (!self->uses[c].sloped) continue;
    change_axes(self, tile, true, slopes);
    put_back(self, tile, mesh->dimension, slopes);
    nodal_slopes_transpose(space, slopes, true, own);
  }
  for (int c = 0; c < space->components; c += group_size(self, c))
    if (self->uses[c].gathered)
      batch_scatter_add(space->batches, tile->batch, 1,
                        nodal_lanes(mesh, group_size(self, c), self->by.values + c * size_of(self)),
                        load + (size_t)c * mesh->node_count);
}

static bool differentiate_tile(const Integral *self, const QuadratureTile *tile,
                               IntegralInput input, double factor, IntegralBars bars,
                               Error *error) {
  const Space *space = &self->space;
  const PointFunction *function = &self->function;
  const PointColumns at = sample(self, tile, input);
  if (bars.weight) {
    weigh_function(self, at, tile->weights);
    put_back(self, tile, 1, self->results);
    batch_scatter_add(space->batches, tile->batch, factor,
                      nodal_lanes(space->mesh, 1, self->results), bars.weight);
  }
  const Lanes *weights = find_weights(self, tile, factor, input.weight);
  if (bars.slopes &&
      !function->differentiate(function->context, at, (const double *)weights, bars.slopes, error))
    return false;
  if (!bars.values && !bars.pressure && !bars.shape) return true;
  clear_bars(self, tile, bars.shape);
  function->transpose(function->context, at, (const double *)weights, self->by.columns);
  if (bars.shape) {
    weigh_function(self, at, weights);
    add_shape(self, tile, bars.shape);
  }
  if (bars.values) add_to_load(self, tile, bars.values);
  if (!bars.pressure || !self->by.columns[COLUMN_PRESSURE]) return true;
  put_back(self, tile, 1, self->by.pressure);
  lift_pressure(self, true, self->by.pressure);
  batch_add(space->mesh, tile->batch, space->element_pressures, 1, self->scratch, bars.pressure);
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
