#include "sem/linear/factored_operator.h"

#include <math.h>

#include "base/vector.h"
#include "sem/linear/condensed_element.h"
#include "sem/linear/element_matrices.h"
#include "sem/linear/sparse_lu.h"
#include "sem/solvers/planar/copies.h"
#include "sem/stepping/flow_rate.h"

// The doubles of element matrices that are made at a time.
enum { CHUNK_DOUBLES = 1 << 21, LEAST_CHUNK = 8 };
enum { PRESSURE_PART = -1 };

struct FactoredOperator {
  Pool pool;
  const Flow *flow;
  CondensedShape shape;
  int *order;            // [unknown]: as element_matrices.h numbers it, with the inner ones first
  double complex *kept;  // [element][condensed_size]
  double complex *inner; // [element][inner]
  double complex *outer; // [element][outer]
  double complex *own;   // [inner]
  LocalIndex *owners;    // [node]: the first of its copies among the elements' points
  SparseLu *lu;

  // At a fixed flow rate: the solutions for a uniform force, plain and transposed.
  ComplexField responses[2];
};

static CondensedShape shape_of(int order, int components) {
  const int inside = (order - 1) * (order - 1);
  return (CondensedShape){(components + 1) * inside - 1, components * 4 * order + 1};
}

// The factors' share is a fit to meshes that are about as long as they are wide.
FactorBytes factored_operator_bytes(double elements, int order, int components) {
  const CondensedShape shape = shape_of(order, components);
  const double block = pow(shape.outer, 2) * elements, number = sizeof(double complex);
  return (FactorBytes){number * (elements * (double)condensed_size(shape) + block),
                       number * block * (1.5 + 0.45 * log2(elements + 1))};
}

static const Mesh *mesh_of(const FactoredOperator *self) {
  return self->flow->space->mesh;
}

static int nodal_count(const FactoredOperator *self) {
  return element_unknowns(self->flow) - self->flow->space->element_pressures;
}

// A constant pressure does nothing within an element, so the first one is left outside.
static void sort_unknowns(const FactoredOperator *self) {
  const int n = mesh_of(self)->order + 1;
  for (int unknown = 0, inner = 0, outer = self->shape.inner;
       unknown < element_unknowns(self->flow); unknown++) {
    const int i = unknown % n, j = unknown / n % n;
    const bool inside = unknown < nodal_count(self) ? i > 0 && i < n - 1 && j > 0 && j < n - 1
                                                    : unknown > nodal_count(self);
    self->order[inside ? inner++ : outer++] = unknown;
  }
}

static bool create_lu(FactoredOperator *self, Error *error) {
  const Mesh *mesh = mesh_of(self);
  const int width = self->shape.outer, size = mesh->element_size;
  Pool scratch = {0};
  SparseKey *keys = pool_take(&scratch, mesh->element_count, width * sizeof *keys);
  for (LocalIndex element = 0; keys && element < mesh->element_count; element++)
    for (int i = 0; i < width; i++) {
      const int unknown = self->order[self->shape.inner + i];
      keys[(size_t)element * width + i] =
          unknown < nodal_count(self)
              ? (SparseKey){mesh->node_ids[mesh_nodes_of(mesh, element)[unknown % size]],
                            unknown / size}
              : (SparseKey){mesh->element_ids[element], PRESSURE_PART};
    }
  const bool created =
      pool_agree(&scratch, mesh->comm, error) &&
      sparse_lu_create(mesh->comm, mesh->element_count, width, keys, &self->lu, error);
  pool_free(&scratch);
  return created;
}

