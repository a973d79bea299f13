#include "sem/solvers/planar/nodal_matrix.h"

#include "base/vector.h"
#include "sem/element/polynomial.h"
#include "sem/space/metric.h"

typedef struct {
  const Mesh *mesh;
  const Copies *copies;
  int width;
} Listing;

typedef struct {
  HelmholtzTerms terms;
  int first, width;
  CopyMaps maps;
  double slopes[MAX_POINTS][MAX_POINTS]; // [point][basis function], along one axis
  double *plain;                         // the matrix of one component, without constraints
  double *mass, *entry;                  // [element_size]
} Assembly;

static int list_unknowns(const void *context, LocalIndex element, Unknown *unknowns) {
  const Listing *listing = context;
  const Mesh *mesh = listing->mesh;
  const LocalIndex *nodes = mesh_nodes_of(mesh, element);
  for (int c = 0; c < listing->width; c++)
    for (int i = 0; i < mesh->element_size; i++)
      *unknowns++ = (Unknown){mesh->node_ids[nodes[i]], c, listing->copies->counts[nodes[i]]};
  return listing->width * mesh->element_size;
}

bool nodal_fronts_init(NodalFronts *self, Pool *pool, const Dissection *dissection,
                       const Copies *copies, int width, Error *error) {
  const Mesh *mesh = dissection->mesh;
  const Listing listing = {mesh, copies, width};
  const ElementUnknowns unknowns = {width * mesh->element_size, list_unknowns, &listing};
  if (!fronts_init(&self->fronts, pool, dissection, unknowns, error)) return false;
  self->width = width;
  self->slots = pool_take(pool, (size_t)width * mesh->node_count, sizeof *self->slots);
  self->vectors = pool_doubles(pool, MOST_SIDES * self->fronts.slot_count);
  if (!pool_agree(pool, mesh->comm, error)) return false;
  for (LocalIndex element = 0; element < mesh->element_count; element++) {
    const LocalIndex *nodes = mesh_nodes_of(mesh, element);
    const int *slots = fronts_slots_of(&self->fronts, element);
    for (size_t c = 0; c < (size_t)width; c++)
      for (int i = 0; i < mesh->element_size; i++)
        self->slots[c * mesh->node_count + nodes[i]] = *slots++;
  }
  return true;
}

// At each point, an entry of the metric joins the line of nodes along one axis to that along
// another.
static void add_stiffness(const Assembly *assembly, LocalIndex element, int row_axis,
                          int column_axis) {
  const Space *space = assembly->maps.space;
  const Mesh *mesh = space->mesh;
  const int points = mesh->order + 1, size = mesh->element_size, strides[2] = {1, points};
  metric_weighted_entry(space->stiffness, space->nodal, element, row_axis, column_axis,
                        assembly->entry);
  for (int point = 0; point < size; point++) {
    const int at[2] = {point % points, point / points};
    const double weight = assembly->terms.diffusivity * assembly->entry[point];
    const double *row_slopes = assembly->slopes[at[row_axis]];
    for (int j = 0; j < points; j++) {
      const int column = point + (j - at[column_axis]) * strides[column_axis];
      const double factor = weight * assembly->slopes[at[column_axis]][j];
      double *line = assembly->plain + column * size + point - at[row_axis] * strides[row_axis];
      for (int i = 0; i < points; i++) line[i * strides[row_axis]] += factor * row_slopes[i];
    }
  }
}

static void fill_plain(const Assembly *assembly, LocalIndex element) {
  const Space *space = assembly->maps.space;
  const int size = space->mesh->element_size;
  const LocalIndex *nodes = mesh_nodes_of(space->mesh, element);
  const HelmholtzTerms *terms = &assembly->terms;
  vector_zero((size_t)size * size, assembly->plain);
  space_element_mass(space, element, assembly->mass);
  for (int i = 0; i < size; i++)
    assembly->plain[i * size + i] =
        assembly->mass[i] * (terms->beta + (terms->rates ? terms->rates[nodes[i]] : 0));
  for (int a = 0; a < 2; a++)
    for (int b = 0; b < 2; b++) add_stiffness(assembly, element, a, b);
}

// One column of the block of T'K T that joins component a to component b. On the diagonal, the
// fixed directions I - T'T get K's own entry.
static void fill_column(const Assembly *assembly, int a, int b, int point, double *column) {
  const CopyMaps *maps = &assembly->maps;
  const int size = maps->space->mesh->element_size;
  const double *plain = assembly->plain + point * size;
  vector_zero(size, column);
  for (int c = 0; c < maps->space->components; c++) {
    const double factor = copy_maps_entry(maps, point, c, b);
    if (factor == 0) continue;
    for (int i = 0; i < size; i++) column[i] += factor * copy_maps_entry(maps, i, c, a) * plain[i];
  }
  column[point] = a == b ? plain[point] : 0;
}

static bool fill_matrix(const void *context, LocalIndex element, double *matrix) {
  const Assembly *assembly = context;
  const int size = assembly->maps.space->mesh->element_size;
  const int first = assembly->first, end = first + assembly->width;
  fill_plain(assembly, element);
  copy_maps_gather(&assembly->maps, element);
  for (int b = first; b < end; b++)
    for (int point = 0; point < size; point++)
      for (int a = first; a < end; a++, matrix += size) fill_column(assembly, a, b, point, matrix);
  return true;
}

bool nodal_matrix_factor(const Cholesky *cholesky, const NodalFronts *nodal,
                         const Boundary *boundary, int first, HelmholtzTerms terms,
                         const char *name, Error *error) {
  const Mesh *mesh = boundary->space->mesh;
  const size_t size = mesh->element_size;
  Pool scratch = {0};
  Assembly assembly = {terms, first, nodal->width, .maps = copy_maps_create(&scratch, boundary)};
  assembly.plain = pool_doubles(&scratch, size * size);
  assembly.mass = pool_doubles(&scratch, size);
  assembly.entry = pool_doubles(&scratch, size);
  for (int i = 0; i <= mesh->order; i++)
    for (int j = 0; j <= mesh->order; j++)
      assembly.slopes[i][j] = lagrange_slope(mesh->order + 1, mesh->lobatto, j, mesh->lobatto[i]);
  const bool factored =
      pool_agree(&scratch, mesh->comm, error) &&
      cholesky_factor(cholesky, (ElementMatrices){name, fill_matrix, &assembly}, error);
  pool_free(&scratch);
  return factored;
}
