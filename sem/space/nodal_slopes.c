#include "sem/space/nodal_slopes.h"

#include "sem/element/axis_basis.h"
#include "sem/space/batch.h"

static LaneField create(Pool *pool, const Mesh *mesh, int components, int planes) {
  const ptrdiff_t n = mesh->order + 1, pitch = lanes_pitch(n * n);
  const ptrdiff_t size = lanes_pitch(planes * pitch);
  return (LaneField){pool_take(pool, components * size, sizeof(Lanes)), components, size, n, pitch};
}

LaneField nodal_create(Pool *pool, const Mesh *mesh, int components) {
  return create(pool, mesh, components, nodal_plane_count(mesh));
}

LaneField nodal_create_plane(Pool *pool, const Mesh *mesh, int components) {
  LaneField field = create(pool, mesh, components, 1);
  field.plane = 0;
  return field;
}

static LineStrides strides_along(int axis, LaneField field) {
  return axis == 0 ? (LineStrides){1, field.row}
                   : (LineStrides){axis == 1 ? field.row : field.plane, 1};
}

static void differentiate(const Space *space, AxisPass *pass, int axis, int plane, bool adds,
                          LaneField nodal, LaneField slopes) {
  const int n = space->nodal_axis->nodes;
  const LineSet lines = {axis == 2 ? n * n : n, strides_along(axis, nodal),
                         strides_along(axis, slopes), adds, batch_read_ahead(space->batches)};
  for (int c = 0; c < nodal.components; c++)
    pass(space->nodal_axis, &lines, lanes_at(nodal, c, plane), NULL, lanes_at(slopes, c, plane));
}

void nodal_slopes(const Space *space, int axis, int plane, LaneField nodal, LaneField slopes) {
  differentiate(space, axis_evaluate, axis, plane, false, nodal, slopes);
}

void nodal_slopes_transpose(const Space *space, int axis, int plane, bool adds, LaneField nodal,
                            LaneField slopes) {
  differentiate(space, axis_evaluate_transpose, axis, plane, adds, nodal, slopes);
}
