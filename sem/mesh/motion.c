#include "sem/mesh/motion.h"

static const double SAME_ROTATION = 1e-4;

// Scaled as it is below, Newton's method needs fewer than ten for any matrix.
enum { POLAR_ITERATIONS = 12 };

Motion motion_inverse(const Motion *motion) {
  return (Motion){matrix_transpose(motion->rotation),
                  point_scaled(-1, matrix_apply_transpose(&motion->rotation, motion->shift))};
}

bool motion_same_rotation(Matrix a, Matrix b) {
  return matrix_distance(a, b) <= SAME_ROTATION;
}

bool motion_turns(const Motion *motion) {
  return !motion_same_rotation(motion->rotation, matrix_identity());
}

void motion_fit_add(MotionFit *fit, Point from, Point to) {
  MotionSums *sums = &fit->sums;
  from = point_minus(from, fit->from);
  to = point_minus(to, fit->to);
  *sums = (MotionSums){sums->count + 1, point_add(sums->from, 1, from), point_add(sums->to, 1, to),
                       matrix_add(sums->products, 1, matrix_outer(to, from))};
}

void motion_fit_center(MotionFit *fit) {
  const double share = 1 / fmax(1, fit->sums.count);
  *fit = (MotionFit){.from = point_add(fit->from, share, fit->sums.from),
                     .to = point_add(fit->to, share, fit->sums.to)};
}

// The rotation in a matrix's polar decomposition, by Newton's method. With the cofactors in place
// of the inverse, it also serves a matrix of rank two, as the points of a flat face give.
static Matrix nearest_rotation(Matrix a) {
  for (int i = 0; i < POLAR_ITERATIONS; i++) {
    a = matrix_scaled(1 / matrix_norm(a), a);
    const Matrix cofactors = matrix_cofactors(a);
    a = matrix_add(a, 1 / matrix_norm(cofactors), cofactors);
  }
  return matrix_scaled(sqrt(3) / matrix_norm(a), a);
}

Motion motion_fit_solve(const MotionFit *fit, int dimension) {
  const MotionSums *sums = &fit->sums;
  Matrix covariance =
      matrix_add(sums->products, -1 / fmax(1, sums->count), matrix_outer(sums->to, sums->from));
  if (dimension == 2) covariance.rows[2].x[2] = matrix_norm(covariance);
  Motion motion = {.rotation = nearest_rotation(covariance)};
  if (isnan(matrix_norm(motion.rotation)) || !motion_turns(&motion))
    motion.rotation = matrix_identity();
  MotionFit means = *fit;
  motion_fit_center(&means);
  motion.shift = point_minus(means.to, matrix_apply(&motion.rotation, means.from));
  return motion;
}
