#include "adjoint/krylov/linear_map.h"

#include <math.h>

#include "base/parallel.h"
#include "base/vector.h"

double linear_map_dot(const LinearMap *map, const double *a, const double *b) {
  return parallel_sum(map->comm, vector_dot(map->size, a, b));
}

double linear_map_length(const LinearMap *map, ComplexField vector) {
  return sqrt(linear_map_dot(map, vector.real, vector.real) +
              linear_map_dot(map, vector.imaginary, vector.imaginary));
}

bool linear_map_apply(const LinearMap *map, const double *vector, double *image, Error *error) {
  vector_zero(map->size, image);
  if (!map->apply(map->context, vector, image, error)) return false;
  if (isfinite(linear_map_dot(map, image, image))) return true;
  error_set(error, ERROR_RUN, "the linearized flow blew up; try a smaller dt, or a shorter run");
  return error_mark_inevitable(error);
}
