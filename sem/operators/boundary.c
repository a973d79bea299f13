#include "sem/operators/boundary.h"

#include "base/vector.h"
#include "sem/element/lanes.h"
#include "sem/mesh/field_sum.h"
#include "sem/mesh/halo.h"
#include "sem/operators/stiffness.h"
#include "sem/operators/symmetry.h"

bool boundary_fixes(BoundaryKind kind, int axis, int component) {
  return kind == BOUNDARY_WALL || kind == BOUNDARY_VALUE ||
         (kind == BOUNDARY_SYMMETRY && axis == component);
}

// Where boundaries meet, the highest claim gives the value: a wall's, then the last boundary's.
static double claim_of(const Boundary *boundary, int number) {
  const BoundaryKind kind = boundary->conditions[number].kind;
  return kind == BOUNDARY_WALL ? boundary->count + 1 : kind == BOUNDARY_VALUE ? number + 1 : 0;
}

static bool mark_face(const Boundary *boundary, BoundaryFace face, double *fixed, double *claims,
                      Error *error) {
  const Space *space = boundary->space;
  const Mesh *mesh = space->mesh;
  const BoundaryKind kind = boundary->conditions[face.boundary].kind;
  if (space->components == 1 && (kind == BOUNDARY_SYMMETRY || kind == BOUNDARY_OUTFLOW))
    return error_set(error, ERROR_INPUT, "a scalar cannot have a condition of the velocity");
  const double claim = claim_of(boundary, face.boundary);
  const LocalIndex *nodes = mesh_nodes_of(mesh, face.element);
  for (int i = 0; i < mesh->side_size; i++) {
    const LocalIndex node = nodes[mesh_side_point(mesh, face.side, i)];
    if (claim > claims[node]) claims[node] = claim;
    for (int c = 0; claim > 0 && c < space->components; c++) fixed[c * mesh->node_count + node] = 1;
  }
  return true;
}

static bool mark_nodes(Boundary *boundary, Pool *pool, double *claims, Error *error) {
  const Space *space = boundary->space;
  const Mesh *mesh = space->mesh;
  double *fixed = boundary->free_inverse_mass;
  bool marked = true;
  for (LocalIndex f = 0; marked && f < mesh->face_count; f++)
    marked = mark_face(boundary, boundary->faces[f], fixed, claims, error);
  if (!error_agree(mesh->comm, marked, error)) return false;
  halo_combine(space->halo, HALO_MAX, space->components, fixed);
  halo_combine(space->halo, HALO_MAX, 1, claims);
  if (!symmetry_constrain(boundary, pool, fixed, error)) return false;
  for (size_t i = 0; i < space->field_size; i++)
    boundary->free_inverse_mass[i] = fixed[i] ? 0 : space->inverse_mass[i % mesh->node_count];
  return true;
}

static void collect_patch(Patch *patch, Pool *pool, const Mesh *mesh, const double *claims,
                          double claim) {
  for (LocalIndex node = 0; node < mesh->node_count; node++) patch->count += claims[node] == claim;
  patch->nodes = pool_take(pool, patch->count, sizeof(LocalIndex));
  patch->positions = pool_doubles(pool, mesh->dimension * patch->count);
  patch->values = pool_doubles(pool, mesh->dimension * patch->count);
  patch->by_positions = pool_doubles(pool, mesh->dimension * patch->count);
  if (!patch->nodes || !patch->positions) return;
  for (LocalIndex node = 0, i = 0; node < mesh->node_count; node++) {
    if (claims[node] != claim) continue;
    for (int axis = 0; axis < mesh->dimension; axis++)
      patch->positions[axis * patch->count + i] = mesh->positions[axis * mesh->node_count + node];
    patch->nodes[i++] = node;
  }
}

static void collect_lifted(Boundary *boundary, const double *claims, bool *reached) {
  const Mesh *mesh = boundary->space->mesh;
  for (LocalIndex element = 0; element < mesh->element_count; element++) {
    const LocalIndex *nodes = mesh_nodes_of(mesh, element);
    bool touches = false;
    for (int i = 0; i < mesh->element_size; i++)
      touches |= claims[nodes[i]] > 0 && claims[nodes[i]] <= boundary->count;
    if (!touches) continue;
    boundary->lifted_elements[boundary->lifted_element_count++] = element;
    for (int i = 0; i < mesh->element_size; i++) reached[nodes[i]] = true;
  }
  for (LocalIndex node = 0; node < mesh->node_count; node++)
    if (reached[node]) boundary->lifted_nodes[boundary->lifted_node_count++] = node;
}

