#include "io/fields/xdmf.h"

#include <inttypes.h>
#include <string.h>

#include "io/fields/hdf5_read.h"
#include "io/system/files.h"

#define OPENING                                                                                    \
  "<?xml version=\"1.0\"?>\n"                                                                      \
  "<Xdmf Version=\"3.0\" xmlns:xi=\"http://www.w3.org/2001/XInclude\">\n"                          \
  "<Domain>\n"
#define CLOSING "</Grid>\n</Domain>\n</Xdmf>\n"

typedef struct {
  const char *stem;
  const FileContents *contents;
} Grid;

typedef struct {
  int count;
  const char *const *stems;
  double *times;
} Series;

static int64_t row_count(const Grid *grid, const FileArray *array) {
  return grid->contents->mesh->total_elements * array->element_rows;
}

static void print_data_item(const Grid *grid, const FileArray *array, FILE *stream) {
  fprintf(stream,
          "    <DataItem Format=\"HDF\" DataType=\"%s\" Precision=\"8\" Dimensions=\"%" PRId64,
          array->is_integer ? "Int" : "Float", row_count(grid, array));
  if (array->columns > 1) fprintf(stream, " %d", array->columns);
  fprintf(stream, "\">%s.h5:%s</DataItem>\n", grid->stem, array->name);
}

// "/final/velocity" is shown as "final_velocity", a name that a viewer's calculator accepts.
static void print_field(const Grid *grid, const FileArray *array, FILE *stream) {
  static const char *const TYPES[] = {[1] = "Scalar", [3] = "Vector", [9] = "Tensor"};
  const bool copy = strncmp(array->name, XDMF_COPIES "/", strlen(XDMF_COPIES "/")) == 0;
  if (!TYPES[array->columns]) return;
  fputs("  <Attribute Name=\"", stream);
  for (const char *c = array->name + (copy ? strlen(XDMF_COPIES) : 0) + 1; *c; c++)
    fputc(*c == '/' ? '_' : *c, stream);
  fprintf(stream, "\" AttributeType=\"%s\" Center=\"Node\">\n", TYPES[array->columns]);
  print_data_item(grid, array, stream);
  fputs("  </Attribute>\n", stream);
}

// A lone grid has no Time, which some readers refuse outside a series.
static bool print_grid(const void *context, FILE *stream) {
  const Grid *grid = context;
  const FileArray *arrays = grid->contents->arrays;
  fprintf(stream, OPENING "<Grid Name=\"%s\" GridType=\"Uniform\">\n", grid->stem);
  fprintf(stream, "  <Topology TopologyType=\"%s\" NumberOfElements=\"%" PRId64 "\">\n",
          grid->contents->mesh->dimension == 3 ? "Hexahedron" : "Quadrilateral",
          row_count(grid, &arrays[XDMF_CELLS]));
  print_data_item(grid, &arrays[XDMF_CELLS], stream);
  fputs("  </Topology>\n  <Geometry GeometryType=\"XYZ\">\n", stream);
  print_data_item(grid, &arrays[XDMF_POINTS], stream);
  fputs("  </Geometry>\n", stream);
  for (int i = XDMF_FIELDS; i < grid->contents->array_count; i++)
    print_field(grid, &arrays[i], stream);
  fputs(CLOSING, stream);
  return true;
}

static bool print_series(const void *context, FILE *stream) {
  const Series *series = context;
  fputs(OPENING "<Grid Name=\"series\" GridType=\"Collection\" CollectionType=\"Temporal\">\n",
        stream);
  for (int i = 0; i < series->count; i++)
    fprintf(stream,
            "  <Grid Name=\"flow\" GridType=\"Uniform\">\n"
            "    <Time Value=\"%.17g\"/>\n"
            "    <xi:include href=\"%s.xdmf\" xpointer=\"xpointer(/Xdmf/Domain/Grid/*)\"/>\n"
            "  </Grid>\n",
            series->times[i], series->stems[i]);
  fputs(CLOSING, stream);
  return true;
}

bool xdmf_write(const char *folder, const char *stem, const FileContents *contents, Error *error) {
  return files_write(path_format("%s/%s.xdmf", folder, stem).text, print_grid,
                     &(Grid){stem, contents}, error);
}

bool xdmf_write_series(const char *folder, const char *stem, int count,
                       const char *const *member_stems, Error *error) {
  Pool pool = {0};
  const Series series = {count, member_stems, pool_doubles(&pool, (size_t)count)};
  bool sound = pool_check(&pool, error);
  for (int i = 0; sound && i < count; i++)
    sound = hdf5_read_real(path_format("%s/%s.h5", folder, member_stems[i]).text, "time",
                           &series.times[i], error);
  sound = sound &&
          files_write(path_format("%s/%s.xdmf", folder, stem).text, print_series, &series, error);
  pool_free(&pool);
  return sound;
}
