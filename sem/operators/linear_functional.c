#include "sem/operators/linear_functional.h"

#include "base/vector.h"

static size_t velocity_count(const FunctionalTerm *term, const Space *space) {
  return (size_t)term->components * space->mesh->element_size;
}

// Where the term's components start in a field.
static size_t field_offset(const FunctionalTerm *term, const Space *space) {
  return (size_t)term->first_component * space->mesh->node_count;
}

FunctionalTerm *linear_functional_add_term(LinearFunctional *functional, Pool *pool,
                                           const Space *space, LocalIndex element) {
  FunctionalTerm *term = pool_take(pool, 1, sizeof *term);
  if (!term) return NULL;
  *term = (FunctionalTerm){functional->terms, element, .components = space->mesh->dimension};
  term->velocity = pool_doubles(pool, velocity_count(term, space) + space->element_pressures);
  if (!term->velocity) return NULL;
  term->pressure = term->velocity + velocity_count(term, space);
  return functional->terms = term;
}

double linear_functional_read_velocity(const LinearFunctional *functional, const Space *space,
                                       const double *field) {
  double sum = 0;
  for (const FunctionalTerm *term = functional->terms; term; term = term->next) {
    if (!term->velocity) continue;
    mesh_gather(space->mesh, term->element, term->components, field + field_offset(term, space),
                space->scratch);
    sum += vector_dot(velocity_count(term, space), term->velocity, space->scratch);
  }
  return sum;
}

double linear_functional_read_pressure(const LinearFunctional *functional, const Space *space,
                                       const double *pressure) {
  const size_t points = space->element_pressures;
  double sum = 0;
  for (const FunctionalTerm *term = functional->terms; term; term = term->next)
    if (term->pressure)
      sum += vector_dot(points, term->pressure, pressure + term->element * points);
  return sum;
}

void linear_functional_add_to_load(const LinearFunctional *functional, const Space *space,
                                   double factor, double *load) {
  for (const FunctionalTerm *term = functional->terms; term; term = term->next) {
    if (!term->velocity) continue;
    vector_copy(velocity_count(term, space), term->velocity, space->scratch);
    vector_scale(velocity_count(term, space), factor, space->scratch);
    mesh_scatter_add(space->mesh, term->element, term->components, space->scratch,
                     load + field_offset(term, space));
  }
}

void linear_functional_add_to_pressure(const LinearFunctional *functional, const Space *space,
                                       double factor, double *pressure) {
  const size_t points = space->element_pressures;
  for (const FunctionalTerm *term = functional->terms; term; term = term->next)
    if (term->pressure)
      vector_add(points, factor, term->pressure, pressure + term->element * points);
}
