#include "api/points.h"

#include "base/vector.h"

bool points_init(Points *points, Pool *pool, const Space *space, Error *error) {
  const Mesh *mesh = space->mesh;
  const size_t count = (size_t)mesh->element_count * mesh->element_size;
  *points = (Points){space,
                     count,
                     pool_doubles(pool, count),
                     pool_doubles(pool, mesh->node_count),
                     pool_doubles(pool, (size_t)DATASET_ARRAYS * mesh->element_size),
                     pool_doubles(pool, space->field_size)};
  if (!pool_agree(pool, mesh->comm, error)) return false;
  points_fill_mass(points, points->mass);
  vector_copy(mesh->node_count, space->inverse_mass, points->inverse_mass);
  return true;
}

// load += B (columns - field), where the field may be NULL.
static void add_difference(const Points *points, Columns columns, int components,
                           const double *field, double *load) {
  const Mesh *mesh = points->space->mesh;
  const size_t size = mesh->element_size;
  double *values = points->scratch;
  for (LocalIndex element = 0; element < mesh->element_count; element++) {
    const size_t first = element * size;
    if (field) mesh_gather(mesh, element, components, field, values);
    for (int c = 0; c < components; c++)
      for (size_t i = 0; i < size; i++)
        values[c * size + i] =
            points->mass[first + i] *
            (columns.values[(first + i) * columns.stride + c] - (field ? values[c * size + i] : 0));
    mesh_scatter_add(mesh, element, components, values, load);
  }
}

void points_add_load(const Points *points, Columns columns, int components, double *load) {
  add_difference(points, columns, components, NULL, load);
}

// The second pass takes out the rounding of the first.
bool points_take_field(const Points *points, const nekadj_array *array, int components,
                       double *field, Error *error) {
  const Space space = space_with_components(points->space, components);
  if (!error_agree(space.mesh->comm, array_check_field(array, points->count, components, error),
                   error))
    return false;
  const Columns columns = {(double *)array->values, array_columns(array)};
  vector_zero(space.field_size, field);
  for (int pass = 0; pass < 2; pass++) {
    vector_zero(space.field_size, points->load);
    add_difference(points, columns, components, field, points->load);
    space_assemble(&space, points->load);
    space_scale_nodes(&space, points->inverse_mass, points->load);
    vector_add(space.field_size, 1, points->load, field);
  }
  return true;
}

// From the scratch's [component][point], with zeros beyond its components.
static void write_rows(const Points *points, LocalIndex element, int components, int count,
                       Columns columns) {
  const size_t size = points->space->mesh->element_size;
  double *row = columns.values + element * size * columns.stride;
  for (size_t i = 0; i < size; i++, row += columns.stride)
    for (int c = 0; c < count; c++) row[c] = c < components ? points->scratch[c * size + i] : 0;
}

void points_fill(const Points *points, Dataset dataset, Columns columns) {
  const int count = dataset_columns(dataset.kind);
  for (LocalIndex element = 0; element < points->space->mesh->element_count; element++) {
    dataset_evaluate(&dataset, points->space, element, points->scratch);
    write_rows(points, element, count, count, columns);
  }
}

void points_fill_positions(const Points *points, double *positions) {
  const Mesh *mesh = points->space->mesh;
  for (LocalIndex element = 0; element < mesh->element_count; element++) {
    mesh_element_positions(mesh, element, points->scratch);
    write_rows(points, element, mesh->dimension, 3, (Columns){positions, 3});
  }
}

void points_fill_mass(const Points *points, double *mass) {
  const Mesh *mesh = points->space->mesh;
  for (LocalIndex element = 0; element < mesh->element_count; element++)
    space_element_mass(points->space, element, mass + (size_t)element * mesh->element_size);
}