static void collect_patches(Boundary *boundary, Pool *pool, const double *claims) {
  for (int b = 0; b < boundary->count; b++) {
    const BoundaryCondition *condition = &boundary->conditions[b];
    boundary->has_outflow |= condition->kind == BOUNDARY_OUTFLOW;
    if (condition->kind != BOUNDARY_VALUE) continue;
    boundary->unsteady |= condition->value.unsteady;
    Patch *patch = &boundary->patches[boundary->patch_count++];
    patch->value = condition->value;
    collect_patch(patch, pool, boundary->space->mesh, claims, claim_of(boundary, b));
    for (LocalIndex i = 0; patch->nodes && i < patch->count; i++)
      boundary->on_patch[patch->nodes[i]] = true;
  }
}

bool boundary_init(Boundary *boundary, Pool *pool, const Space *space, Boundaries parts,
                   const BoundaryCondition *conditions, Error *error) {
  const Mesh *mesh = space->mesh;
  *boundary = (Boundary){
      .space = space,
      .count = parts.count,
      .faces = parts.faces,
      .conditions = conditions,
      .free_inverse_mass = pool_doubles(pool, space->field_size),
      .patches = pool_take(pool, parts.count, sizeof(Patch)),
      .on_patch = pool_take(pool, mesh->node_count, sizeof(bool)),
      .lifted_elements = pool_take(pool, mesh->element_count, sizeof(LocalIndex)),
      .lifted_nodes = pool_take(pool, mesh->node_count, sizeof(LocalIndex)),
  };
  Pool scratch = {0};
  double *claims = pool_doubles(&scratch, mesh->node_count);
  bool *reached = pool_take(&scratch, mesh->node_count, sizeof *reached);
  const bool ready = pool_agree(pool, mesh->comm, error) &&
                     pool_agree(&scratch, mesh->comm, error) &&
                     mark_nodes(boundary, pool, claims, error);
  if (ready) {
    collect_patches(boundary, pool, claims);
    collect_lifted(boundary, claims, reached);
  }
  pool_free(&scratch);
  return ready && pool_agree(pool, mesh->comm, error);
}

static void gather_patch(const Space *space, const Patch *patch, const double *field) {
  const Mesh *mesh = space->mesh;
  for (int c = 0; c < space->components; c++)
    for (LocalIndex i = 0; i < patch->count; i++)
      patch->values[c * patch->count + i] = field[c * mesh->node_count + patch->nodes[i]];
}

bool boundary_sample(const Boundary *boundary, double time, double *field, Error *error) {
  const Space *space = boundary->space;
  const Mesh *mesh = space->mesh;
  bool evaluated = true;
  for (int p = 0; evaluated && p < boundary->patch_count; p++) {
    const Patch *patch = &boundary->patches[p];
    if (function_is_zero(&patch->value))
      vector_zero((size_t)space->components * patch->count, patch->values);
    if (patch->value.field) gather_patch(space, patch, patch->value.field);
    if (patch->value.sum)
      field_sum_sample(patch->value.sum, patch->count, patch->nodes, patch->values);
    evaluated =
        !patch->value.evaluate || patch->value.evaluate(patch->value.context, time, patch->count,
                                                        patch->positions, patch->values, error);
    for (int c = 0; c < space->components; c++)
      for (LocalIndex i = 0; i < patch->count; i++)
        field[c * mesh->node_count + patch->nodes[i]] = patch->values[c * patch->count + i];
  }
  return error_agree(mesh->comm, evaluated, error);
}

bool boundary_sample_transpose(const Boundary *boundary, double time, const double *load,
                               double *slopes, Error *error) {
  for (int p = 0; p < boundary->patch_count; p++) {
    const Patch *patch = &boundary->patches[p];
    const VectorFunction *given = &patch->value;
    if (!function_is_differentiable(given)) continue;
    gather_patch(boundary->space, patch, load);
    if (!(given->sum ? field_sum_sample_transpose(given->sum, patch->count, patch->nodes,
                                                  patch->values, slopes, error)
                     : given->differentiate(given->context, time, patch->count, patch->positions,
                                            patch->values, slopes, error)))
      return false;
  }
  return true;
}

