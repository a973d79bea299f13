// A real linear map, known only by what it does to a vector: what the Krylov methods work on. The
// vectors are spread over the ranks, and their inner product is the plain one. Everything here is
// collective.
#ifndef NEKADJ_ADJOINT_KRYLOV_LINEAR_MAP_H
#define NEKADJ_ADJOINT_KRYLOV_LINEAR_MAP_H

#include <stddef.h>

#include "sem/linear/complex_field.h"

typedef struct {
  MPI_Comm comm;
  size_t size; // of this rank's part, which may be empty
  bool (*apply)(void *context, const double *vector, double *image, Error *error);
  void *context;
} LinearMap;

double linear_map_dot(const LinearMap *map, const double *a, const double *b);

// Of a complex vector.
double linear_map_length(const LinearMap *map, ComplexField vector);

// Applies the map, and fails if the image is not finite.
bool linear_map_apply(const LinearMap *map, const double *vector, double *image, Error *error);

#endif