bool factored_operator_create(const Flow *flow, FactoredOperator **created, Error *error) {
  const Space *whole = &flow->operators->whole;
  const Mesh *mesh = whole->mesh;
  FactoredOperator *self = *created = pool_create_owner(mesh->comm, sizeof *self, error);
  if (!self) return false;
  Pool *pool = &self->pool;
  const CondensedShape shape = self->shape = shape_of(mesh->order, whole->components);
  self->flow = flow;
  self->order = pool_take(pool, element_unknowns(flow), sizeof *self->order);
  self->kept = pool_take(pool, mesh->element_count, condensed_size(shape) * sizeof(double complex));
  self->inner = pool_take(pool, mesh->element_count, shape.inner * sizeof(double complex));
  self->outer = pool_take(pool, mesh->element_count, shape.outer * sizeof(double complex));
  self->own = pool_take(pool, shape.inner, sizeof(double complex));
  self->owners = pool_take(pool, mesh->node_count, sizeof *self->owners);
  for (LocalIndex point = mesh->element_count * mesh->element_size - 1; self->owners && point >= 0;
       point--)
    self->owners[mesh->element_nodes[point]] = point;
  for (int i = 0; flow->response && i < 2; i++)
    self->responses[i] = complex_field_create(pool, whole->field_size);
  if (pool_agree(pool, mesh->comm, error)) {
    sort_unknowns(self);
    if (create_lu(self, error)) return true;
  }
  factored_operator_destroy(created);
  return false;
}

void factored_operator_destroy(FactoredOperator **self) {
  if (!*self) return;
  sparse_lu_destroy(&(*self)->lu);
  pool_free(&(*self)->pool);
  *self = NULL;
}

// What factoring needs for a while.
typedef struct {
  Pool pool;
  double complex shift;
  LocalIndex chunk;
  CopyMaps *maps; // [field]
  double *matrices, *masses;
  double complex *whole, *sorted, *blocks;
  int *pivots;
} Assembly;

static bool make_room(const FactoredOperator *self, Assembly *room, Error *error) {
  const Operators *operators = self->flow->operators;
  const size_t entries = (size_t)element_unknowns(self->flow) * element_unknowns(self->flow);
  Pool *pool = &room->pool;
  room->chunk = (LocalIndex)(CHUNK_DOUBLES / entries / LEAST_CHUNK + 1) * LEAST_CHUNK;
  room->maps = pool_take(pool, operators->field_count, sizeof *room->maps);
  for (int i = 0; room->maps && i < operators->field_count; i++)
    room->maps[i] = copy_maps_create(pool, operators->fields[i].boundary);
  room->matrices = pool_doubles(pool, room->chunk * entries);
  room->masses = pool_doubles(pool, (size_t)room->chunk * mesh_of(self)->element_size);
  room->whole = pool_take(pool, entries, sizeof(double complex));
  room->sorted = pool_take(pool, entries, sizeof(double complex));
  room->blocks = pool_take(pool, mesh_of(self)->element_count,
                           (size_t)self->shape.outer * self->shape.outer * sizeof(double complex));
  room->pivots = pool_take(pool, self->shape.inner, sizeof *room->pivots);
  return pool_check(pool, error);
}

// Takes a point's rows, or its columns, from the element's copy of a node to the node's free
// values.
static void map_lines(const CopyMaps *maps, int point, ptrdiff_t across, ptrdiff_t along, int count,
                      double complex *first) {
  const int components = maps->space->components;
  for (int i = 0; i < count; i++, first += along) {
    const double complex copy[2] = {first[0], components > 1 ? first[across] : 0};
    for (int c = 0; c < components; c++) {
      first[c * across] = 0;
      for (int r = 0; r < components; r++)
        first[c * across] += copy_maps_entry(maps, point, r, c) * copy[r];
    }
  }
}

