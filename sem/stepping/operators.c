#include "sem/stepping/operators.h"

#include "base/vector.h"
#include "sem/operators/stiffness.h"

static bool create_fields(Operators *self, Error *error) {
  Boundary *boundaries = self->boundaries;
  const Boundaries of_mesh = {self->problem.boundary_count, self->space->mesh->faces};
  size_t start = 0;
  for (int i = 0; i < self->field_count; i++) {
    const FieldProblem *given = problem_field(&self->problem, i);
    Field *field = &self->fields[i];
    *field = (Field){given, space_with_components(self->space, given->components), start,
                     &boundaries[i]};
    if (!boundary_init(&boundaries[i], &self->geometry, &field->space,
                       given->pieces.count ? given->pieces : of_mesh, given->boundaries, error))
      return false;
    boundaries[i].spanwise = self->problem.spanwise;
    start += field->space.field_size;
  }
  return true;
}

static bool check_fields(const Space *space, const Problem *problem, Error *error) {
  if (problem_field_count(problem) > MAX_FIELDS)
    return error_set(error, ERROR_INPUT, "a flow carries at most %d scalars", MAX_FIELDS - 1);
  for (int i = 0; i < problem_field_count(problem); i++) {
    const FieldProblem *field = problem_field(problem, i);
    const int components = i == FIELD_VELOCITY ? space->components : 1;
    if (field->components != components)
      return error_set(error, ERROR_INPUT, "the %s has %d components, and must have %d",
                       field->name, field->components, components);
  }
  return true;
}

static bool check_filtering(const Space *space, Filtering filtering, Error *error) {
  const int most = filter_most_modes(filtering_shape(filtering).modes, space->mesh->order);
  return filtering.kind == FILTERING_NONE || (filtering.modes >= 1 && filtering.modes <= most) ||
         error_set(error, ERROR_INPUT, "the filter has %d modes, and must have 1 to %d",
                   filtering.modes, most);
}

bool operators_follow_mesh(Operators *self, Error *error) {
  const Space *space = self->space;
  const Problem *problem = &self->problem;
  Pool *pool = &self->geometry;
  solver_destroy(&self->solver);
  pool_free(pool);
  self->whole = space_with_components(space, problem_components(problem));
  self->convection = convection_create(pool, &self->whole, problem->dealias);
  if (problem->filtering.kind != FILTERING_NONE)
    self->filter = filter_create(pool, space, filtering_shape(problem->filtering));
  self->courant = cfl_create(pool, space);
  return pool_agree(pool, space->mesh->comm, error) && create_fields(self, error) &&
         solver_create(self->method, self->field_count, self->boundaries, &self->solver, error);
}

bool operators_create(const Space *space, const Problem *problem, const SolverMethods *solver,
                      Operators **created, Error *error) {
  *created = NULL;
  if (!check_fields(space, problem, error) || !check_filtering(space, problem->filtering, error))
    return false;
  Operators *self = *created = pool_create_owner(space->mesh->comm, sizeof *self, error);
  if (!self) return false;
  Pool *pool = &self->pool;
  self->problem = *problem;
  self->space = space;
  self->method = solver;
  self->layout = (StateLayout){&self->problem, space->mesh->node_count, space->pressure_size};
  self->field_count = problem_field_count(problem);
  self->fields = pool_take(pool, self->field_count, sizeof *self->fields);
  self->boundaries = pool_take(pool, self->field_count, sizeof *self->boundaries);
  if (pool_agree(pool, space->mesh->comm, error) && operators_follow_mesh(self, error)) return true;
  operators_destroy(created);
  return false;
}

void operators_destroy(Operators **operators) {
  if (!*operators) return;
  solver_destroy(&(*operators)->solver);
  pool_free(&(*operators)->geometry);
  pool_free(&(*operators)->pool);
  *operators = NULL;
}

void operators_load_to_field(const Operators *operators, const double *load, double *values) {
  for (const Field *field = operators->fields; field < operators->fields + operators->field_count;
       field++)
    boundary_load_to_field(field->boundary, load + field->start, values + field->start);
}

void operators_mask(const Operators *operators, double *values) {
  for (const Field *field = operators->fields; field < operators->fields + operators->field_count;
       field++)
    boundary_mask(field->boundary, values + field->start);
}

void operators_keep_patches(const Operators *operators, double *values) {
  for (const Field *field = operators->fields; field < operators->fields + operators->field_count;
       field++)
    boundary_keep_patches(field->boundary, values + field->start);
}

void operators_add_patches(const Operators *operators, double factor, const double *from,
                           double *to) {
  for (const Field *field = operators->fields; field < operators->fields + operators->field_count;
       field++)
    boundary_add_patches(field->boundary, factor, from + field->start, to + field->start);
}

void operators_apply_stiffness(const Operators *operators, double factor, const double *values,
                               double *load) {
  vector_zero(operators->whole.field_size, load);
  for (const Field *field = operators->fields; field < operators->fields + operators->field_count;
       field++)
    stiffness_add(&field->space, factor, values + field->start, load + field->start);
}
