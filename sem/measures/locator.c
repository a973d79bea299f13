#include "sem/measures/locator.h"

#include <math.h>

#include "base/vector.h"
#include "sem/element/lattice.h"
#include "sem/mesh/point.h"
#include "sem/space/geometry.h"

enum { NEWTON_STEPS = 30, HALVINGS = 8 };
// How far Newton's method may leave the element, in reference coordinates.
static const double LEASH = 1.1;
static const double FRAME_MARGIN = 0.02;

// The map at one point of the reference element.
typedef struct {
  Point reference;
  Point miss;          // its image, less the point that is sought
  double slopes[3][3]; // [axis][reference axis]; in 2D, the third row and column are the identity's
} Guess;

static void widen(Bounds *bounds, int axis, double margin) {
  const double extent = bounds->high[axis] - bounds->low[axis];
  bounds->low[axis] -= margin * extent;
  bounds->high[axis] += margin * extent;
}

static void include(Bounds *bounds, int axis, bool first, double position) {
  if (first || position < bounds->low[axis]) bounds->low[axis] = position;
  if (first || position > bounds->high[axis]) bounds->high[axis] = position;
}

Bounds bounds_around(int dimension, int count, const double *positions, double margin) {
  Bounds bounds = {0};
  for (int axis = 0; axis < 3 && axis < dimension; axis++, positions += count) {
    for (int i = 0; i < count; i++) include(&bounds, axis, i == 0, positions[i]);
    widen(&bounds, axis, margin);
  }
  return bounds;
}

static Point node_offset(const Locator *locator, int node) {
  const Interpolant *interpolant = locator->interpolant;
  return point_load(interpolant->dimension, locator->offsets + node, interpolant->size);
}

static Point point_offset(const Locator *locator, const double point[3]) {
  const double *origin = locator->origin;
  return (Point){{point[0] - origin[0], point[1] - origin[1],
                  locator->interpolant->dimension == 3 ? point[2] - origin[2] : 0}};
}

static Guess guess_at(const Locator *locator, Point sought, Point reference) {
  Guess guess = {reference, .slopes[2][2] = 1};
  interpolant_evaluate(locator->interpolant, reference.x, locator->interpolant->dimension,
                       locator->offsets, guess.miss.x, guess.slopes);
  guess.miss = point_minus(guess.miss, sought);
  return guess;
}

static Point multiply(const double *matrix, Point vector) {
  Point product = {{0}};
  for (int row = 0; row < 3; row++)
    for (int k = 0; k < 3; k++) product.x[row] += matrix[3 * row + k] * vector.x[k];
  return product;
}

// Spoils the matrix.
static Point solve(double matrix[3][3], Point right) {
  const double determinant = geometry_invert(matrix);
  return point_scaled(1 / determinant, multiply((const double *)matrix, right));
}

static Point clamped(Point reference, double limit) {
  for (int axis = 0; axis < 3; axis++)
    reference.x[axis] = fmax(-limit, fmin(limit, reference.x[axis]));
  return reference;
}

// Offsets keep their digits in an element that is small, and far from the origin.
Locator locator_create(const Interpolant *interpolant, double *positions) {
  Locator locator = {interpolant, .offsets = positions};
  const int size = interpolant->size;
  for (int axis = 0; axis < 3 && axis < interpolant->dimension; axis++) {
    locator.origin[axis] = positions[axis * size];
    for (int i = 0; i < size; i++) positions[axis * size + i] -= locator.origin[axis];
  }
  Guess middle = guess_at(&locator, (Point){{0}}, (Point){{0}});
  geometry_invert(middle.slopes);
  vector_copy(9, (const double *)middle.slopes, (double *)locator.frame);
  for (int i = 0; i < size; i++) {
    const Point along = multiply((const double *)locator.frame, node_offset(&locator, i));
    for (int axis = 0; axis < 3; axis++) include(&locator.in_frame, axis, i == 0, along.x[axis]);
  }
  for (int axis = 0; axis < 3; axis++) widen(&locator.in_frame, axis, FRAME_MARGIN);
  return locator;
}

