#include "known_map.h"

#include <math.h>

#include "base/hash.h"
#include "base/parallel.h"
#include "base/vector.h"

static void reflect(const KnownMap *self, double *whole) {
  if (self->plain) return;
  double normal[MOST_ROWS];
  for (int i = 0; i < self->rows; i++) normal[i] = sin(1 + i * i);
  const double along = vector_dot(self->rows, normal, whole);
  vector_add(self->rows, -2 * along / vector_dot(self->rows, normal, normal), normal, whole);
}

static bool apply(void *context, const double *vector, double *image, Error *error) {
  const KnownMap *self = context;
  if (self->fails) return error_set(error, ERROR_SUSPENDED, "suspended");
  double x[MOST_ROWS + 2] = {0}, y[MOST_ROWS] = {0};
  vector_copy(self->map.size, vector, x + self->first);
  MPI_Allreduce(MPI_IN_PLACE, x, self->rows, MPI_DOUBLE, MPI_SUM, self->map.comm);
  reflect(self, x);
  for (int i = 0; i < self->rows; i++) {
    const double complex value = self->values[i];
    y[i] = creal(value) * x[i] + cimag(value) * x[i + 1];
    if (cimag(value) == 0) continue;
    y[i + 1] = creal(value) * x[i + 1] - cimag(value) * x[i];
    i++;
  }
  vector_add(self->rows, self->coupling, x + 2, y);
  reflect(self, y);
  vector_copy(self->map.size, y + self->first, image);
  return true;
}

void known_map_init(KnownMap *self, int rows, double high, double low) {
  const int idle = parallel_size(MPI_COMM_WORLD) > 1;
  const int parts = parallel_size(MPI_COMM_WORLD) - idle;
  const int part = parallel_rank(MPI_COMM_WORLD) - idle;
  const int first = part < 0 ? 0 : (int)parallel_share_start(rows, parts, part);
  const size_t size = parallel_share_start(rows, parts, part + 1) - first;
  *self = (KnownMap){{MPI_COMM_WORLD, size, apply, self}, .rows = rows, .first = first};
  for (int i = 0; i < rows; i++) self->values[i] = high + (low - high) * i / rows;
}

void known_map_noise(const KnownMap *self, double *vector) {
  for (size_t i = 0; i < self->map.size; i++)
    vector[i] = hash_to_real(hash_mix(7, self->first + i));
}
