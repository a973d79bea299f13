#include "io/fields/field_file.h"

#include <string.h>

#include "base/parallel.h"
#include "io/fields/xdmf.h"
#include "io/system/files.h"
#include "sem/element/lattice.h"
#include "sem/space/tensor.h"

// The cells and the points come first, as xdmf.h asks.
enum { MASS = XDMF_FIELDS, MESH_ARRAYS };

typedef struct {
  const Space *space;
  double *scratch; // [DATASET_ARRAYS][element_size]
  const Dataset *dataset;
  FileAttribute instant[2];
} Source;

// Turns the scratch's [component][point] into rows, padded with zeros.
static void make_rows(const Source *source, int components, int columns, Number *rows) {
  const int size = source->space->mesh->element_size;
  for (int point = 0; point < size; point++)
    for (int c = 0; c < columns; c++)
      rows[point * columns + c].real = c < components ? source->scratch[c * size + point] : 0;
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

static void fill_dataset(const void *context, LocalIndex element, Number *rows) {
  const Source *source = context;
  const int columns = dataset_columns(source->dataset->kind);
  dataset_evaluate(source->dataset, source->space, element, source->scratch);
  make_rows(source, columns, columns, rows);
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

static FileArray describe_dataset(const Source *source) {
  const Dataset *dataset = source->dataset;
  const int size = source->space->mesh->element_size, columns = dataset_columns(dataset->kind);
  return (FileArray){dataset->name, false, size, columns, fill_dataset, source, 2, source->instant};
}

static void fill_matrix(const void *context, LocalIndex element, Number *rows) {
  const Source *source = context;
  const int size = source->space->mesh->element_size;
  dataset_evaluate(source->dataset, source->space, element, source->scratch);
  for (int point = 0; point < size; point++, rows += 9)
    for (int e = 0; e < TENSOR_ENTRIES; e++) {
      const TensorEntry entry = TENSOR_ORDER[e];
      rows[3 * entry.row + entry.column].real = rows[3 * entry.column + entry.row].real =
          source->scratch[e * size + point];
    }
}

// XDMF and VTK each have their own order for a symmetric tensor's six entries, and neither is
// ours. They agree on all nine.
static FileArray describe_matrix(Pool *pool, const Source *source) {
  FileArray array = describe_dataset(source);
  const char *leaf = strrchr(array.name, '/');
  array.name =
      pool_format(pool, XDMF_COPIES "%.*s_%s", (int)(leaf - array.name), array.name, leaf + 1);
  array.columns = 9;
  array.fill = fill_matrix;
  return array;
}

// Returns how many there are: the mesh's, and one or two for each dataset.
static int describe_arrays(Pool *pool, const Source *geometry, int count, const Source *sources,
                           FileArray *arrays) {
  int described = MESH_ARRAYS;
  describe_mesh(geometry, arrays);
  for (int i = 0; i < count; i++) {
    arrays[described++] = describe_dataset(&sources[i]);
    if (sources[i].dataset->kind == DATASET_TENSOR)
      arrays[described++] = describe_matrix(pool, &sources[i]);
  }
  return described;
}

bool field_file_write(const Space *space, const char *folder, const char *stem, double start_time,
                      Instant now, int count, const Dataset *datasets, Error *error) {
  const Mesh *mesh = space->mesh;
  Pool pool = {0};
  double *scratch = pool_doubles(&pool, DATASET_ARRAYS * (size_t)mesh->element_size);
  Source *sources = pool_take(&pool, (size_t)count, sizeof *sources);
  FileArray *arrays = pool_take(&pool, MESH_ARRAYS + 2 * (size_t)count, sizeof *arrays);
  const Source geometry = {.space = space, .scratch = scratch};
  const FileAttribute attributes[] = {{"format", true, {.integer = FIELD_FILE_FORMAT}},
                                      {"dimension", true, {.integer = mesh->dimension}},
                                      {"order", true, {.integer = mesh->order}},
                                      {"elements", true, {.integer = mesh->total_elements}},
                                      {"time", false, {.real = now.time}},
                                      {"step", true, {.integer = now.step}}};
  for (int i = 0; sources && i < count; i++) {
    const Instant own = dataset_instant(&datasets[i], start_time, now);
    sources[i] =
        (Source){space,
                 scratch,
                 &datasets[i],
                 {{"time", false, {.real = own.time}}, {"step", true, {.integer = own.step}}}};
  }
  const FileContents contents = {
      mesh, sizeof attributes / sizeof *attributes, attributes,
      sources && arrays ? describe_arrays(&pool, &geometry, count, sources, arrays) : 0, arrays};
  bool written = pool_agree(&pool, mesh->comm, error) &&
                 hdf5_file_write(path_format("%s/%s.h5", folder, stem).text, &contents, error);
  if (written && parallel_rank(mesh->comm) == 0)
    written = xdmf_write(folder, stem, &contents, error);
  pool_free(&pool);
  return error_agree(mesh->comm, written, error);
}
