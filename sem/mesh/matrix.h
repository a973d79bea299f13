// Arithmetic on 3 x 3 matrices, for the rotations and projectors that act on a vector at a node. In
// 2D they leave z to itself.
#ifndef NEKADJ_SEM_MESH_MATRIX_H
#define NEKADJ_SEM_MESH_MATRIX_H

#include "sem/mesh/point.h"

typedef struct {
  Point rows[3];
} Matrix;

static inline Matrix matrix_identity(void) {
  return (Matrix){{{{1, 0, 0}}, {{0, 1, 0}}, {{0, 0, 1}}}};
}

// Returns a b'.
static inline Matrix matrix_outer(Point a, Point b) {
  return (Matrix){{point_scaled(a.x[0], b), point_scaled(a.x[1], b), point_scaled(a.x[2], b)}};
}

// Returns a + factor b.
static inline Matrix matrix_add(Matrix a, double factor, Matrix b) {
  for (int i = 0; i < 3; i++) a.rows[i] = point_add(a.rows[i], factor, b.rows[i]);
  return a;
}

static inline Matrix matrix_scaled(double factor, Matrix a) {
  return matrix_add((Matrix){0}, factor, a);
}

// Returns a v.
static inline Point matrix_apply(const Matrix *a, Point v) {
  return (Point){{point_dot(a->rows[0], v), point_dot(a->rows[1], v), point_dot(a->rows[2], v)}};
}

// Returns a' v.
static inline Point matrix_apply_transpose(const Matrix *a, Point v) {
  return point_add(point_add(point_scaled(v.x[0], a->rows[0]), v.x[1], a->rows[1]), v.x[2],
                   a->rows[2]);
}

static inline Matrix matrix_product(Matrix a, Matrix b) {
  for (int i = 0; i < 3; i++) a.rows[i] = matrix_apply_transpose(&b, a.rows[i]);
  return a;
}

static inline Matrix matrix_transpose(Matrix a) {
  Matrix transpose;
  for (int i = 0; i < 9; i++) transpose.rows[i / 3].x[i % 3] = a.rows[i % 3].x[i / 3];
  return transpose;
}

// Returns the determinant times the transpose of the inverse.
static inline Matrix matrix_cofactors(Matrix a) {
  return (Matrix){{point_cross(a.rows[1], a.rows[2]), point_cross(a.rows[2], a.rows[0]),
                   point_cross(a.rows[0], a.rows[1])}};
}

// Frobenius's norm.
static inline double matrix_norm(Matrix a) {
  return point_norm((Point){{point_norm(a.rows[0]), point_norm(a.rows[1]), point_norm(a.rows[2])}});
}

static inline double matrix_distance(Matrix a, Matrix b) {
  return matrix_norm(matrix_add(a, -1, b));
}

static inline double matrix_trace(Matrix a) {
  return a.rows[0].x[0] + a.rows[1].x[1] + a.rows[2].x[2];
}

#endif