bool locator_may_hold(const Locator *locator, const double point[3]) {
  const Point along = multiply((const double *)locator->frame, point_offset(locator, point));
  for (int axis = 0; axis < 3; axis++)
    if (along.x[axis] < locator->in_frame.low[axis] || along.x[axis] > locator->in_frame.high[axis])
      return false;
  return true;
}

static Point nearest_node(const Locator *locator, Point sought) {
  const Interpolant *interpolant = locator->interpolant;
  int nearest = 0;
  double least = INFINITY;
  for (int i = 0; i < interpolant->size; i++) {
    const Point miss = point_minus(node_offset(locator, i), sought);
    if (!(point_dot(miss, miss) < least)) continue;
    least = point_dot(miss, miss);
    nearest = i;
  }
  const int count = interpolant->nodes.count;
  Point reference = {{0}};
  for (int axis = 0; axis < 3 && axis < interpolant->dimension; axis++, nearest /= count)
    reference.x[axis] = interpolant->nodes.points[nearest % count];
  return reference;
}

double locator_invert(const Locator *locator, const double point[3], double reference[3]) {
  const Point sought = point_offset(locator, point);
  Point at = nearest_node(locator, sought);
  for (int i = 0; i < NEWTON_STEPS; i++) {
    Guess guess = guess_at(locator, sought, at);
    const Point step = solve(guess.slopes, guess.miss);
    at = clamped(point_minus(at, step), LEASH);
    if (point_norm(step) < LOCATOR_ROUNDING) {
      vector_copy(3, at.x, reference);
      return fmax(LOCATOR_ROUNDING, fmax(fabs(at.x[0]), fmax(fabs(at.x[1]), fabs(at.x[2]))) - 1);
    }
    if (point_distance(at, guess.reference) == 0) break; // at the end of the leash
  }
  return INFINITY;
}

// The least-squares step of the linearized map, on one corner, edge or face of the element, or
// inside it. A digit of `part` in base 3 holds its axis at -1 or at 1, or is 1 to leave it free.
static Point step_within(const Guess *guess, int dimension, int part) {
  double matrix[3][3] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
  Point right = {{0}};
  for (int a = 0; a < 3 && a < dimension; a++, part /= 3) {
    if (part % 3 != 1) {
      right.x[a] = part % 3 - 1 - guess->reference.x[a];
      continue;
    }
    matrix[a][a] = 0;
    for (int k = 0; k < 3; k++) {
      right.x[a] -= guess->slopes[k][a] * guess->miss.x[k];
      for (int b = 0; b < 3; b++) matrix[a][b] += guess->slopes[k][a] * guess->slopes[k][b];
    }
  }
  const Point end = clamped(point_add(guess->reference, 1, solve(matrix, right)), 1);
  return point_minus(end, guess->reference);
}

static Point best_step(const Guess *guess, int dimension) {
  Point best = {{0}};
  double least = point_norm(guess->miss);
  for (int part = 0; part < lattice_stride(3, dimension); part++) {
    const Point step = step_within(guess, dimension, part);
    const double miss =
        point_norm(point_add(guess->miss, 1, multiply((const double *)guess->slopes, step)));
    if (!(miss < least)) continue;
    least = miss;
    best = step;
  }
  return best;
}

// Beside a curved face the whole step may be too long. Returns whether a part of it came nearer.
static bool descend(const Locator *locator, Point sought, Point step, Guess *guess) {
  for (int i = 0; i < HALVINGS; i++) {
    const Guess trial = guess_at(locator, sought, point_add(guess->reference, ldexp(1, -i), step));
    if (!(point_norm(trial.miss) < point_norm(guess->miss))) continue;
    *guess = trial;
    return true;
  }
  return false;
}

double locator_nearest(const Locator *locator, const double point[3], double reference[3]) {
  const Point sought = point_offset(locator, point);
  Guess guess = guess_at(locator, sought, nearest_node(locator, sought));
  for (int i = 0; i < NEWTON_STEPS; i++) {
    const Point step = best_step(&guess, locator->interpolant->dimension);
    if (point_norm(step) == 0 || !descend(locator, sought, step, &guess) ||
        point_norm(step) < LOCATOR_ROUNDING)
      break;
  }
  vector_copy(3, guess.reference.x, reference);
  return point_norm(guess.miss);
}
