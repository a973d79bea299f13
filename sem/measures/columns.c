#include "sem/measures/columns.h"

#include <string.h>

#include "sem/element/axis_basis.h"
#include "sem/element/basis.h"
#include "sem/measures/strip_gradient.h"
#include "sem/space/batch.h"
#include "sem/space/nodal_slopes.h"

static unsigned axes_read(const Columns *self, int component) {
  unsigned axes = 0;
  for (int k = 0; k < self->space->mesh->dimension; k++)
    axes |= (unsigned)self->reads[column_of_slope(component, k)] << k;
  return axes;
}

static int vector_size(const Space *space) {
  return space->components >= space->mesh->dimension ? space->mesh->dimension : 0;
}

// A turned periodic face mixes the components of the vector.
static void find_gathered(const Columns *self) {
  const int mixed = self->space->mesh->turns ? vector_size(self->space) : 0;
  for (int c = 0; c < self->space->components; c++) {
    if (!self->reads[column_of_value(c)] && !axes_read(self, c)) continue;
    self->gathered[c] = true;
    for (int other = 0; c < mixed && other < mixed; other++) self->gathered[other] = true;
  }
}

// The components that are gathered together, from this one on.
static int group_size(const Columns *self, int first) {
  int end = first + 1;
  while (self->gathered[first] && end < vector_size(self->space) && self->gathered[end]) end++;
  return end - first;
}

typedef LaneField Creator(Pool *pool, const Mesh *mesh, int components);

// It has room for every column, since pages that are never touched take no memory.
static ColumnRoom create_room(Pool *pool, const Space *space, Creator *create) {
  const Mesh *mesh = space->mesh;
  const int components = space->components;
  return (ColumnRoom){create(pool, mesh, components),
                      {nodal_create_plane(pool, mesh, components),
                       nodal_create_plane(pool, mesh, components), create(pool, mesh, components)},
                      create(pool, mesh, 1),
                      pool_take(pool, column_count(components), sizeof(double *))};
}

static void point_columns(const Columns *self, const ColumnRoom *room, int plane) {
  if (self->reads[COLUMN_PRESSURE])
    room->columns[COLUMN_PRESSURE] = (double *)lanes_at(room->pressure, 0, plane);
  for (int c = 0; c < self->space->components; c++) {
    if (self->reads[column_of_value(c)])
      room->columns[column_of_value(c)] = (double *)lanes_at(room->values, c, plane);
    for (int k = 0; k < self->space->mesh->dimension; k++)
      if (self->reads[column_of_slope(c, k)])
        room->columns[column_of_slope(c, k)] = (double *)lanes_at(room->slopes[k], c, plane);
  }
}

Columns columns_create(Pool *pool, const Space *space, const bool *reads) {
  const Mesh *mesh = space->mesh;
  const Rule gauss = rule_gauss(mesh->order - 1), lobatto = rule_lobatto(mesh->order + 1);
  const Columns self = {space,
                        reads,
                        pool_take(pool, space->components, sizeof *self.gathered),
                        pool_take(pool, space->components, sizeof *self.axes),
                        axis_basis_create(pool, &gauss, &lobatto, false),
                        create_room(pool, space, nodal_create),
                        create_room(pool, space, nodal_create_plane),
                        pool_take(pool, 3 * (size_t)mesh->element_size, sizeof(Lanes))};
  if (pool->refused_bytes > 0) return self;
  find_gathered(&self);
  point_columns(&self, &self.by, 0);
  return self;
}

// Interpolates the pressure at the start of the scratch to the nodes, or takes the transpose.
static void lift_pressure(const Columns *self, bool back, LaneField nodal) {
  const Mesh *mesh = self->space->mesh;
  const int m = self->from_pressure->nodes, n = self->from_pressure->points;
  const bool solid = mesh->dimension == 3;
  Lanes *stages[4] = {self->scratch, self->scratch + mesh->element_size,
                      solid ? self->scratch + 2 * mesh->element_size : nodal.values, nodal.values};
  AxisPass *pass = back ? axis_evaluate_transpose : axis_evaluate;
  ReadAhead *ahead = batch_read_ahead(self->space->batches);
  const LineSet lines[3] = {{m, {1, m}, {1, n}, false, ahead},
                            {n, {n, 1}, {n, 1}, false, ahead},
                            {n * n, {nodal.plane, 1}, {nodal.plane, 1}, false, ahead}};
  const ptrdiff_t planes[3] = {m * m, m * n, nodal.plane};
  if (solid && back) pass(self->from_pressure, &lines[2], stages[2], stages[3], NULL);
  for (int k = 0; k < (solid ? m : 1); k++)
    for (int stage = 0; stage < 2; stage++) {
      const int axis = back ? 1 - stage : stage;
      pass(self->from_pressure, &lines[axis], stages[axis] + k * planes[axis],
           stages[axis + 1] + k * planes[axis + 1], NULL);
    }
  if (solid && !back) pass(self->from_pressure, &lines[2], stages[2], stages[3], NULL);
}

static LaneField one_of(LaneField field, int component) {
  return lanes_components(field, component, 1);
}

static void choose_axes(const Columns *self, const QuadratureTile *tile, bool whole_gradients) {
  for (int c = 0; c < self->space->components; c++) {
    const unsigned read = axes_read(self, c);
    self->axes[c] =
        strip_gradient_axes(self->space, tile->batch, read && whole_gradients ? ALL_AXES : read);
  }
}

