#include "sem/measures/quadrature.h"

#include <math.h>

#include "base/vector.h"
#include "sem/measures/surface.h"
#include "sem/space/batch.h"

enum { SIDES = 6 };

typedef struct {
  Pool *pool;
  const Space *space;
  unsigned axes;
} Builder;

static void fill_weights(const Space *space, const QuadratureTile *tile, int lane) {
  const LocalIndex element = tile->batch * LANES + lane;
  double *values = space->scratch;
  if (tile->side == WHOLE_ELEMENT) {
    space_element_mass(space, element, values);
    for (int i = 0; i < tile->count; i++) tile->weights[i][lane] = values[i];
    return;
  }
  surface_weighted_normals(space, element, tile->side, values);
  for (int i = 0; i < tile->count; i++, values += 3) {
    const double area = tile->weights[i][lane] = sqrt(vector_dot(3, values, values));
    for (int k = 0; k < space->mesh->dimension; k++) tile->normals[k][i][lane] = values[k] / area;
  }
}

static void fill_positions(const Space *space, const QuadratureTile *tile, int lane) {
  const Mesh *mesh = space->mesh;
  mesh_element_positions(mesh, tile->batch * LANES + lane, space->scratch);
  for (int k = 0; k < mesh->dimension; k++)
    for (int i = 0; tile->positions[k] && i < tile->count; i++) {
      const int point = tile->side == WHOLE_ELEMENT ? i : mesh_side_point(mesh, tile->side, i);
      tile->positions[k][i][lane] = space->scratch[k * mesh->element_size + point];
    }
}

// `lanes` is the set of those that have the side.
static QuadratureTile make_tile(const Builder *builder, LocalIndex batch, int side,
                                unsigned lanes) {
  const Mesh *mesh = builder->space->mesh;
  const int count = side == WHOLE_ELEMENT ? mesh->element_size : mesh->side_size;
  QuadratureTile tile = {batch, side, count,
                         .weights = pool_take(builder->pool, count, sizeof(Lanes))};
  for (int k = 0; k < mesh->dimension; k++) {
    if (side != WHOLE_ELEMENT) tile.normals[k] = pool_take(builder->pool, count, sizeof(Lanes));
    if (builder->axes >> k & 1) tile.positions[k] = pool_take(builder->pool, count, sizeof(Lanes));
  }
  if (builder->pool->refused_bytes > 0) return tile;
  for (int lane = 0; lane < batch_width(mesh, batch); lane++) {
    if (lanes >> lane & 1) fill_weights(builder->space, &tile, lane);
    if (builder->axes) fill_positions(builder->space, &tile, lane);
  }
  return tile;
}

Quadrature quadrature_create(Pool *pool, const Space *space, const bool *boundaries,
                             unsigned axes) {
  const Mesh *mesh = space->mesh;
  const Builder builder = {pool, space, axes};
  unsigned(*lanes)[SIDES] = pool_take(pool, batch_count(mesh), sizeof *lanes);
  const size_t most = boundaries ? mesh->face_count : batch_count(mesh);
  Quadrature self = {0, pool_take(pool, most, sizeof *self.tiles)};
  if (pool->refused_bytes > 0) return self;
  for (const BoundaryFace *face = mesh->faces; face < mesh->faces + mesh->face_count; face++)
    if (boundaries && boundaries[face->boundary])
      lanes[face->element / LANES][face->side] |= 1U << face->element % LANES;
  for (LocalIndex batch = 0; batch < batch_count(mesh); batch++) {
    if (!boundaries) self.tiles[self.count++] = make_tile(&builder, batch, WHOLE_ELEMENT, ~0U);
    for (int side = 0; side < SIDES; side++)
      if (lanes[batch][side])
        self.tiles[self.count++] = make_tile(&builder, batch, side, lanes[batch][side]);
  }
  return self;
}

QuadratureStrip quadrature_strip(const Mesh *mesh, const QuadratureTile *tile, int plane) {
  const int n = mesh->order + 1, nodes = n * n;
  if (tile->side == WHOLE_ELEMENT)
    return (QuadratureStrip){tile, plane, plane * nodes, nodes, 0, 1, nodes};
  const int across = tile->side / 2, layer = tile->side % 2 * (n - 1);
  if (across == 0) return (QuadratureStrip){tile, plane, plane * n, n, layer, n, nodes};
  if (across == 1) return (QuadratureStrip){tile, plane, plane * n, n, layer * n, 1, nodes};
  return (QuadratureStrip){tile, plane, 0, plane == layer ? nodes : 0, 0, 1, nodes};
}

VECTOR_KERNEL void quadrature_pick(const QuadratureStrip *strip, Lanes *plane) {
  if (strip->count == strip->nodes) return;
  for (int i = 0; i < strip->count; i++) plane[i] = plane[strip->start + i * strip->step];
}

VECTOR_KERNEL void quadrature_put_back(const QuadratureStrip *strip, Lanes *plane) {
  if (strip->count == strip->nodes) return;
  for (int node = strip->nodes - 1, i = strip->count - 1; node >= 0; node--)
    plane[node] = i >= 0 && node == strip->start + i * strip->step ? plane[i--] : (Lanes){0};
}