// With the T of copies.h, the matrix becomes T' K T. What the boundary fixes stays, cut off from
// the rest, through I - T' T.
static void constrain(const CopyMaps *maps, int start, int unknowns, double complex *matrix) {
  const int size = maps->space->mesh->element_size, components = maps->space->components;
  for (int point = 0; point < size; point++) {
    double complex *corner = matrix + (size_t)(start + point) * (unknowns + 1);
    const double scale = cabs(*corner);
    bool plain = true;
    for (int i = 0; i < components * components; i++)
      plain &= copy_maps_entry(maps, point, i / components, i % components) ==
               (i / components == i % components);
    if (plain) continue;
    map_lines(maps, point, size, unknowns, unknowns, matrix + start + point);
    map_lines(maps, point, (ptrdiff_t)size * unknowns, 1, unknowns,
              matrix + (size_t)(start + point) * unknowns);
    for (int a = 0; a < components; a++)
      for (int b = 0; b < components; b++) {
        double fixed = a == b;
        for (int r = 0; r < components; r++)
          fixed -= copy_maps_entry(maps, point, r, a) * copy_maps_entry(maps, point, r, b);
        corner[a * size + (size_t)b * size * unknowns] += scale * fixed;
      }
  }
}

static bool is_pinned(const FactoredOperator *self, LocalIndex element) {
  const Operators *operators = self->flow->operators;
  return mesh_of(self)->element_ids[element] == 0 &&
         solver_ignores_constant(operators->fields[FIELD_VELOCITY].boundary);
}

static bool condense(const FactoredOperator *self, const Assembly *room, LocalIndex element,
                     LocalIndex in_chunk, Error *error) {
  const int size = mesh_of(self)->element_size, nodal = nodal_count(self);
  const size_t unknowns = element_unknowns(self->flow), outer = self->shape.outer;
  const double *matrix = room->matrices + in_chunk * unknowns * unknowns;
  for (size_t i = 0; i < unknowns * unknowns; i++) room->whole[i] = -matrix[i];
  for (int i = 0; i < nodal; i++)
    room->whole[i * (unknowns + 1)] += room->shift * room->masses[in_chunk * size + i % size];
  for (int i = 0, start = 0; i < self->flow->operators->field_count;
       start += room->maps[i++].space->components * size) {
    copy_maps_gather(&room->maps[i], element);
    constrain(&room->maps[i], start, (int)unknowns, room->whole);
  }
  for (size_t column = 0; column < unknowns; column++)
    for (size_t row = 0; row < unknowns; row++)
      room->sorted[column * unknowns + row] =
          room->whole[self->order[column] * unknowns + self->order[row]];
  double complex *block = room->blocks + element * outer * outer;
  if (!condensed_eliminate(self->shape, room->sorted, room->pivots,
                           self->kept + element * condensed_size(self->shape), block))
    return error_set(error, ERROR_RUN, "the linearized flow is singular within an element");
  for (size_t i = 0; is_pinned(self, element) && i < outer; i++)
    block[i * outer + outer - 1] = block[(outer - 1) * outer + i] = i == outer - 1;
  return true;
}

static bool assemble(const FactoredOperator *self, const FlowState *base, Assembly *room,
                     Error *error) {
  const LocalIndex elements = mesh_of(self)->element_count;
  if (!make_room(self, room, error)) return false;
  for (LocalIndex first = 0; first < elements; first += room->chunk) {
    const LocalIndex count = elements - first < room->chunk ? elements - first : room->chunk;
    if (!element_matrices(self->flow, base, first, count, room->matrices, room->masses, error))
      return false;
    for (LocalIndex i = 0; i < count; i++)
      if (!condense(self, room, first + i, i, error)) return false;
  }
  return true;
}

// Where a nodal unknown lies in an array of all fields.
static size_t place_of(const FactoredOperator *self, LocalIndex element, int unknown) {
  const Mesh *mesh = mesh_of(self);
  return (size_t)(unknown / mesh->element_size) * mesh->node_count +
         mesh_nodes_of(mesh, element)[unknown % mesh->element_size];
}

