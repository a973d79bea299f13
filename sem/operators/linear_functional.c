#include "sem/operators/linear_functional.h"

#include "base/vector.h"

static size_t velocity_count(const GaugeTerm *term, const Space *space) {
  return (size_t)term->components * space->mesh->element_size;
}

// Where the term's components start in a field.
static size_t field_offset(const GaugeTerm *term, const Space *space) {
  return (size_t)term->first_component * space->mesh->node_count;
}

GaugeTerm *gauge_add_term(Gauge *gauge, Pool *pool, const Space *space, LocalIndex element) {
  GaugeTerm *term = pool_take(pool, 1, sizeof *term);
  if (!term) return NULL;
  *term = (GaugeTerm){gauge->terms, element, .components = space->mesh->dimension};
  term->velocity = pool_doubles(pool, velocity_count(term, space) + space->element_pressures);
  if (!term->velocity) return NULL;
  term->pressure = term->velocity + velocity_count(term, space);
  return gauge->terms = term;
}

double gauge_read_velocity(const Gauge *gauge, const Space *space, const double *field) {
  double sum = 0;
  for (const GaugeTerm *term = gauge->terms; term; term = term->next) {
    if (!term->velocity) continue;
    mesh_gather(space->mesh, term->element, term->components, field + field_offset(term, space),
                space->scratch);
    sum += vector_dot(velocity_count(term, space), term->velocity, space->scratch);
  }
  return sum;
}

double gauge_read_pressure(const Gauge *gauge, const Space *space, const double *pressure) {
  const size_t points = space->element_pressures;
  double sum = 0;
  for (const GaugeTerm *term = gauge->terms; term; term = term->next)
    if (term->pressure)
      sum += vector_dot(points, term->pressure, pressure + term->element * points);
  return sum;
}

void gauge_add_to_load(const Gauge *gauge, const Space *space, double factor, double *load) {
  for (const GaugeTerm *term = gauge->terms; term; term = term->next) {
    if (!term->velocity) continue;
    vector_copy(velocity_count(term, space), term->velocity, space->scratch);
    vector_scale(velocity_count(term, space), factor, space->scratch);
    mesh_scatter_add(space->mesh, term->element, term->components, space->scratch,
                     load + field_offset(term, space));
  }
}

void gauge_add_to_pressure(const Gauge *gauge, const Space *space, double factor,
                           double *pressure) {
  const size_t points = space->element_pressures;
  for (const GaugeTerm *term = gauge->terms; term; term = term->next)
    if (term->pressure)
      vector_add(points, factor, term->pressure, pressure + term->element * points);
}
