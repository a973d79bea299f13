// The field readers, for the unit square in 2 x 2 elements.
#include <math.h>
#include <stdlib.h>
#include <unistd.h>

#include "io/fields/field_read.h"
#include "target.h"

const bool TARGET_USES_MPI = true;

static bool read_file(const char *path, Error *error) {
  static const double EDGES[] = {0, 0.5, 1};
  static const Box SQUARE = {.dimension = 2, .elements = {2, 2, 1}, .edges = {EDGES, EDGES}};
  Mesh *mesh = NULL;
  Space *space = NULL;
  if (!mesh_create_box(MPI_COMM_SELF, &SQUARE, 4, &mesh, error) ||
      !space_create(mesh, &space, error))
    abort();
  double time = 0, *field = pool_doubles(&space->pool, space->field_size);
  const FieldName name = {.path = path};
  const bool read = field_read_time(name, &time, error) && field_read(space, name, field, error);
  for (size_t i = 0; read && i < space->field_size; i++)
    if (!isfinite(field[i]) || !isfinite(time)) abort();
  // Any file may be offered for interpolation, whatever its mesh.
  Error ignored;
  field_read(space, (FieldName){.path = path, .interpolated = true}, field, &ignored);
  space_destroy(&space);
  mesh_destroy(&mesh);
  return read;
}

bool target_read(const char *data, size_t size, Error *error) {
  char path[] = "field-XXXXXX";
  const int descriptor = mkstemp(path);
  if (descriptor < 0 || write(descriptor, data, size) != (ssize_t)size) abort();
  close(descriptor);
  const bool read = read_file(path, error);
  unlink(path);
  return read;
}
