// Vector arithmetic on points in space, for the code that shapes, joins and moves meshes. z is zero
// in 2D.
#ifndef NEKADJ_SEM_MESH_POINT_H
#define NEKADJ_SEM_MESH_POINT_H

#include <math.h>
#include <stddef.h>

typedef struct {
  double x[3];
} Point;

// These two move a point out of and into an array whose components are `stride` apart.
static inline Point point_load(int dimension, const double *first, size_t stride) {
  return (Point){{first[0], first[stride], dimension == 3 ? first[2 * stride] : 0}};
}

static inline void point_store(int dimension, Point a, double *first, size_t stride) {
  for (int axis = 0; axis < 3 && axis < dimension; axis++) first[axis * stride] = a.x[axis];
}

// Returns a + factor b.
static inline Point point_add(Point a, double factor, Point b) {
  return (Point){{a.x[0] + factor * b.x[0], a.x[1] + factor * b.x[1], a.x[2] + factor * b.x[2]}};
}

static inline Point point_minus(Point a, Point b) {
  return point_add(a, -1, b);
}

static inline Point point_scaled(double factor, Point a) {
  return point_add((Point){{0}}, factor, a);
}

static inline double point_dot(Point a, Point b) {
  return a.x[0] * b.x[0] + a.x[1] * b.x[1] + a.x[2] * b.x[2];
}

static inline Point point_cross(Point a, Point b) {
  return (Point){{a.x[1] * b.x[2] - a.x[2] * b.x[1], a.x[2] * b.x[0] - a.x[0] * b.x[2],
                  a.x[0] * b.x[1] - a.x[1] * b.x[0]}};
}

static inline double point_norm(Point a) {
  return sqrt(point_dot(a, a));
}

static inline double point_distance(Point a, Point b) {
  return point_norm(point_minus(a, b));
}

static inline Point point_unit(Point a) {
  return point_scaled(1 / point_norm(a), a);
}

// Returns the distance along a unit direction that no mesh is aligned with, by which points can be
// sorted.
static inline double point_height(Point a) {
  return point_dot(a, (Point){{0.7548776662466927, 0.5698402909980532, 0.3247179572447460}});
}

#endif
