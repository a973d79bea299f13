#include "io/mesh/mesh_file.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#include "io/text/text.h"

bool mesh_file_parse(const char *data, size_t size, Pool *pool, InputMesh *mesh, Error *error) {
  Bytes bytes = {.data = data, .size = size, .error = error, .next = text_mark_length(data, size)};
  const bool is_re2 = size >= 2 && memcmp(data, "#v", 2) == 0;
  const bool is_gmsh = bytes.next < size && data[bytes.next] == '$';
  if (!is_re2 && !is_gmsh)
    return bytes_expect(&bytes, 2, 1) &&
           bytes_refuse(&bytes, "this is neither a Nek5000 .re2 file nor a Gmsh .msh file");
  if (!(is_re2 ? mesh_re2_parse : mesh_gmsh_parse)(&bytes, pool, mesh)) return false;
  input_mesh_sort_labels(mesh);
  return true;
}

static bool load(FILE *stream, Pool *scratch, char **data, size_t *size, Error *error) {
  struct stat status;
  if (fstat(fileno(stream), &status) != 0)
    return error_set(error, ERROR_INPUT, "%s", strerror(errno));
  *data = pool_take(scratch, (size_t)status.st_size + 1, 1);
  if (!*data) return pool_check(scratch, error);
  *size = fread(*data, 1, (size_t)status.st_size + 1, stream);
  return !ferror(stream) || error_set(error, ERROR_INPUT, "%s", strerror(errno));
}

bool mesh_file_read(const char *path, Pool *pool, InputMesh *mesh, Error *error) {
  FILE *stream = fopen(path, "rb");
  if (!stream) return error_set(error, ERROR_INPUT, "%s: %s", path, strerror(errno));
  Pool scratch = {0};
  char *data = NULL;
  size_t size = 0;
  const bool read =
      load(stream, &scratch, &data, &size, error) && mesh_file_parse(data, size, pool, mesh, error);
  fclose(stream);
  pool_free(&scratch);
  return read || error_prefix(error, "%s: ", path);
}
