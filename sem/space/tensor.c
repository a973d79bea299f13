#include "sem/space/tensor.h"

#include "base/vector.h"
#include "sem/mesh/turns.h"

const TensorEntry TENSOR_ORDER[TENSOR_ENTRIES] = {{0, 0}, {1, 1}, {2, 2}, {0, 1}, {0, 2}, {1, 2}};

// T = R T R', on entries that lie `stride` apart.
static void rotate(Matrix rotation, double *entries, size_t stride) {
  Matrix tensor = {0};
  for (int e = 0; e < TENSOR_ENTRIES; e++) {
    const TensorEntry at = TENSOR_ORDER[e];
    tensor.rows[at.row].x[at.column] = tensor.rows[at.column].x[at.row] = entries[e * stride];
  }
  tensor = matrix_product(matrix_product(rotation, tensor), matrix_transpose(rotation));
  for (int e = 0; e < TENSOR_ENTRIES; e++)
    entries[e * stride] = tensor.rows[TENSOR_ORDER[e].row].x[TENSOR_ORDER[e].column];
}

void tensor_gather(const Mesh *mesh, LocalIndex element, const double *field, double *values) {
  const size_t size = mesh->element_size;
  vector_zero(TENSOR_ENTRIES * size, values);
  for (int e = 0; e < TENSOR_ENTRIES; e++) {
    if (TENSOR_ORDER[e].column >= mesh->dimension) continue;
    mesh_gather(mesh, element, 1, field, values + e * size);
    field += mesh->node_count;
  }
  const TurnedCopies copies = turns_copies(mesh, element);
  for (const TurnedCopy *copy = copies.first; copy != copies.end; copy++)
    rotate(copy->rotation, values + copy->point, size);
}
