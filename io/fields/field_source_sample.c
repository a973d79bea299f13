// A stored field on the case's own mesh, element by element.
#include <inttypes.h>
#include <math.h>

#include "io/fields/field_source.h"
#include "sem/element/basis.h"
#include "sem/mesh/halo.h"
#include "sem/mesh/turns.h"

// How far a file's points may lie from the mesh's, as a fraction of the element's extent. Between
// its corners, a curved element has another shape at another order.
static const double SAME_PLACE = 1e-4, SAME_CURVE = 0.05;

typedef struct {
  FieldSource *source;
  const Mesh *mesh;
  int components;
  int64_t *places;         // [element]
  Basis *basis;            // from the file's nodes to the mesh's
  double *stored;          // [axis][the file's nodes]
  double *values, *wanted; // [axis][element_size]
} Sampler;

static bool read_element(Sampler *sampler, LocalIndex element, bool positions, Error *error) {
  const Mesh *mesh = sampler->mesh;
  const int stored_size = sampler->basis->node_count;
  const int count = positions ? mesh->dimension : sampler->components;
  if (!sampler->source->read(sampler->source, sampler->places[element], positions, count,
                             sampler->stored, error))
    return false;
  for (int axis = 0; axis < count; axis++)
    basis_apply(sampler->basis, sampler->stored + axis * stored_size,
                sampler->values + axis * mesh->element_size);
  for (int i = 0; i < count * mesh->element_size; i++)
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

// Ends a message that the file is on another mesh. Returns false.
static bool advise(const Sampler *sampler, Error *error) {
  return sampler->source->has_positions && sampler->source->dimension <= sampler->mesh->dimension &&
         error_suffix(error, "; to interpolate, add 'int' after the name");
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
        rounding + (exact ? SAME_PLACE : SAME_CURVE) * extent) {
      error_set(error, ERROR_INPUT,
                "it is on another mesh: a node of its element %" PRId64
                " has %c = %g, and the case's has %g",
                mesh->element_ids[element] + 1, 'x' + i / size, sampler->values[i], wanted[i]);
      return advise(sampler, error);
    }
  }
  return true;
}

static bool check_sizes(const FieldSource *source, const Mesh *mesh, Error *error) {
  if (source->dimension != mesh->dimension)
    return error_set(error, ERROR_INPUT, "it is on another mesh: it is %dD, and the case is %dD",
                     source->dimension, mesh->dimension);
  return source->elements == mesh->total_elements ||
         error_set(error, ERROR_INPUT,
                   "it is on another mesh: it has %" PRId64 " elements, and the case has %" PRId64,
                   source->elements, mesh->total_elements);
}

static bool find_places(Sampler *sampler, Error *error) {
  FieldSource *source = sampler->source;
  const Mesh *mesh = sampler->mesh;
  if (!source->find) {
    sampler->places = mesh->element_ids;
    return true;
  }
  sampler->places = pool_take(&source->pool, (size_t)mesh->element_count, sizeof *sampler->places);
  return pool_check(&source->pool, error) && source->find(source, mesh, sampler->places, error);
}

static bool attach(Sampler *sampler, Error *error) {
  FieldSource *source = sampler->source;
  const Mesh *mesh = sampler->mesh;
  if (!source->dimension) source->dimension = mesh->dimension;
  if (!source->elements) source->elements = mesh->total_elements;
  if (!source->order) source->order = mesh->order;
  if (!check_sizes(source, mesh, error)) return advise(sampler, error);
  if (!source->prepare(source, error) || !find_places(sampler, error)) return false;
  const Rule stored = rule_lobatto(source->order + 1), wanted = rule_lobatto(mesh->order + 1);
  sampler->basis = basis_create(&source->pool, mesh->dimension, &stored, &wanted);
  sampler->stored =
      pool_doubles(&source->pool, sampler->basis ? 3 * sampler->basis->node_count : 0);
  sampler->values = pool_doubles(&source->pool, 3 * mesh->element_size);
  sampler->wanted = pool_doubles(&source->pool, 3 * mesh->element_size);
  return pool_check(&source->pool, error);
}

// The range of the values that this rank's elements give each node: the largest in `high`, and
// minus the smallest in `low`.
static bool find_ranges(FieldSource *source, const Mesh *mesh, int components, double *low,
                        double *high, Error *error) {
  Sampler sampler = {.source = source, .mesh = mesh, .components = components};
  const size_t nodes = mesh->node_count, size = mesh->element_size;
  if (!attach(&sampler, error) || !sampler.basis) return false;
  for (size_t i = 0; i < components * nodes; i++) low[i] = high[i] = -INFINITY;
  for (LocalIndex element = 0; element < mesh->element_count; element++) {
    if ((source->has_positions && !check_positions(&sampler, element, error)) ||
        !read_element(&sampler, element, false, error))
      return false;
    if (components >= mesh->dimension) turns_to_nodes(mesh, element, sampler.values);
    for (size_t i = 0; i < components * size; i++) {
      const size_t at = i / size * nodes + mesh->element_nodes[element * size + i % size];
      low[at] = fmax(low[at], -sampler.values[i]);
      high[at] = fmax(high[at], sampler.values[i]);
    }
  }
  return true;
}

bool field_source_sample(FieldSource *source, const Space *space, double *field, Error *error) {
  const Mesh *mesh = space->mesh;
  const int components = space->components;
  double *low = pool_doubles(&source->pool, space->field_size);
  const bool found =
      pool_check(&source->pool, error) && find_ranges(source, mesh, components, low, field, error);
  if (!error_agree(mesh->comm, found, error)) return false;
  // Unlike a mean, this keeps the bits of equal copies, on any number of ranks.
  halo_combine(space->halo, HALO_MAX, components, low);
  halo_combine(space->halo, HALO_MAX, components, field);
  for (size_t i = 0; i < space->field_size; i++) field[i] -= field[i] / 2 + low[i] / 2;
  return true;
}
