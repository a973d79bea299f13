#include "sem/space/shape_load.h"

#include "base/vector.h"
#include "sem/element/basis.h"
#include "sem/space/batch.h"
#include "sem/space/geometry.h"
#include "sem/space/nodal_slopes.h"
#include "sem/space/period.h"

ShapeLoad *shape_load_create(Pool *pool, const Space *space, size_t convected) {
  const Mesh *mesh = space->mesh;
  const size_t points = (size_t)mesh->element_count * mesh->element_size, nodes = mesh->node_count;
  ShapeLoad *self = pool_take(pool, 1, sizeof *self);
  if (!self) return NULL;
  const struct {
    double **array;
    size_t size;
  } slices[] = {{&self->convected, convected},
                {&self->by.points, mesh->dimension * points},
                {&self->by.nodes, mesh->dimension * nodes},
                {&self->masses, nodes},
                {&self->point_masses, points},
                {&self->areas, (size_t)mesh->face_count * mesh->side_size},
                {&self->periods, 3}};
  enum { SLICES = sizeof slices / sizeof *slices };
  for (int i = 0; i < SLICES; i++) self->size += slices[i].size;
  double *next = self->all = pool_doubles(pool, self->size);
  for (int i = 0; next && i < SLICES; next += slices[i++].size) *slices[i].array = next;
  self->space = space;
  self->room = pool_take(pool, (size_t)mesh->dimension * mesh->element_size, sizeof(Lanes));
  return self;
}

void shape_load_add_masses(const ShapeLoad *self, int components, double factor,
                           const double *restrict load, const double *restrict field) {
  const size_t nodes = self->space->mesh->node_count;
  double *restrict masses = self->masses;
  for (size_t at = 0; at < components * nodes; at += nodes)
    for (size_t i = 0; i < nodes; i++) masses[i] += factor * load[at + i] * field[at + i];
}

static void add_room(const ShapeLoad *self, LocalIndex batch, double factor) {
  const Mesh *mesh = self->space->mesh;
  batch_add(mesh, batch, mesh->dimension * mesh->element_size, factor, self->room, self->by.points);
}

VECTOR_KERNEL void shape_load_add_batch(const ShapeLoad *self, LocalIndex batch, double factor,
                                        LaneField nodal) {
  const Mesh *mesh = self->space->mesh;
  const int n = mesh->order + 1, planes = mesh->element_size / n / n;
  Lanes *next = self->room;
  for (int c = 0; c < mesh->dimension; c++)
    for (int k = 0; k < planes; k++)
      for (int j = 0; j < n; j++) {
        const Lanes *row = nodal.values + c * nodal.component + k * nodal.plane + j * nodal.row;
        for (int i = 0; i < n; i++) *next++ = row[i];
      }
  add_room(self, batch, factor);
}

void shape_load_add_slopes(const ShapeLoad *self, LocalIndex batch, double factor,
                           LaneField by_slopes) {
  const Mesh *mesh = self->space->mesh;
  const int dimension = mesh->dimension;
  const ptrdiff_t n = mesh->order + 1;
  const LaneField room = {self->room, dimension, mesh->element_size, n, n * n};
  for (int axis = 0; axis < dimension; axis++)
    for (int plane = 0; plane < (axis == 2 ? 1 : nodal_plane_count(mesh)); plane++)
      nodal_slopes_transpose(self->space, axis, plane, axis > 0, room,
                             lanes_components(by_slopes, axis * dimension, dimension));
  add_room(self, batch, factor);
}

// Adds the derivative of the sum of weights times the logarithms of an element's masses, or with a
// side, times that side's areas. A mass grows by the divergence of a displacement, and an area by
// its part along the surface.
static void settle_element(const ShapeLoad *self, LocalIndex element, int side,
                           const double *weights) {
  const Space *space = self->space;
  const Mesh *mesh = space->mesh;
  const int size = mesh->element_size, dimension = mesh->dimension;
  double *by_slopes = space->scratch;
  const Geometry geometry = geometry_evaluate(mesh, space->nodal, element, by_slopes + 3 * size);
  double *const(*cofactors)[3] = geometry.cofactors, *by_positions = (double *)self->room;
  for (int k = 0; k < dimension; k++) {
    vector_zero(dimension * size, by_slopes);
    for (int i = 0; i < (side < 0 ? size : mesh->side_size); i++) {
      const int point = side < 0 ? i : mesh_side_point(mesh, side, i), across = side / 2;
      const double weight = side < 0 ? weights[i]
                                     : weights[i] * geometry_side_weight(space->nodal, point) *
                                           sqrt(geometry_area_squared(&geometry, across, point));
      for (int b = 0; b < dimension; b++) {
        double entry = cofactors[b][k][point];
        for (int l = 0; side >= 0 && l < dimension; l++)
          entry -= cofactors[b][l][point] * cofactors[across][l][point] *
                   cofactors[across][k][point] / geometry_area_squared(&geometry, across, point);
        by_slopes[b * size + point] = weight * entry / geometry.jacobian[point];
      }
    }
    basis_evaluate_transpose(space->nodal, ALL_AXES, NULL, by_slopes, by_positions);
    vector_add(size, 1, by_positions, self->by.points + ((size_t)element * dimension + k) * size);
  }
}

static void settle_masses(const ShapeLoad *self) {
  const Mesh *mesh = self->space->mesh;
  const Space scalars = space_with_components(self->space, 1);
  space_load_to_field(&scalars, self->masses, self->masses);
  for (LocalIndex element = 0; element < mesh->element_count; element++) {
    double *weights = self->point_masses + (size_t)element * mesh->element_size;
    space_element_mass(&scalars, element, scalars.scratch);
    for (int i = 0; i < mesh->element_size; i++)
      weights[i] += scalars.scratch[i] * self->masses[mesh_nodes_of(mesh, element)[i]];
    settle_element(self, element, -1, weights);
  }
}

void shape_load_settle(const ShapeLoad *self) {
  const Mesh *mesh = self->space->mesh;
  settle_masses(self);
  for (LocalIndex f = 0; f < mesh->face_count; f++)
    settle_element(self, mesh->faces[f].element, mesh->faces[f].side,
                   self->areas + (size_t)f * mesh->side_size);
  mesh_sums(mesh, 3, self->periods);
  for (int axis = 0; axis < mesh->dimension; axis++)
    if (self->periods[axis] != 0)
      space_period_transpose(self->space, axis, self->periods[axis], self->by);
  vector_zero(self->all + self->size - self->masses, self->masses);
}

void shape_load_by_displacement(const ShapeLoad *self, double *load) {
  const Mesh *mesh = self->space->mesh;
  const size_t size = (size_t)mesh->dimension * mesh->element_size;
  vector_copy((size_t)mesh->dimension * mesh->node_count, self->by.nodes, load);
  for (LocalIndex element = 0; element < mesh->element_count; element++)
    mesh_scatter_add(mesh, element, mesh->dimension, self->by.points + element * size, load);
}
