#include "adjoint/objective.h"

#include "base/vector.h"

static double normalization(ObjectiveKind kind, const Endpoints *ends) {
  return kind == OBJECTIVE_ENERGY_RATIO ? space_dot(ends->space, ends->initial, ends->initial) : 1;
}

double objective_value(ObjectiveKind kind, const Endpoints *ends) {
  return space_dot(ends->space, ends->final, ends->final) / (2 * normalization(kind, ends));
}

void objective_derivatives(ObjectiveKind kind, const Endpoints *ends, double *by_initial,
                           double *by_final) {
  const size_t size = ends->space->velocity_size;
  const double scale = 1 / normalization(kind, ends);
  vector_copy(size, ends->final, by_final);
  vector_scale(size, scale, by_final);
  vector_zero(size, by_initial);
  if (kind == OBJECTIVE_ENERGY_RATIO)
    vector_add(size, -2 * objective_value(kind, ends) * scale, ends->initial, by_initial);
}
