#include "io/fields/field_read.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "io/fields/field_source.h"
#include "sem/mesh/halo.h"

static bool open_field(FieldName name, FieldSource **source, Error *error) {
  char start[4] = "";
  FILE *stream = fopen(name.path, "rb");
  const bool read = stream && (fread(start, 1, sizeof start, stream) > 0 || !ferror(stream));
  const int cause = errno;
  if (stream) fclose(stream);
  if (!read) return error_set(error, ERROR_INPUT, "%s", strerror(cause));
  if (memcmp(start, "#std", sizeof start) != 0)
    return field_source_open_hdf5(name.path, name.dataset ? name.dataset : FIELD_FINAL_VELOCITY,
                                  source, error);
  if (name.dataset)
    return error_set(error, ERROR_INPUT, "a Nek5000 field file has no datasets; leave out ':%s'",
                     name.dataset);
  return field_source_open_nek(name.path, source, error);
}

// Passes on whether all went well.
static bool close_field(FieldName name, FieldSource **source, bool succeeded, Error *error) {
  field_source_close(source);
  return succeeded || error_prefix(error, "%s: ", name.path);
}

bool field_read_time(FieldName name, double *time, Error *error) {
  FieldSource *source = NULL;
  const bool opened = open_field(name, &source, error) && source;
  if (opened) *time = source->time;
  return close_field(name, &source, opened, error);
}

bool field_read(const Space *space, FieldName name, double *field, Error *error) {
  const Mesh *mesh = space->mesh;
  Pool scratch = {0};
  double *low = pool_doubles(&scratch, space->field_size);
  FieldSource *source = NULL;
  bool read = pool_check(&scratch, error) && open_field(name, &source, error) &&
              field_source_sample(source, mesh, low, field, error);
  read = error_agree(mesh->comm, close_field(name, &source, read, error), error);
  if (read) {
    // Unlike a mean, this keeps the bits of equal copies, on any number of ranks.
    halo_combine(space->halo, HALO_MAX, mesh->dimension, low);
    halo_combine(space->halo, HALO_MAX, mesh->dimension, field);
    for (size_t i = 0; i < space->field_size; i++) field[i] -= field[i] / 2 + low[i] / 2;
  }
  pool_free(&scratch);
  return read;
}
