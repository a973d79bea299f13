#include "sem/mesh/input/input_mesh_shape.h"

int shape_corner(int corner) {
  return (int[]){0, 2, 8, 6}[corner % 4] + 18 * (corner / 4);
}

int shape_next_corner(int corner) {
  return corner / 4 * 4 + (corner + 1) % 4;
}

// The Boolean sum of linear interpolation along each axis on which the point lies midway: every
// neighbor on those axes counts -1/2 for each axis that it has moved along, with a minus in front.
static Point blend(const Shape *shape, int point) {
  Point sum = {{0}};
  for (int other = 0; other < 27; other++) {
    double weight = other == point ? 0 : -1;
    for (int axis = 0; axis < 3; axis++) {
      const int here = point / lattice_stride(3, axis) % 3,
                there = other / lattice_stride(3, axis) % 3;
      if (there != here) weight *= here == 1 ? -0.5 : 0;
    }
    if (weight != 0) sum = point_add(sum, weight, shape->points[other]);
  }
  return sum;
}

void shape_complete(Shape *shape, int dimension, uint32_t given) {
  // Edges first, then faces, then the center.
  for (int midway = 1; midway <= dimension; midway++)
    for (int point = 0; point < (dimension == 3 ? 27 : 9); point++)
      if ((point % 3 == 1) + (point / 3 % 3 == 1) + (point / 9 == 1) == midway &&
          !(given >> point & 1))
        shape->points[point] = blend(shape, point);
}

// Exact at the lattice's points, and for a coordinate that is the same at all three.
static Point parabola(const Point points[3], double r) {
  if (r == -1 || r == 1) return points[1 + (int)r];
  const Point left = point_add(points[1], r * (r - 1) / 2, point_minus(points[0], points[1]));
  return point_add(left, r * (r + 1) / 2, point_minus(points[2], points[1]));
}

static Point patch_position(const Shape *shape, int dimension, Point reference) {
  Point planes[3] = {{{0}}};
  for (int k = 0; k < (dimension == 3 ? 3 : 1); k++) {
    Point lines[3];
    for (int j = 0; j < 3; j++) lines[j] = parabola(&shape->points[3 * j + 9 * k], reference.x[0]);
    planes[k] = parabola(lines, reference.x[1]);
  }
  return dimension == 3 ? parabola(planes, reference.x[2]) : planes[0];
}

// The direction that divides the angle between two others as r divides [-1, 1].
static Point direction_between(Point a, Point b, double r) {
  const double angle = atan2(point_norm(point_cross(a, b)), point_dot(a, b));
  return point_add(point_scaled(sin(angle * (1 - r) / 2) / point_norm(a), a),
                   sin(angle * (1 + r) / 2) / point_norm(b), b);
}

// The side's edges are great circles, and so are the lines of constant u and v between them.
static Point sphere_position(const Shape *shape, int side, Point reference) {
  const Sphere *sphere = &shape->spheres[side];
  const double u = reference.x[side / 2 == 0], v = reference.x[side / 2 == 2 ? 1 : 2];
  Point rays[4];
  for (int i = 0; i < 4; i++)
    rays[i] = point_minus(shape->points[lattice_side_point(3, side, 0, i % 2 * 2, i / 2 * 2)],
                          sphere->center);
  const Point below = direction_between(rays[0], rays[1], u);
  const Point above = direction_between(rays[2], rays[3], u);
  const Point ray =
      point_cross(point_cross(below, above), point_cross(direction_between(rays[0], rays[2], v),
                                                         direction_between(rays[1], rays[3], v)));
  const double length = copysign(point_norm(ray), point_dot(ray, point_add(below, 1, above)));
  return point_add(sphere->center, fabs(sphere->radius) / length, ray);
}

// The patch, with its first `sides` sides moved onto their spheres.
// NOLINTNEXTLINE(misc-no-recursion): one level for each side
static Point rounded_position(const Shape *shape, int dimension, int sides, Point reference) {
  while (sides > 0 && shape->spheres[sides - 1].radius == 0) sides--;
  if (sides == 0) return patch_position(shape, dimension, reference);
  const int side = sides - 1;
  Point foot = reference;
  foot.x[side / 2] = side % 2 ? 1 : -1;
  const Point move = point_minus(sphere_position(shape, side, foot),
                                 rounded_position(shape, dimension, side, foot));
  return point_add(rounded_position(shape, dimension, side, reference),
                   (1 + foot.x[side / 2] * reference.x[side / 2]) / 2, move);
}

// How far an edge's arc moves a point: the arc's offset from its chord, faded.
static Point arc_move(const Shape *shape, int dimension, int edge, Point reference) {
  const double x = reference.x[0], y = reference.x[1], z = reference.x[2];
  const double along = (double[]){x, y, -x, -y}[edge % 4];
  const double across = (double[]){-y, x, y, -x}[edge % 4];
  const double fade = (1 + across) / 2 * (dimension == 2 ? 1 : (edge < 4 ? 1 - z : 1 + z) / 2);
  const Point chord = point_minus(shape->points[shape_corner(shape_next_corner(edge))],
                                  shape->points[shape_corner(edge)]);
  const double radius = shape->arcs[edge], half = hypot(chord.x[0], chord.x[1]) / 2;
  const double angle = asin(fmax(-1, fmin(1, half / radius)));
  const double forward = radius * (sin(along * angle) - along * sin(angle));
  const double outward = 2 * radius * sin((1 + along) * angle / 2) * sin((1 - along) * angle / 2);
  return point_scaled(fade / (2 * half), (Point){{forward * chord.x[0] + outward * chord.x[1],
                                                  forward * chord.x[1] - outward * chord.x[0], 0}});
}

Point shape_position(const Shape *shape, int dimension, Point reference) {
  Point position = rounded_position(shape, dimension, 2 * dimension, reference);
  for (int edge = 0; edge < 1 << dimension; edge++)
    if (shape->arcs[edge] != 0)
      position = point_add(position, 1, arc_move(shape, dimension, edge, reference));
  return position;
}
