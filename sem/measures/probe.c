#include "sem/measures/probe.h"

#include <math.h>

#include "base/vector.h"
#include "sem/element/basis.h"
#include "sem/measures/locator.h"
#include "sem/mesh/point_tree.h"
#include "sem/space/geometry.h"

// In reference coordinates. A point on a curved wall may lie just outside its polynomial.
static const double REACH = 2e-3;
// An element is searched for the points within this share of its extents.
static const double MARGIN = 0.25;

typedef struct {
  LocalIndex element;
  double reference[3];
  double overshoot; // beyond the element
} Place;

// The tensor-product polynomials at a point.
static void fill_shapes(int dimension, int count, const double *nodes, const double reference[3],
                        double *shapes) {
  shapes[0] = 1;
  for (int axis = 0, filled = 1; axis < dimension; axis++, filled *= count)
    for (int j = count - 1; j >= 0; j--) {
      const double factor = lagrange_value(count, nodes, j, reference[axis]);
      for (int i = 0; i < filled; i++) shapes[j * filled + i] = factor * shapes[i];
    }
}

typedef struct {
  Pool pool;
  PointTree tree;
  Place *places; // [point]; the best of this rank's
  int *near;     // the points around one element
  double *bids;  // [point]; for the least over the ranks
} Search;

static void search_elements(const Search *search, const Space *space) {
  const PointTree *tree = &search->tree;
  const Mesh *mesh = space->mesh;
  const Interpolant interpolant = interpolant_create(mesh->dimension, mesh->order);
  for (int p = 0; p < tree->count; p++) search->places[p].overshoot = INFINITY;
  for (LocalIndex element = 0; element < mesh->element_count; element++) {
    mesh_element_positions(mesh, element, space->scratch);
    const Bounds box = bounds_around(mesh->dimension, mesh->element_size, space->scratch, MARGIN);
    const int count = point_tree_find(tree, box.low, box.high, search->near);
    if (count == 0) continue;
    const Locator locator = locator_create(&interpolant, space->scratch);
    for (int i = 0; i < count; i++) {
      Place *best = &search->places[search->near[i]];
      if (best->overshoot <= LOCATOR_ROUNDING) continue;
      Place place = {.element = element};
      place.overshoot =
          locator_invert(&locator, tree->points + 3 * search->near[i], place.reference);
      if (place.overshoot < best->overshoot) *best = place;
    }
  }
}

static bool refuse_point(int dimension, int probe, const double point[3], Error *error) {
  error_set(error, ERROR_INPUT, "probe %d: the point (%g, %g", probe + 1, point[0], point[1]);
  if (dimension == 3) error_suffix(error, ", %g", point[2]);
  return error_suffix(error, ") is outside the mesh");
}

// Collective. Leaves as each point's bid the global number of the element that gets it.
static bool choose_elements(const Search *search, const Mesh *mesh, Error *error) {
  const int count = search->tree.count;
  double *bids = search->bids;
  for (int p = 0; p < count; p++) bids[p] = search->places[p].overshoot;
  mesh_reduce(mesh, bids, count, MPI_DOUBLE, MPI_MIN);
  for (int p = 0; p < count; p++) {
    const Place *place = &search->places[p];
    if (bids[p] > REACH)
      return refuse_point(mesh->dimension, p, search->tree.points + 3 * p, error);
    bids[p] = place->overshoot == bids[p] ? (double)mesh->element_ids[place->element] : INFINITY;
  }
  mesh_reduce(mesh, bids, count, MPI_DOUBLE, MPI_MIN);
  return true;
}

// The components share their weights.
static void fill_functionals(Pool *pool, const Space *space, const Rule *gauss, const Place *place,
                             LinearFunctional *functionals) {
  const Mesh *mesh = space->mesh;
  const int dimension = mesh->dimension;
  FunctionalTerm *terms = pool_take(pool, dimension + 1, sizeof *terms);
  double *velocity = pool_doubles(pool, mesh->element_size + space->element_pressures);
  if (!terms || !velocity) return;
  double *pressure = velocity + mesh->element_size;
  fill_shapes(dimension, mesh->order + 1, mesh->lobatto, place->reference, velocity);
  fill_shapes(dimension, gauss->count, gauss->points, place->reference, pressure);
  for (int c = 0; c < dimension; c++)
    terms[c] = (FunctionalTerm){
        .element = place->element, .first_component = c, .components = 1, .velocity = velocity};
  terms[dimension] = (FunctionalTerm){.element = place->element, .pressure = pressure};
  for (int c = 0; c <= dimension; c++) functionals[c].terms = &terms[c];
}

bool probes_create(Pool *pool, const Space *space, int count, const double *points,
                   LinearFunctional *functionals, Error *error) {
  if (count == 0) return true;
  const Mesh *mesh = space->mesh;
  const Rule gauss = rule_gauss(mesh->order - 1);
  Search search = {0};
  search.tree = point_tree_create(&search.pool, mesh->dimension, count, points);
  search.places = pool_take(&search.pool, count, sizeof *search.places);
  search.near = pool_take(&search.pool, count, sizeof *search.near);
  search.bids = pool_doubles(&search.pool, count);
  bool found = pool_agree(&search.pool, mesh->comm, error);
  if (found) search_elements(&search, space);
  found = found && choose_elements(&search, mesh, error);
  for (int p = 0; found && p < count; p++) {
    const Place *place = &search.places[p];
    LinearFunctional *own = functionals + p * (mesh->dimension + 1);
    for (int c = 0; c <= mesh->dimension; c++) own[c] = (LinearFunctional){0};
    if (place->overshoot <= REACH && (double)mesh->element_ids[place->element] == search.bids[p])
      fill_functionals(pool, space, &gauss, place, own);
  }
  pool_free(&search.pool);
  return found && pool_agree(pool, mesh->comm, error);
}

// The slopes of nodal values along the reference axes, at the point that has these shapes.
static void slopes_at(const Space *space, const double *shapes, const double *nodal,
                      double slopes[3]) {
  const int size = space->mesh->element_size;
  double *gradient = space->scratch + 3 * size;
  basis_evaluate(space->nodal, ALL_AXES, nodal, NULL, gradient);
  for (int a = 0; a < space->mesh->dimension; a++)
    slopes[a] = vector_dot(size, shapes, gradient + a * size);
}

// The flow moves with the nodes, so the reading changes by minus its gradient along the move.
void probe_add_shape(const LinearFunctional *functionals, const Space *space,
                     const double *velocity, const double *weights, const ShapeLoad *shape) {
  const FunctionalTerm *term = functionals->terms;
  if (!term) return;
  const Mesh *mesh = space->mesh;
  const int size = mesh->element_size, dimension = mesh->dimension;
  double *nodal = space->scratch, slopes[3] = {0}, matrix[3][3] = {[2][2] = 1};
  mesh_gather(mesh, term->element, dimension, velocity, nodal);
  vector_scale(size, weights[0], nodal);
  for (int c = 1; c < dimension; c++) vector_add(size, weights[c], nodal + c * size, nodal);
  slopes_at(space, term->velocity, nodal, slopes);
  mesh_element_positions(mesh, term->element, nodal);
  for (int k = 0; k < dimension; k++) slopes_at(space, term->velocity, nodal + k * size, matrix[k]);
  const double jacobian = geometry_invert(matrix);
  for (int k = 0; k < dimension; k++) {
    const double slope =
        slopes[0] * matrix[0][k] + slopes[1] * matrix[1][k] + slopes[2] * matrix[2][k];
    vector_add(size, -slope / jacobian, term->velocity,
               shape->by.points + ((size_t)term->element * dimension + k) * size);
  }
}
