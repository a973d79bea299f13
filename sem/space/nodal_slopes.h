// The slopes of a batch's fields along the reference axes, at its nodes. Those along x and y are
// taken a plane of nodes at a time, so that a kernel can use them while the fastest cache has them.
// The stiffness, integrals and shape derivatives call it.
#ifndef NEKADJ_SEM_SPACE_NODAL_SLOPES_H
#define NEKADJ_SEM_SPACE_NODAL_SLOPES_H

#include "sem/element/lanes.h"
#include "sem/space/space.h"

// In 2D the nodes are the only plane.
static inline int nodal_plane_count(const Mesh *mesh) {
  return mesh->dimension == 3 ? mesh->order + 1 : 1;
}

// Room for so many components at a batch's nodes; and room for one plane of each, which all planes
// then share. Check the pool after.
LaneField nodal_create(Pool *pool, const Mesh *mesh, int components);
LaneField nodal_create_plane(Pool *pool, const Mesh *mesh, int components);

// Differentiates each component of `nodal`: along x or y on one plane, or along z on all from
// plane 0.
void nodal_slopes(const Space *space, int axis, int plane, LaneField nodal, LaneField slopes);

// The transpose, which replaces the nodal values or adds to them.
void nodal_slopes_transpose(const Space *space, int axis, int plane, bool adds, LaneField nodal,
                            LaneField slopes);

#endif
