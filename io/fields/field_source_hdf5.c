// A P x 3 dataset of an HDF5 file: one of ours, or a bare one that a user made. Each rank opens the
// file on its own, so a failure on one cannot hang the others.
#include <float.h>
#include <hdf5.h>
#include <inttypes.h>
#include <math.h>

#include "io/fields/field_file.h"
#include "io/fields/field_source.h"
#include "io/fields/hdf5_read.h"
#include "sem/element/lattice.h"
#include "sem/element/polynomial.h"

typedef struct {
  const char *name;
  hid_t id, shape;
  hsize_t extents[2];
} Table;

typedef struct {
  FieldSource base;
  const Mesh *mesh;
  hid_t file;
  Table velocity, points;
  hsize_t element_rows;
  double *rows;
} Source;

static bool read_count(hid_t file, const char *name, double most, int64_t *count, Error *error) {
  double value = 0;
  if (!hdf5_read_attribute(file, name, &value, error)) return false;
  if (value < 0 || value > most || value != floor(value))
    return error_set(error, ERROR_INPUT, "its attribute '%s' cannot be %g", name, value);
  *count = (int64_t)value;
  return true;
}

static bool read_attributes(Source *source, Error *error) {
  int64_t format = 0, dimension = 0, order = 0;
  if (!read_count(source->file, "format", INT32_MAX, &format, error)) return false;
  if (format > FIELD_FILE_FORMAT)
    return error_set(error, ERROR_INPUT,
                     "it has format %" PRId64 ", from a later release; this one reads up to %d",
                     format, FIELD_FILE_FORMAT);
  const bool read = hdf5_read_attribute(source->file, "time", &source->base.time, error) &&
                    read_count(source->file, "elements", 0x1p53, &source->base.elements, error) &&
                    read_count(source->file, "dimension", 3, &dimension, error) &&
                    read_count(source->file, "order", MAX_RULE_POINTS - 1, &order, error);
  source->base.dimension = (int)dimension;
  source->base.order = (int)order;
  return read;
}

static bool open_table(Source *source, Table *table, Error *error) {
  table->id = H5Dopen2(source->file, table->name, H5P_DEFAULT);
  if (table->id < 0) return error_set(error, ERROR_INPUT, "it has no dataset %s", table->name);
  table->shape = H5Dget_space(table->id);
  const hid_t type = H5Dget_type(table->id);
  if (H5Tget_size(type) < sizeof(double)) source->base.precision = FLT_EPSILON;
  H5Tclose(type);
  return (H5Sget_simple_extent_ndims(table->shape) == 2 &&
          H5Sget_simple_extent_dims(table->shape, table->extents, NULL) == 2 &&
          table->extents[1] >= 2 && table->extents[1] <= 3) ||
         error_set(error, ERROR_INPUT, "%s is no vector field: it must have 3 columns",
                   table->name);
}

static bool check_table(const Source *source, const Table *table, Error *error) {
  const Mesh *mesh = source->mesh;
  const int64_t rows = mesh->total_elements * (int64_t)source->element_rows;
  if (table->extents[1] < (hsize_t)mesh->dimension)
    return error_set(error, ERROR_INPUT, "%s has 2 columns, and the case is 3D", table->name);
  return table->extents[0] == (hsize_t)rows ||
         error_set(error, ERROR_INPUT,
                   "%s has %llu rows, but %" PRId64 " elements of order %d have %" PRId64 " points",
                   table->name, (unsigned long long)table->extents[0], mesh->total_elements,
                   source->base.order, rows);
}

static bool attach(FieldSource *base, const Mesh *mesh, Error *error) {
  Source *source = (Source *)base;
  if (base->order == 0) base->order = mesh->order;
  source->mesh = mesh;
  source->element_rows = lattice_stride(base->order + 1, mesh->dimension);
  source->rows = pool_doubles(&base->pool, 3 * source->element_rows);
  return pool_check(&base->pool, error) && check_table(source, &source->velocity, error) &&
         (!base->has_positions || check_table(source, &source->points, error));
}

static bool read_element(FieldSource *base, LocalIndex element, bool positions, double *values,
                         Error *error) {
  const Source *source = (Source *)base;
  const Table *table = positions ? &source->points : &source->velocity;
  const GlobalIndex number = source->mesh->element_ids[element];
  const hsize_t start[2] = {(hsize_t)number * source->element_rows, 0};
  const hsize_t extents[2] = {source->element_rows, table->extents[1]};
  const hid_t memory = H5Screate_simple(2, extents, NULL);
  const bool read =
      H5Sselect_hyperslab(table->shape, H5S_SELECT_SET, start, NULL, extents, NULL) >= 0 &&
      H5Dread(table->id, H5T_NATIVE_DOUBLE, memory, table->shape, H5P_DEFAULT, source->rows) >= 0;
  H5Sclose(memory);
  for (int axis = 0; axis < source->mesh->dimension; axis++)
    for (hsize_t i = 0; i < extents[0]; i++)
      values[axis * extents[0] + i] = source->rows[i * extents[1] + axis];
  return read || error_set(error, ERROR_INPUT, "cannot read numbers for element %" PRId64 " of %s",
                           number + 1, table->name);
}

static void close_source(FieldSource *base) {
  const Source *source = (Source *)base;
  const hid_t ids[] = {source->velocity.shape, source->velocity.id, source->points.shape,
                       source->points.id, source->file};
  for (size_t i = 0; i < sizeof ids / sizeof *ids; i++)
    if (ids[i] > 0) H5Idec_ref(ids[i]);
}

static bool open_file(Source *source, const char *path, Error *error) {
  H5Eset_auto2(H5E_DEFAULT, NULL, NULL);
  if (H5Fis_hdf5(path) <= 0)
    return error_set(error, ERROR_INPUT, "byte 0: this is neither HDF5 nor a Nek5000 field file");
  return hdf5_read_open(path, &source->file, error);
}

bool field_source_open_hdf5(const char *path, const char *dataset, FieldSource **opened,
                            Error *error) {
  Pool pool = {0};
  Source *source = pool_take(&pool, 1, sizeof *source);
  *opened = (FieldSource *)source;
  if (!source) return pool_check(&pool, error);
  source->base = (FieldSource){.pool = pool,
                               .precision = DBL_EPSILON,
                               .attach = attach,
                               .read = read_element,
                               .close = close_source};
  source->velocity.name = dataset;
  source->points.name = "/mesh/points";
  // A dataset's own time, if it has one, comes before the file's.
  if (!open_file(source, path, error) || !read_attributes(source, error) ||
      !open_table(source, &source->velocity, error) ||
      !hdf5_read_attribute(source->velocity.id, "time", &source->base.time, error))
    return false;
  // An answer that is not "no" comes from damage, which opening the points will report.
  source->base.has_positions = H5Lexists(source->file, "/mesh", H5P_DEFAULT) != 0 &&
                               H5Lexists(source->file, source->points.name, H5P_DEFAULT) != 0;
  return !source->base.has_positions || open_table(source, &source->points, error);
}
