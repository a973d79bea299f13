// Rigid motions, which carry a periodic face onto its partner, and their least-squares fit to pairs
// of points (the orthogonal Procrustes problem). The code that joins and turns meshes calls it.
#ifndef NEKADJ_SEM_MESH_MOTION_H
#define NEKADJ_SEM_MESH_MOTION_H

#include <stdbool.h>

#include "sem/mesh/matrix.h"

// Takes x to rotation x + shift.
typedef struct {
  Matrix rotation;
  Point shift;
} Motion;

// Sums over pairs of points. Those of several ranks add, if their origins are the same.
typedef struct {
  double count;
  Point from, to;
  Matrix products; // of to from'
} MotionSums;

typedef struct {
  Point from, to; // origins, which keep the sums' digits if they are near the points
  MotionSums sums;
} MotionFit;

static inline Motion motion_translation(Point shift) {
  return (Motion){matrix_identity(), shift};
}

static inline Point motion_apply(const Motion *motion, Point point) {
  return point_add(matrix_apply(&motion->rotation, point), 1, motion->shift);
}

Motion motion_inverse(const Motion *motion);

// Tells whether two rotations differ by no more than a mesh in single precision makes them.
bool motion_same_rotation(Matrix a, Matrix b);

// Tells whether the motion is more than a translation.
bool motion_turns(const Motion *motion);

void motion_fit_add(MotionFit *fit, Point from, Point to);

// Moves the origins to the means of the points, and empties the sums.
void motion_fit_center(MotionFit *fit);

// Returns the motion that takes the points nearest to their partners. It is never a reflection, and
// is exactly a translation if it hardly turns, or if the points do not determine a rotation.
Motion motion_fit_solve(const MotionFit *fit, int dimension);

#endif