void boundary_sample_shape(const Boundary *boundary, double time, const double *load,
                           double *by_nodes) {
  for (const Patch *patch = boundary->patches; patch < boundary->patches + boundary->patch_count;
       patch++) {
    gather_patch(boundary->space, patch, load);
    patch_add_shape(patch, boundary->space->mesh, &patch->value, time, patch->values, by_nodes);
  }
}

void patch_add_shape(const Patch *patch, const Mesh *mesh, const VectorFunction *function,
                     double time, const double *weights, double *by_nodes) {
  if (!function->differentiate_in_space) return;
  vector_zero(mesh->dimension * patch->count, patch->by_positions);
  function->differentiate_in_space(function->context, time, patch->count, patch->positions, weights,
                                   patch->by_positions);
  for (int axis = 0; axis < mesh->dimension; axis++)
    for (LocalIndex i = 0; i < patch->count; i++)
      by_nodes[axis * mesh->node_count + patch->nodes[i]] +=
          patch->by_positions[axis * patch->count + i];
}

// to = (to, if it is kept) + factor from, at the patches.
static void combine(const Boundary *boundary, bool kept, double factor, const double *from,
                    double *to) {
  const Space *space = boundary->space;
  for (const Patch *patch = boundary->patches; patch < boundary->patches + boundary->patch_count;
       patch++)
    for (size_t start = 0; start < space->field_size; start += space->mesh->node_count)
      for (LocalIndex i = 0; i < patch->count; i++) {
        const size_t at = start + patch->nodes[i];
        to[at] = (kept ? to[at] : 0) + factor * from[at];
      }
}

void boundary_copy_patches(const Boundary *boundary, const double *from, double *to) {
  combine(boundary, false, 1, from, to);
}

void boundary_add_patches(const Boundary *boundary, double factor, const double *from, double *to) {
  combine(boundary, true, factor, from, to);
}

void boundary_keep_patches(const Boundary *boundary, double *field) {
  for (size_t i = 0; i < boundary->space->field_size; i++)
    if (!boundary->on_patch[i % boundary->space->mesh->node_count]) field[i] = 0;
  projectors_apply(&boundary->axial, boundary->space->mesh, field);
}

void boundary_clear_lifted(const Boundary *boundary, double *load) {
  const Space *space = boundary->space;
  for (size_t start = 0; start < space->field_size; start += space->mesh->node_count)
    for (LocalIndex i = 0; i < boundary->lifted_node_count; i++)
      load[start + boundary->lifted_nodes[i]] = 0;
}

// The elements are in order, and the kernel of a whole batch is the quicker.
void boundary_add_stiffness(const Boundary *boundary, double factor, const double *field,
                            double *load) {
  const LocalIndex *elements = boundary->lifted_elements, count = boundary->lifted_element_count;
  for (LocalIndex i = 0; i < count;) {
    const LocalIndex first = elements[i];
    if (first % LANES == 0 && i + LANES <= count && elements[i + LANES - 1] == first + LANES - 1) {
      stiffness_add_batch(boundary->space, first / LANES, factor, field, load);
      i += LANES;
    } else {
      stiffness_add_element(boundary->space, elements[i++], factor, field, load);
    }
  }
}

void boundary_project(const Boundary *boundary, double *field) {
  projectors_apply(&boundary->slanted, boundary->space->mesh, field);
}

void boundary_mask(const Boundary *boundary, double *field) {
  for (size_t i = 0; i < boundary->space->field_size; i++)
    if (boundary->free_inverse_mass[i] == 0) field[i] = 0;
  boundary_project(boundary, field);
}

void boundary_load_to_field(const Boundary *boundary, const double *load, double *field) {
#pragma omp simd
  for (size_t i = 0; i < boundary->space->field_size; i++)
    field[i] = boundary->free_inverse_mass[i] * load[i];
  space_assemble(boundary->space, field);
  boundary_project(boundary, field);
}

void boundary_subtract_load(const Boundary *boundary, double *restrict load,
                            double *restrict field) {
  const double *restrict inverse_mass = boundary->free_inverse_mass;
  space_assemble(boundary->space, load);
  boundary_project(boundary, load);
  for (size_t i = 0; i < boundary->space->field_size; i++) field[i] -= inverse_mass[i] * load[i];
}

void boundary_add_load(const Boundary *boundary, const double *restrict field,
                       double *restrict load) {
  const double *restrict inverse_mass = boundary->free_inverse_mass;
  space_assemble(boundary->space, load);
  boundary_project(boundary, load);
  for (size_t i = 0; i < boundary->space->field_size; i++)
    load[i] = field[i] + inverse_mass[i] * load[i];
}
