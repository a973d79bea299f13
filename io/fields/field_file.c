#include "io/fields/field_file.h"

#include <string.h>

#include "base/parallel.h"
#include "io/fields/field_name.h"
#include "io/fields/xdmf.h"
#include "io/system/files.h"
#include "sem/element/lattice.h"

// The cells and the points come first, as xdmf.h asks.
enum { MASS = XDMF_FIELDS, MESH_ARRAYS };

typedef struct {
  const Space *space;
  double *scratch; // [3][element_size]
  const double *values;
  double scale;
  FileAttribute instant[2];
} Source;

// Turns the scratch's [component][point] into scaled rows, padded with zeros.
static void make_rows(const Source *source, int components, int columns, Number *rows) {
  const int size = source->space->mesh->element_size;
  for (int point = 0; point < size; point++)
    for (int c = 0; c < columns; c++)
      rows[point * columns + c].real =
          c < components ? source->scale * source->scratch[c * size + point] : 0;
}

static void fill_points(const void *context, LocalIndex element, Number *rows) {
  const Source *source = context;
  const Mesh *mesh = source->space->mesh;
  mesh_element_positions(mesh, element, source->scratch);
  make_rows(source, mesh->dimension, 3, rows);
}

static void fill_mass(const void *context, LocalIndex element, Number *rows) {
  const Source *source = context;
  space_element_mass(source->space, element, source->scratch);
  make_rows(source, 1, 1, rows);
}

static void fill_velocity(const void *context, LocalIndex element, Number *rows) {
  const Source *source = context;
  const Mesh *mesh = source->space->mesh;
  mesh_gather(mesh, element, mesh->dimension, source->values, source->scratch);
  make_rows(source, mesh->dimension, 3, rows);
}

static void fill_scalar(const void *context, LocalIndex element, Number *rows) {
  const Source *source = context;
  mesh_gather(source->space->mesh, element, 1, source->values, source->scratch);
  make_rows(source, 1, 1, rows);
}

static void fill_pressure(const void *context, LocalIndex element, Number *rows) {
  const Source *source = context;
  space_element_pressure(source->space, element, source->values, source->scratch);
  make_rows(source, 1, 1, rows);
}

static int cells_in_element(const Mesh *mesh) {
  return lattice_stride(mesh->order, mesh->dimension);
}

// A cell's corners run counter-clockwise, the bottom ones and then the top ones.
static void fill_cells(const void *context, LocalIndex element, Number *rows) {
  const Mesh *mesh = context;
  const int order = mesh->order, line = order + 1, plane = line * line;
  const int corners = 1 << mesh->dimension, around[4] = {0, 1, line + 1, line};
  const int64_t first = mesh->element_ids[element] * mesh->element_size;
  for (int cell = 0; cell < cells_in_element(mesh); cell++) {
    const int i = cell % order, j = cell / order % order, k = cell / order / order;
    for (int c = 0; c < corners; c++)
      rows[cell * corners + c].integer = first + i + j * line + (k + c / 4) * plane + around[c % 4];
  }
}

static void describe_mesh(const Source *source, FileArray *arrays) {
  const Mesh *mesh = source->space->mesh;
  const int size = mesh->element_size, corners = 1 << mesh->dimension;
  arrays[XDMF_CELLS] =
      (FileArray){"/mesh/cells", true, cells_in_element(mesh), corners, fill_cells, mesh, 0, NULL};
  arrays[XDMF_POINTS] = (FileArray){"/mesh/points", false, size, 3, fill_points, source, 0, NULL};
  arrays[MASS] = (FileArray){"/mesh/mass", false, size, 1, fill_mass, source, 0, NULL};
}

static FileArray describe_dataset(const Dataset *dataset, const Source *source) {
  const int size = source->space->mesh->element_size;
  FileArray array = {dataset->name, false, size, 1, fill_scalar, source, 2, source->instant};
  if (dataset->kind == DATASET_PRESSURE) array.fill = fill_pressure;
  if (dataset->kind == DATASET_VELOCITY) {
    array.columns = 3;
    array.fill = fill_velocity;
  }
  return array;
}

Instant dataset_instant(const Dataset *dataset, double start_time, Instant now) {
  const bool final = strncmp(dataset->name, FIELD_FINAL "/", strlen(FIELD_FINAL "/")) == 0;
  return final ? now : (Instant){start_time, 0};
}

bool field_file_write(const Space *space, const char *folder, const char *stem, double start_time,
                      Instant now, int count, const Dataset *datasets, Error *error) {
  const Mesh *mesh = space->mesh;
  Pool pool = {0};
  double *scratch = pool_doubles(&pool, 3 * (size_t)mesh->element_size);
  Source *sources = pool_take(&pool, (size_t)count, sizeof *sources);
  FileArray *arrays = pool_take(&pool, MESH_ARRAYS + (size_t)count, sizeof *arrays);
  const Source geometry = {.space = space, .scratch = scratch, .scale = 1};
  const FileAttribute attributes[] = {{"format", true, {.integer = FIELD_FILE_FORMAT}},
                                      {"dimension", true, {.integer = mesh->dimension}},
                                      {"order", true, {.integer = mesh->order}},
                                      {"elements", true, {.integer = mesh->total_elements}},
                                      {"time", false, {.real = now.time}},
                                      {"step", true, {.integer = now.step}}};
  const FileContents contents = {mesh, sizeof attributes / sizeof *attributes, attributes,
                                 MESH_ARRAYS + count, arrays};
  bool written = pool_agree(&pool, mesh->comm, error);
  if (written) {
    describe_mesh(&geometry, arrays);
    for (int i = 0; i < count; i++) {
      const Instant own = dataset_instant(&datasets[i], start_time, now);
      sources[i] =
          (Source){space,
                   scratch,
                   datasets[i].values,
                   datasets[i].scale,
                   {{"time", false, {.real = own.time}}, {"step", true, {.integer = own.step}}}};
      arrays[MESH_ARRAYS + i] = describe_dataset(&datasets[i], &sources[i]);
    }
    written = hdf5_file_write(path_format("%s/%s.h5", folder, stem).text, &contents, error);
  }
  if (written && parallel_rank(mesh->comm) == 0)
    written = xdmf_write(folder, stem, &contents, error);
  pool_free(&pool);
  return error_agree(mesh->comm, written, error);
}
