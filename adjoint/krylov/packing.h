// A state as a Krylov vector: its carried parts end to end, each scaled to the size of what it
// brings about in a step. The plain inner product of two vectors is then the mass inner product of
// the fields among them. Only the values that the boundary leaves free take part.
#ifndef NEKADJ_ADJOINT_KRYLOV_PACKING_H
#define NEKADJ_ADJOINT_KRYLOV_PACKING_H

#include "sem/linear/complex_field.h"
#include "sem/stepping/operators.h"

typedef struct {
  const Operators *operators;
  const StateParts *parts;
  double dt;
  double *root_mass; // [node]
  size_t size;       // of the vector,
  Slices slices;     // and what it is made of
} Packing;

// Collective. The packing lives in the pool. The parts outlive it.
bool packing_init(Packing *packing, Pool *pool, const Operators *operators, const StateParts *parts,
                  double dt, Error *error);

// Collective. From the parts to the vector, and back.
void packing_pack(const Packing *packing, double *vector);
void packing_unpack(const Packing *packing, const double *vector);

// The packing of values of all fields alone, which may be complex.
typedef struct {
  ComplexField field;
  StateParts parts;
  Packing packing;
} PackedField;

// Collective. It lives in the pool, and must not move.
bool packed_field_init(PackedField *self, Pool *pool, const Operators *operators, bool is_complex,
                       Error *error);

#endif
