#include "sem/measures/linear_functional.h"

#include "base/vector.h"
#include "sem/mesh/turns.h"

static size_t velocity_count(const FunctionalTerm *term, const Space *space) {
  return (size_t)term->components * space->mesh->element_size;
}

// The components that are gathered for a term.
typedef struct {
  int count;
  size_t in_field;   // where they start
  size_t in_element; // where the term's own start among them
} Slice;

// A turn mixes the components of a vector, so then one of them needs all.
static Slice slice_of(const FunctionalTerm *term, const Space *space) {
  const Mesh *mesh = space->mesh;
  const size_t first = term->first_component;
  if (space->components > 1 && turns_reach(mesh, term->element))
    return (Slice){mesh->dimension, 0, first * mesh->element_size};
  return (Slice){term->components, first * mesh->node_count, 0};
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
    const Slice slice = slice_of(term, space);
    mesh_gather(space->mesh, term->element, slice.count, field + slice.in_field, space->scratch);
    sum +=
        vector_dot(velocity_count(term, space), term->velocity, space->scratch + slice.in_element);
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
    const Slice slice = slice_of(term, space);
    double *own = space->scratch + slice.in_element;
    vector_zero((size_t)slice.count * space->mesh->element_size, space->scratch);
    vector_copy(velocity_count(term, space), term->velocity, own);
    vector_scale(velocity_count(term, space), factor, own);
    mesh_scatter_add(space->mesh, term->element, slice.count, space->scratch,
                     load + slice.in_field);
  }
}