void columns_gather(const Columns *self, const QuadratureTile *tile, const double *values,
                    const double *pressure, bool whole_gradients) {
  const Space *space = self->space;
  const Mesh *mesh = space->mesh;
  const bool streams = tile->side == WHOLE_ELEMENT;
  choose_axes(self, tile, whole_gradients);
  for (int c = 0; c < space->components; c += group_size(self, c)) {
    if (!self->gathered[c]) continue;
    const double *field = values + (size_t)c * mesh->node_count;
    if (streams) batch_expect_nodes(space->batches, tile->batch, group_size(self, c), field);
    batch_gather(space->batches, tile->batch, field,
                 lanes_components(self->at.values, c, group_size(self, c)));
  }
  for (int c = 0; c < space->components; c++)
    if (self->axes[c] & 4)
      nodal_slopes(space, 2, 0, one_of(self->at.values, c), one_of(self->at.slopes[2], c));
  if (!self->reads[COLUMN_PRESSURE]) return;
  if (streams)
    batch_expect_elements(space->batches, tile->batch, space->element_pressures, pressure);
  batch_read(mesh, tile->batch, space->element_pressures, pressure, self->scratch);
  lift_pressure(self, false, self->at.pressure);
}

static StripVector slopes_of(const ColumnRoom *room, int component, int plane) {
  return (StripVector){{lanes_at(room->slopes[0], component, plane),
                        lanes_at(room->slopes[1], component, plane),
                        lanes_at(room->slopes[2], component, plane)}};
}

static double *strip_of(const QuadratureStrip *strip, Lanes *of_tile) {
  return of_tile ? (double *)(of_tile + strip->first) : NULL;
}

PointColumns columns_sample(const Columns *self, const QuadratureStrip *strip, double time) {
  const ColumnRoom *at = &self->at;
  for (int c = 0; c < self->space->components; c++) {
    const StripVector slopes = slopes_of(at, c, strip->plane);
    for (int k = 0; k < 2; k++)
      if (self->axes[c] >> k & 1)
        nodal_slopes(self->space, k, strip->plane, one_of(at->values, c), one_of(at->slopes[k], c));
    if (self->axes[c]) strip_gradient(self->space, strip, self->axes[c], &slopes);
    if (self->reads[column_of_value(c)])
      quadrature_pick(strip, lanes_at(at->values, c, strip->plane));
  }
  if (self->reads[COLUMN_PRESSURE]) quadrature_pick(strip, lanes_at(at->pressure, 0, strip->plane));
  point_columns(self, at, strip->plane);
  for (int k = 0; k < 3; k++) {
    at->columns[COLUMN_POSITION + k] = strip_of(strip, strip->tile->positions[k]);
    at->columns[COLUMN_NORMAL + k] = strip_of(strip, strip->tile->normals[k]);
  }
  return (PointColumns){time, (size_t)strip->count * LANES, (const double *const *)at->columns};
}

static void clear(size_t count, Lanes *values) {
  memset(values, 0, count * sizeof *values);
}

void columns_clear_bars(const Columns *self, const QuadratureStrip *strip, bool unread_only) {
  const ColumnRoom *by = &self->by;
  for (int c = 0; c < self->space->components; c++) {
    if (self->reads[column_of_value(c)] && !unread_only)
      clear(strip->count, lanes_at(by->values, c, 0));
    for (int k = 0; k < 3; k++)
      if (self->axes[c] >> k & 1 && !(unread_only && self->reads[column_of_slope(c, k)]))
        clear(strip->count, lanes_at(by->slopes[k], c, 0));
  }
  if (self->reads[COLUMN_PRESSURE] && !unread_only) clear(strip->count, by->pressure.values);
}

static void move_back(const QuadratureStrip *strip, const Lanes *from, Lanes *to) {
  memcpy(to, from, strip->count * sizeof *to);
  quadrature_put_back(strip, to);
}

void columns_sample_transpose(const Columns *self, const QuadratureStrip *strip) {
  const ColumnRoom *at = &self->at, *by = &self->by;
  for (int c = 0; c < self->space->components; c++) {
    Lanes *values = lanes_at(at->values, c, strip->plane);
    bool written = self->reads[column_of_value(c)];
    if (written) move_back(strip, lanes_at(by->values, c, 0), values);
    const StripVector bars = slopes_of(by, c, 0), slopes = slopes_of(at, c, strip->plane);
    if (self->axes[c]) strip_gradient_transpose(self->space, strip, self->axes[c], &bars, &slopes);
    for (int k = 0; k < 2; k++) {
      if (!(self->axes[c] >> k & 1)) continue;
      nodal_slopes_transpose(self->space, k, strip->plane, written, one_of(at->values, c),
                             one_of(at->slopes[k], c));
      written = true;
    }
    if (self->gathered[c] && !written) clear(strip->nodes, values);
  }
  if (self->reads[COLUMN_PRESSURE])
    move_back(strip, by->pressure.values, lanes_at(at->pressure, 0, strip->plane));
}

static void add_to_load(const Columns *self, LocalIndex batch, double factor, double *load) {
  const Space *space = self->space;
  const ColumnRoom *at = &self->at;
  for (int c = 0; c < space->components; c++)
    if (self->axes[c] & 4)
      nodal_slopes_transpose(space, 2, 0, true, one_of(at->values, c), one_of(at->slopes[2], c));
  for (int c = 0; c < space->components; c += group_size(self, c))
    if (self->gathered[c])
      batch_scatter_add(space->batches, batch, factor,
                        lanes_components(at->values, c, group_size(self, c)),
                        load + (size_t)c * space->mesh->node_count);
}

void columns_gather_transpose(const Columns *self, const QuadratureTile *tile, double factor,
                              double *load, double *by_pressure) {
  const Space *space = self->space;
  if (load) add_to_load(self, tile->batch, factor, load);
  if (!by_pressure || !self->reads[COLUMN_PRESSURE]) return;
  lift_pressure(self, true, self->at.pressure);
  batch_add(space->mesh, tile->batch, space->element_pressures, factor, self->scratch, by_pressure);
}
