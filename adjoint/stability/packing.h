// Lays arrays end to end in one vector, whose plain inner product is the mass inner product of the
// fields among them. Only the components that the boundary leaves free take part.
#ifndef NEKADJ_ADJOINT_STABILITY_PACKING_H
#define NEKADJ_ADJOINT_STABILITY_PACKING_H

#include "sem/operators/boundary.h"

// The kinds of sem/space/space.h.
typedef enum { PACKED_FIELD, PACKED_LOAD, PACKED_PRESSURE } PackedKind;

typedef struct {
  PackedKind kind;
  double *data;
  double scale; // multiplies it in the vector
} PackedArray;

enum { MAX_PACKED_ARRAYS = 5 };

typedef struct {
  const Boundary *boundary;
  double *root_mass; // in the shape of a field
  int count;
  PackedArray arrays[MAX_PACKED_ARRAYS];
  size_t size; // of the vector
} Packing;

// Collective. The packing lives in the pool.
bool packing_init(Packing *packing, Pool *pool, const Boundary *boundary, Error *error);

// An array without data is left out.
void packing_add(Packing *packing, PackedArray array);

// Collective. From the arrays to the vector, and back.
void packing_pack(const Packing *packing, double *vector);
void packing_unpack(const Packing *packing, const double *vector);

#endif