// The first copy of a node takes this rank's whole load there.
static void reduce(const FactoredOperator *self, bool transposed, ComplexField load) {
  const Mesh *mesh = mesh_of(self);
  const CondensedShape shape = self->shape;
  const int nodal = nodal_count(self), size = mesh->element_size;
  for (LocalIndex element = 0; element < mesh->element_count; element++) {
    double complex *outer = self->outer + (size_t)element * shape.outer;
    for (int i = 0; i < shape.inner + shape.outer; i++) {
      const int unknown = self->order[i];
      double complex *entry = i < shape.inner ? &self->own[i] : &outer[i - shape.inner];
      *entry = 0;
      const LocalIndex point = element * size + unknown % size;
      if (unknown >= nodal || self->owners[mesh->element_nodes[point]] != point) continue;
      const size_t at = place_of(self, element, unknown);
      *entry = load.real[at] + I * (load.imaginary ? load.imaginary[at] : 0);
    }
    condensed_reduce(shape, self->kept + element * condensed_size(shape), transposed, self->own,
                     self->inner + (size_t)element * shape.inner, outer);
    if (is_pinned(self, element)) outer[shape.outer - 1] = 0;
  }
}

static void complete(const FactoredOperator *self, bool transposed, ComplexField result) {
  const CondensedShape shape = self->shape;
  const int nodal = nodal_count(self);
  for (LocalIndex element = 0; element < mesh_of(self)->element_count; element++) {
    double complex *inner = self->inner + (size_t)element * shape.inner;
    const double complex *outer = self->outer + (size_t)element * shape.outer;
    condensed_complete(shape, self->kept + element * condensed_size(shape), transposed, outer,
                       inner);
    for (int i = 0; i < shape.inner + shape.outer; i++) {
      if (self->order[i] >= nodal) continue;
      const double complex value = i < shape.inner ? inner[i] : outer[i - shape.inner];
      const size_t at = place_of(self, element, self->order[i]);
      result.real[at] = creal(value);
      if (result.imaginary) result.imaginary[at] = cimag(value);
    }
  }
}

// What a load has where values are fixed goes only to those, and is masked.
static bool solve_freely(FactoredOperator *self, bool transposed, ComplexField load,
                         ComplexField result, Error *error) {
  reduce(self, transposed, load);
  if (!sparse_lu_solve(self->lu, transposed, self->outer, error)) return false;
  complete(self, transposed, result);
  operators_mask(self->flow->operators, result.real);
  if (result.imaginary) operators_mask(self->flow->operators, result.imaginary);
  return true;
}

static bool find_responses(FactoredOperator *self, Error *error) {
  for (int transposed = 0; self->flow->response && transposed < 2; transposed++) {
    const ComplexField response = self->responses[transposed];
    vector_zero(self->flow->operators->whole.field_size, response.real);
    flow_rate_add_uniform(self->flow, 1, response.real);
    if (!solve_freely(self, transposed, (ComplexField){response.real, NULL}, response, error))
      return false;
  }
  return true;
}

bool factored_operator_factor(FactoredOperator *self, const FlowState *base, double complex shift,
                              Error *error) {
  const Mesh *mesh = mesh_of(self);
  const int timer = profiler_enter(mesh->profiler, "factoring the linearized flow");
  Assembly room = {.shift = shift};
  const bool factored = error_agree(mesh->comm, assemble(self, base, &room, error), error) &&
                        sparse_lu_factor(self->lu, room.blocks, error);
  pool_free(&room.pool);
  profiler_leave(mesh->profiler, timer);
  return factored && find_responses(self, error);
}

static double complex mean_of(const Flow *flow, ComplexField field) {
  return flow_rate_mean(flow, field.real) +
         I * (field.imaginary ? flow_rate_mean(flow, field.imaginary) : 0);
}

bool factored_operator_solve(FactoredOperator *self, bool transposed, ComplexField load,
                             ComplexField result, Error *error) {
  const Flow *flow = self->flow;
  if (!solve_freely(self, transposed, load, result, error)) return false;
  if (flow->response)
    complex_field_add(flow->operators->whole.field_size,
                      -mean_of(flow, result) / mean_of(flow, self->responses[transposed]),
                      self->responses[transposed], result);
  return true;
}
