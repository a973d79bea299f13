#include "sem/gauge.h"

#include "base/vector.h"

static size_t velocity_count(const Space *space) {
  return (size_t)space->mesh->dimension * space->mesh->element_size;
}

GaugeTerm *gauge_add_term(Gauge *gauge, Pool *pool, const Space *space, LocalIndex element) {
  GaugeTerm *term = pool_take(pool, 1, sizeof *term);
  double *weights = pool_doubles(pool, velocity_count(space) + space->element_pressures);
  if (!term || !weights) return NULL;
  *term = (GaugeTerm){gauge->terms, element, weights, weights + velocity_count(space)};
  return gauge->terms = term;
}

double gauge_read_velocity(const Gauge *gauge, const Space *space, const double *field) {
  double sum = 0;
  for (const GaugeTerm *term = gauge->terms; term; term = term->next) {
    mesh_gather(space->mesh, term->element, space->mesh->dimension, field, space->scratch);
    sum += vector_dot(velocity_count(space), term->velocity, space->scratch);
  }
  return sum;
}

double gauge_read_pressure(const Gauge *gauge, const Space *space, const double *pressure) {
  const size_t points = space->element_pressures;
  double sum = 0;
  for (const GaugeTerm *term = gauge->terms; term; term = term->next)
    sum += vector_dot(points, term->pressure, pressure + term->element * points);
  return sum;
}

void gauge_add_to_load(const Gauge *gauge, const Space *space, double factor, double *load) {
  for (const GaugeTerm *term = gauge->terms; term; term = term->next) {
    vector_copy(velocity_count(space), term->velocity, space->scratch);
    vector_scale(velocity_count(space), factor, space->scratch);
    mesh_scatter_add(space->mesh, term->element, space->mesh->dimension, space->scratch, load);
  }
}

void gauge_add_to_pressure(const Gauge *gauge, const Space *space, double factor,
                           double *pressure) {
  const size_t points = space->element_pressures;
  for (const GaugeTerm *term = gauge->terms; term; term = term->next)
    vector_add(points, factor, term->pressure, pressure + term->element * points);
}
