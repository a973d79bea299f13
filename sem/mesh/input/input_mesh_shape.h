// The shape of one element of a mesh file, as a map from the reference element by transfinite
// (Gordon-Hall) interpolation. The readers fill it in, and a mesh of any order takes its nodes'
// positions from it. Nothing here is collective.
#ifndef NEKADJ_SEM_MESH_INPUT_INPUT_MESH_SHAPE_H
#define NEKADJ_SEM_MESH_INPUT_INPUT_MESH_SHAPE_H

#include <stdint.h>

#include "sem/element/lattice.h"
#include "sem/mesh/point.h"

typedef struct {
  Point center;
  double radius; // zero where a side lies on no sphere
} Sphere;

// A quadratic patch, some of whose sides are then moved onto spheres, and then some of whose edges
// onto circles. Each move fades linearly across the element.
typedef struct {
  Point points[27];  // a lattice of three an axis, x fastest
  Sphere spheres[6]; // by side: 2 * axis, plus 1 at the axis's upper end
  // The radius of an arc in the x-y plane from each corner to the next: positive if it bulges
  // outward, and zero for none.
  double arcs[8];
} Shape;

// Returns the lattice point of a corner. Corners run counter-clockwise, the bottom ones and then
// the top.
int shape_corner(int corner);

// Returns the corner that follows one, counter-clockwise.
int shape_next_corner(int corner);

// Blends the lattice points whose bits are not set in `given` from the others, after Gordon and
// Hall. The corners must be given.
void shape_complete(Shape *shape, int dimension, uint32_t given);

// Maps a point of the reference element to its place in space.
Point shape_position(const Shape *shape, int dimension, Point reference);

#endif
