// The mesh readers, and all that follows them up to the finished mesh.
#include <string.h>

#include "io/mesh/mesh_file.h"
#include "sem/mesh/input/mesh_unstructured.h"
#include "target.h"

const bool TARGET_USES_MPI = true;

static bool join(InputMesh *input, Error *error) {
  int boundaries[MOST_LABELS];
  for (int i = 0; i < input->outline.label_count; i++) {
    const char *name = input->outline.labels[i].name;
    const bool periodic = !strcmp(name, "P") || !strcmp(name, "front") || !strcmp(name, "back");
    boundaries[i] = periodic ? LABEL_PERIODIC : !strcmp(name, "ends") ? LABEL_UNSET : i;
  }
  return input_mesh_join(input, boundaries, error);
}

bool target_read(const char *data, size_t size, Error *error) {
  Pool pool = {0};
  InputMesh input = {0};
  Mesh *mesh = NULL;
  const bool read = mesh_file_parse(data, size, &pool, &input, error) && join(&input, error) &&
                    mesh_create_unstructured(MPI_COMM_SELF, &input, 3, &mesh, error);
  mesh_destroy(&mesh);
  pool_free(&pool);
  return read;
}
