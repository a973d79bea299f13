#include "io/fields/field_source.h"

#include <inttypes.h>
#include <math.h>

#include "sem/element/basis.h"

// How far a file's points may lie from the mesh's, as a fraction of the element's extent. Between
// its corners, a curved element has another shape at another order.
static const double SAME_PLACE = 1e-4, SAME_CURVE = 0.05;

typedef struct {
  FieldSource *source;
  const Mesh *mesh;
  Basis *basis;            // from the file's nodes to the mesh's
  double *stored;          // [axis][the file's nodes]
  double *values, *wanted; // [axis][element_size]
} Sampler;

void field_source_close(FieldSource **source) {
  if (!*source) return;
  if ((*source)->close) (*source)->close(*source);
  pool_free(&(*source)->pool);
  *source = NULL;
}

static bool read_element(Sampler *sampler, LocalIndex element, bool positions, Error *error) {
  const Mesh *mesh = sampler->mesh;
  const int stored_size = sampler->basis->node_count;
  if (!sampler->source->read(sampler->source, element, positions, sampler->stored, error))
    return false;
  for (int axis = 0; axis < mesh->dimension; axis++)
    basis_apply(sampler->basis, sampler->stored + axis * stored_size,
                sampler->values + axis * mesh->element_size);
  for (int i = 0; i < mesh->dimension * mesh->element_size; i++)
    if (!isfinite(sampler->values[i]))
      return error_set(error, ERROR_INPUT, "element %" PRId64 " has a %s that is not finite",
                       mesh->element_ids[element] + 1, positions ? "position" : "value");
  return true;
}

static bool is_corner(const Mesh *mesh, int node) {
  for (; node > 0; node /= mesh->order + 1)
    if (node % (mesh->order + 1) % mesh->order != 0) return false;
  return true;
}

static bool check_positions(Sampler *sampler, LocalIndex element, Error *error) {
  const Mesh *mesh = sampler->mesh;
  const int size = mesh->element_size;
  const double *wanted = sampler->wanted;
  if (!read_element(sampler, element, true, error)) return false;
  mesh_element_positions(mesh, element, sampler->wanted);
  double extent = 0, rounding = 0;
  for (int i = 0; i < mesh->dimension * size; i++) {
    extent = fmax(extent, fabs(wanted[i] - wanted[i / size * size]));
    rounding = fmax(rounding, 8 * sampler->source->precision * fabs(wanted[i]));
  }
  for (int i = 0; i < mesh->dimension * size; i++) {
    const bool exact = sampler->source->order == mesh->order || is_corner(mesh, i % size);
    if (fabs(sampler->values[i] - wanted[i]) >
        rounding + (exact ? SAME_PLACE : SAME_CURVE) * extent)
      return error_set(error, ERROR_INPUT,
                       "it is on another mesh: a node of its element %" PRId64
                       " has %c = %g, and the case's has %g",
                       mesh->element_ids[element] + 1, 'x' + i / size, sampler->values[i],
                       wanted[i]);
  }
  return true;
}

static bool attach(Sampler *sampler, Error *error) {
  FieldSource *source = sampler->source;
  const Mesh *mesh = sampler->mesh;
  if (source->dimension && source->dimension != mesh->dimension)
    return error_set(error, ERROR_INPUT, "it is on another mesh: it is %dD, and the case is %dD",
                     source->dimension, mesh->dimension);
  if (source->elements && source->elements != mesh->total_elements)
    return error_set(error, ERROR_INPUT,
                     "it is on another mesh: it has %" PRId64
                     " elements, and the case has %" PRId64,
                     source->elements, mesh->total_elements);
  if (!source->attach(source, mesh, error)) return false;
  const Rule stored = rule_lobatto(source->order + 1), wanted = rule_lobatto(mesh->order + 1);
  sampler->basis = basis_create(&source->pool, mesh->dimension, &stored, &wanted);
  sampler->stored =
      pool_doubles(&source->pool, sampler->basis ? 3 * sampler->basis->node_count : 0);
  sampler->values = pool_doubles(&source->pool, 3 * mesh->element_size);
  sampler->wanted = pool_doubles(&source->pool, 3 * mesh->element_size);
  return pool_check(&source->pool, error);
}

bool field_source_sample(FieldSource *source, const Mesh *mesh, double *low, double *high,
                         Error *error) {
  Sampler sampler = {.source = source, .mesh = mesh};
  const size_t nodes = mesh->node_count, size = mesh->element_size;
  if (!attach(&sampler, error) || !sampler.basis) return false;
  for (size_t i = 0; i < mesh->dimension * nodes; i++) low[i] = high[i] = -INFINITY;
  for (LocalIndex element = 0; element < mesh->element_count; element++) {
    if ((source->has_positions && !check_positions(&sampler, element, error)) ||
        !read_element(&sampler, element, false, error))
      return false;
    for (size_t i = 0; i < mesh->dimension * size; i++) {
      const size_t at = i / size * nodes + mesh->element_nodes[element * size + i % size];
      low[at] = fmax(low[at], -sampler.values[i]);
      high[at] = fmax(high[at], sampler.values[i]);
    }
  }
  return true;
}
