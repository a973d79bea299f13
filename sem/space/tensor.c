#include "sem/space/tensor.h"

#include "base/vector.h"

const TensorEntry TENSOR_ORDER[TENSOR_ENTRIES] = {{0, 0}, {1, 1}, {2, 2}, {0, 1}, {0, 2}, {1, 2}};

void tensor_gather(const Mesh *mesh, LocalIndex element, const double *field, double *values) {
  const size_t size = mesh->element_size;
  vector_zero(TENSOR_ENTRIES * size, values);
  for (int e = 0; e < TENSOR_ENTRIES; e++) {
    if (TENSOR_ORDER[e].column >= mesh->dimension) continue;
    mesh_gather(mesh, element, 1, field, values + e * size);
    field += mesh->node_count;
  }
}
