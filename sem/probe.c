#include "sem/probe.h"

#include <math.h>

#include "base/vector.h"
#include "sem/polynomial.h"

enum { NEWTON_STEPS = 30 };
// In reference coordinates. A point on a curved wall may lie just outside its polynomial.
static const double ROUNDING = 1e-9, REACH = 2e-3;

typedef struct {
  LocalIndex element;
  double reference[3];
  double overshoot; // beyond the element
} Place;

// The tensor-product polynomials at a point, or their derivatives along an axis; -1 for none.
static void fill_shapes(int dimension, int count, const double *nodes, const double reference[3],
                        int differentiated, double *shapes) {
  shapes[0] = 1;
  for (int axis = 0, filled = 1; axis < dimension; axis++, filled *= count)
    for (int j = count - 1; j >= 0; j--) {
      const double factor = (axis == differentiated ? lagrange_slope : lagrange_value)(
          count, nodes, j, reference[axis]);
      for (int i = 0; i < filled; i++) shapes[j * filled + i] = factor * shapes[i];
    }
}

// `offsets` are the nodes' positions less the point's. Returns -1 if the point is far off.
static int nearest_node(const Mesh *mesh, const double *offsets) {
  const int size = mesh->element_size;
  for (int axis = 0; axis < mesh->dimension; axis++) {
    double lowest = INFINITY, highest = -INFINITY;
    for (int i = 0; i < size; i++) {
      lowest = fmin(lowest, offsets[axis * size + i]);
      highest = fmax(highest, offsets[axis * size + i]);
    }
    if (fmax(lowest, -highest) > (highest - lowest) / 4) return -1;
  }
  int nearest = 0;
  double least = INFINITY;
  for (int i = 0; i < size; i++) {
    double distance = 0;
    for (int axis = 0; axis < mesh->dimension; axis++)
      distance = hypot(distance, offsets[axis * size + i]);
    if (distance < least) nearest = i;
    least = fmin(least, distance);
  }
  return nearest;
}

// Returns the length of the step.
static double newton_step(const Mesh *mesh, const double *offsets, double *shapes,
                          double reference[3]) {
  const int dimension = mesh->dimension == 3 ? 3 : 2, size = mesh->element_size;
  double matrix[3][3] = {[2][2] = 1}, miss[3] = {0}, length = 0;
  for (int axis = -1; axis < dimension; axis++) {
    fill_shapes(dimension, mesh->order + 1, mesh->lobatto, reference, axis, shapes);
    for (int k = 0; k < dimension; k++)
      *(axis < 0 ? &miss[k] : &matrix[k][axis]) = vector_dot(size, shapes, offsets + k * size);
  }
  const double jacobian = geometry_invert(matrix);
  for (int axis = 0; axis < dimension; axis++) {
    const double step = vector_dot(3, matrix[axis], miss) / jacobian;
    reference[axis] = fmax(-1.1, fmin(1.1, reference[axis] - step));
    length = hypot(length, step);
  }
  return length;
}

static Place search_element(const Space *space, LocalIndex element, const double point[3]) {
  const Mesh *mesh = space->mesh;
  const int size = mesh->element_size, n = mesh->order + 1;
  double *offsets = space->scratch;
  mesh_element_positions(mesh, element, offsets);
  for (int i = 0; i < mesh->dimension * size; i++) offsets[i] -= point[i / size];
  const int start = nearest_node(mesh, offsets);
  if (start < 0) return (Place){.overshoot = INFINITY};
  Place place = {
      element,
      {mesh->lobatto[start % n], mesh->lobatto[start / n % n], mesh->lobatto[start / n / n]},
      INFINITY};
  for (int i = 0; i < NEWTON_STEPS && place.overshoot == INFINITY; i++) {
    if (!(newton_step(mesh, offsets, offsets + 3 * size, place.reference) < ROUNDING)) continue;
    place.overshoot = ROUNDING;
    for (int axis = 0; axis < 3; axis++)
      place.overshoot = fmax(place.overshoot, fabs(place.reference[axis]) - 1);
  }
  return place;
}

static void fill_gauges(Pool *pool, const Space *space, const Place *place, Gauge *gauges) {
  const Mesh *mesh = space->mesh;
  const Rule gauss = rule_gauss(mesh->order - 1);
  for (int c = 0; c <= mesh->dimension; c++) {
    const GaugeTerm *term = gauge_add_term(&gauges[c], pool, space, place->element);
    if (term && c < mesh->dimension)
      fill_shapes(mesh->dimension, mesh->order + 1, mesh->lobatto, place->reference, -1,
                  term->velocity + c * mesh->element_size);
    else if (term)
      fill_shapes(mesh->dimension, gauss.count, gauss.points, place->reference, -1, term->pressure);
  }
}

bool probe_create(Pool *pool, const Space *space, const double point[3], Gauge *gauges,
                  Error *error) {
  const Mesh *mesh = space->mesh;
  Place best = {.overshoot = INFINITY};
  for (LocalIndex element = 0; element < mesh->element_count && best.overshoot > ROUNDING;
       element++) {
    const Place place = search_element(space, element, point);
    if (place.overshoot < best.overshoot) best = place;
  }
  const double least = -mesh_max(mesh, -best.overshoot);
  if (least > REACH)
    return mesh->dimension == 2
               ? error_set(error, ERROR_INPUT, "the point (%g, %g) is outside the mesh", point[0],
                           point[1])
               : error_set(error, ERROR_INPUT, "the point (%g, %g, %g) is outside the mesh",
                           point[0], point[1], point[2]);
  const double id = best.overshoot == least ? (double)mesh->element_ids[best.element] : INFINITY;
  for (int c = 0; c <= mesh->dimension; c++) gauges[c] = (Gauge){0};
  if (-mesh_max(mesh, -id) == id) fill_gauges(pool, space, &best, gauges);
  return pool_agree(pool, mesh->comm, error);
}
