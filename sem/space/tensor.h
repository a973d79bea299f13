// Fields of symmetric tensors, such as Reynolds stresses. The means keep one, and the writers of
// field files read it. Nothing here is collective.
//
// A field is [component][node], with those of the entries below that the mesh's dimension has.
#ifndef NEKADJ_SEM_SPACE_TENSOR_H
#define NEKADJ_SEM_SPACE_TENSOR_H

#include "sem/mesh/mesh.h"

enum { TENSOR_ENTRIES = 6 };

typedef struct {
  int row, column;
} TensorEntry;

// xx, yy, zz, xy, xz, yz
extern const TensorEntry TENSOR_ORDER[TENSOR_ENTRIES];

static inline int tensor_components(int dimension) {
  return dimension * (dimension + 1) / 2;
}

// Gives all entries at an element's nodes: [TENSOR_ENTRIES][element_size].
void tensor_gather(const Mesh *mesh, LocalIndex element, const double *field, double *values);

#endif
