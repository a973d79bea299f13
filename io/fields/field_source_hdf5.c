// A dataset of P or P x 3 numbers in an HDF5 file: one of ours, or a bare one that a user made.
// Each rank opens the file on its own, so a failure on one cannot hang the others.
#include <float.h>
#include <hdf5.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "io/fields/field_file.h"
#include "io/fields/field_source.h"
#include "io/fields/hdf5_read.h"
#include "io/system/files.h"
#include "sem/element/lattice.h"
#include "sem/element/polynomial.h"

typedef struct {
  const char *name;
  hid_t id, shape;
  hsize_t extents[2]; // no columns if it has another shape than a field's
} Table;

typedef struct {
  FieldSource base;
  hid_t file;
  Table values, points;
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
  const int rank = H5Sget_simple_extent_ndims(table->shape);
  if (rank == 1) table->extents[1] = 1;
  if (rank == 1 || rank == 2) H5Sget_simple_extent_dims(table->shape, table->extents, NULL);
  if (table->extents[1] > 3) table->extents[1] = 0;
  return true;
}

static bool check_table(const Source *source, const Table *table, int columns, Error *error) {
  const FieldSource *base = &source->base;
  if (table->extents[1] < (hsize_t)columns)
    return table->extents[1] == 2
               ? error_set(error, ERROR_INPUT, "%s has 2 columns, and its mesh is 3D", table->name)
               : error_set(error, ERROR_INPUT, "%s must have 3 columns", table->name);
  const double rows = (double)base->elements * (double)source->element_rows;
  return (double)table->extents[0] == rows ||
         error_set(error, ERROR_INPUT,
                   "%s has %llu rows, but %" PRId64 " elements of order %d have %.0f points",
                   table->name, (unsigned long long)table->extents[0], base->elements, base->order,
                   rows);
}

static bool prepare(FieldSource *base, Error *error) {
  Source *source = (Source *)base;
  source->element_rows = lattice_stride(base->order + 1, base->dimension);
  source->rows = pool_doubles(&base->pool, 3 * source->element_rows);
  return pool_check(&base->pool, error) &&
         check_table(source, &source->values, base->components == 1 ? 1 : base->dimension, error) &&
         (!base->has_positions || check_table(source, &source->points, base->dimension, error));
}

static bool read_element(FieldSource *base, int64_t place, bool positions, int count,
                         double *values, Error *error) {
  const Source *source = (Source *)base;
  const Table *table = positions ? &source->points : &source->values;
  const hsize_t start[2] = {(hsize_t)place * source->element_rows, 0};
  const hsize_t extents[2] = {source->element_rows, table->extents[1]};
  const hid_t memory = H5Screate_simple(2, extents, NULL);
  const bool read =
      H5Sselect_hyperslab(table->shape, H5S_SELECT_SET, start, NULL, extents, NULL) >= 0 &&
      H5Dread(table->id, H5T_NATIVE_DOUBLE, memory, table->shape, H5P_DEFAULT, source->rows) >= 0;
  H5Sclose(memory);
  for (int column = 0; column < count; column++)
    for (hsize_t i = 0; i < extents[0]; i++)
      values[column * extents[0] + i] = source->rows[i * extents[1] + column];
  return read || error_set(error, ERROR_INPUT, "cannot read numbers for element %" PRId64 " of %s",
                           place + 1, table->name);
}

static void close_source(FieldSource *base) {
  const Source *source = (Source *)base;
  const hid_t ids[] = {source->values.shape, source->values.id, source->points.shape,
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

// Whether the file says that it has no such thing. Any other answer for a part of the name comes
// from damage, which opening it will report.
static bool lacks(hid_t file, const char *name) {
  for (size_t end = 0; name[end];) {
    end += 1 + strcspn(name + end + 1, "/");
    if (H5Lexists(file, path_format("%.*s", (int)end, name).text, H5P_DEFAULT) == 0) return true;
  }
  return false;
}

bool field_source_open_hdf5(const char *path, const char *dataset, FieldSource **opened,
                            Error *error) {
  Pool pool = {0};
  Source *source = pool_take(&pool, 1, sizeof *source);
  *opened = (FieldSource *)source;
  if (!source) return pool_check(&pool, error);
  source->base = (FieldSource){.pool = pool,
                               .precision = DBL_EPSILON,
                               .dataset = dataset,
                               .prepare = prepare,
                               .read = read_element,
                               .close = close_source};
  source->values.name = dataset;
  source->points.name = "/mesh/points";
  if (!open_file(source, path, error) || !read_attributes(source, error)) return false;
  source->base.lacks_dataset = lacks(source->file, dataset);
  // A dataset's own time, if it has one, comes before the file's.
  if (!open_table(source, &source->values, error) ||
      !hdf5_read_attribute(source->values.id, "time", &source->base.time, error))
    return false;
  source->base.components = (int)source->values.extents[1];
  source->base.has_positions = !lacks(source->file, source->points.name);
  return !source->base.has_positions || open_table(source, &source->points, error);
}
