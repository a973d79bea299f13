#include "io/mesh/mesh_file.h"

#include <string.h>

#include "io/system/files.h"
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

bool mesh_file_read(const char *path, Pool *pool, InputMesh *mesh, Error *error) {
  Pool scratch = {0};
  const char *data = NULL;
  size_t size = 0;
  const bool read =
      files_read(path, &scratch, &data, &size, error) &&
      (mesh_file_parse(data, size, pool, mesh, error) || error_prefix(error, "%s: ", path));
  pool_free(&scratch);
  return read;
}
