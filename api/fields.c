// The calls that work on a caller's field: nekadj_project, nekadj_differentiate and
// nekadj_interpolate.
#include "api/case.h"
#include "base/vector.h"
#include "io/text/text.h"
#include "sem/element/basis.h"
#include "sem/measures/probe.h"

typedef struct {
  const nekadj_array *field, *places;
  bool adjoint;
} Arguments;

static bool find_control(const Model *model, const char *name, Control *control, Error *error) {
  char names[256] = "";
  for (const ControlType *const *type = CONTROL_TYPES; *type; type++) {
    if (!(*type)->methods || !control_init(control, *type, &model->settings->problem)) continue;
    if (name && text_equal(name, control->name)) return true;
    text_append(names, sizeof names, "%s%s", names[0] ? ", " : "", control->name);
  }
  return error_set(error, ERROR_INPUT, "'%s' is none of the controls that are fields: %s",
                   name ? name : "", names);
}

// Each copy of a node has its share, by mass, of the node's weight.
static void add_weights(const Call *call, const Design *design, double *nodal) {
  const Points *points = &call->flow->model.points;
  const Space space = space_with_components(points->space, 1);
  const double *weights = design->goal.controls->type->methods->weights(design, 0);
  vector_copy(space.field_size, weights, nodal);
  space_assemble(&space, nodal);
  space_scale_nodes(&space, points->inverse_mass, nodal);
  double *shares =
      result_add(call->result, (nekadj_array){"weights", 1, {points->count}, NULL}, true);
  if (!shares) return;
  points_fill(points, (Dataset){.kind = DATASET_SCALAR, nodal, 1, NULL}, (Columns){shares, 1});
  for (size_t i = 0; i < points->count; i++) shares[i] *= points->mass[i];
}

// The design is never applied: it only knows the control's constraints.
static bool project_with(Call *call, const Design *design, Error *error) {
  const Points *points = &call->flow->model.points;
  const Field *field = design_field(design, 0);
  double *part = design->change;
  if (!points_take_field(points, ((const Arguments *)call->arguments)->field,
                         field->space.components, part, error))
    return false;
  design_mask(design, 0, part);
  if (design->goal.controls->type->projected_in_search && !design_project(design, 0, part, error))
    return false;
  const DatasetKind kind = field->space.components > 1 ? DATASET_VELOCITY : DATASET_SCALAR;
  result_add_dataset(call->result, points, (Dataset){"values", kind, part, 1, NULL});
  add_weights(call, design, part);
  return true;
}

static bool project(Call *call, Error *error) {
  const Model *model = &call->flow->model;
  const Flow tight = flow_tightened(&model->simulation.flow);
  Control control;
  Design *design = NULL;
  if (!find_control(model, ((const Arguments *)call->arguments)->field->name, &control, error) ||
      !design_create(&tight, &(Goal){.control_count = 1, .controls = &control},
                     model->simulation.initial, &design, error))
    return false;
  const bool projected = project_with(call, design, error);
  design_destroy(&design);
  return projected;
}

// One column on one element, and its three derivatives.
typedef struct {
  const Space *space;
  Geometry geometry;
  const double *mass;
  double *values, *slopes; // scratch: [point], and [axis][point] along the reference axes
} Element;

static void differentiate_column(const Element *self, const double *from, size_t columns,
                                 double *to) {
  const int size = self->space->mesh->element_size, dimension = self->geometry.dimension;
  for (int i = 0; i < size; i++) self->values[i] = from[i * columns];
  basis_evaluate(self->space->nodal, ALL_AXES, self->values, NULL, self->slopes);
  for (int i = 0; i < size; i++)
    for (int a = 0; a < dimension; a++)
      for (int k = 0; k < dimension; k++)
        to[3 * columns * i + k] += self->slopes[a * size + i] * self->geometry.cofactors[a][k][i] /
                                   self->geometry.jacobian[i];
}

static void differentiate_column_back(const Element *self, const double *from, size_t columns,
                                      double *to) {
  const int size = self->space->mesh->element_size, dimension = self->geometry.dimension;
  vector_zero(3 * (size_t)size, self->slopes);
  for (int i = 0; i < size; i++)
    for (int a = 0; a < dimension; a++)
      for (int k = 0; k < dimension; k++)
        self->slopes[a * size + i] += self->mass[i] * from[3 * columns * i + k] *
                                      self->geometry.cofactors[a][k][i] /
                                      self->geometry.jacobian[i];
  basis_evaluate_transpose(self->space->nodal, ALL_AXES, NULL, self->slopes, self->values);
  for (int i = 0; i < size; i++) to[i * columns] = self->values[i] / self->mass[i];
}

static bool check_table(const Call *call, const nekadj_array *array, size_t rows, Error *error) {
  const Mesh *mesh = call->flow->model.simulation.mesh;
  const double columns = (double)array_columns(array), most = mesh_max(mesh, columns);
  const bool fits = array_check_rows(array, rows, error) &&
                    (columns == most ||
                     error_set(error, ERROR_INPUT, "the ranks give different numbers of columns"));
  return error_agree(mesh->comm, fits, error);
}

static bool differentiate(Call *call, Error *error) {
  const Arguments *given = call->arguments;
  const Points *points = &call->flow->model.points;
  const Space *space = points->space;
  const size_t size = space->mesh->element_size, had = array_columns(given->field);
  if (!check_table(call, given->field, points->count, error)) return false;
  if (given->adjoint && had % 3 != 0)
    return error_set(error, ERROR_INPUT, "derivatives come in threes, and there are %zu", had);
  const size_t columns = given->adjoint ? had / 3 : had, made = given->adjoint ? columns : 3 * had;
  double *to =
      result_add(call->result, (nekadj_array){"values", 2, {points->count, made}, NULL}, true);
  for (LocalIndex e = 0; to && e < space->mesh->element_count; e++, to += size * made) {
    const Element element = {space, geometry_evaluate(space->mesh, space->nodal, e, space->scratch),
                             points->mass + e * size, points->scratch, points->scratch + size};
    const double *from = given->field->values + e * size * had;
    for (size_t c = 0; c < columns; c++)
      if (given->adjoint)
        differentiate_column_back(&element, from + 3 * c, columns, to + c);
      else
        differentiate_column(&element, from + c, columns, to + 3 * c);
  }
  return true;
}

static bool locate(Call *call, LinearFunctional **probes, Error *error) {
  const nekadj_array *places = ((const Arguments *)call->arguments)->places;
  const Space *space = call->flow->model.simulation.space;
  const size_t count = (size_t)mesh_max(space->mesh, (double)array_rows(places));
  const bool fits =
      places->dimensions == 2
          ? array_check(places, (nekadj_array){.dimensions = 2, {count, 3}}, error)
          : error_set(error, ERROR_INPUT, "'points' must be a table, with a row for each point");
  if (!error_agree(space->mesh->comm, fits, error)) return false;
  *probes = pool_take(&call->pool, count * (space->mesh->dimension + 1), sizeof **probes);
  return pool_agree(&call->pool, space->mesh->comm, error) &&
         probes_create(&call->pool, space, (int)count, places->values, *probes, error);
}

static bool interpolate(Call *call, Error *error) {
  const Arguments *given = call->arguments;
  const Points *points = &call->flow->model.points;
  const Mesh *mesh = points->space->mesh;
  const size_t count = array_rows(given->places), columns = array_columns(given->field);
  LinearFunctional *probes = NULL;
  if (!locate(call, &probes, error) ||
      !check_table(call, given->field, given->adjoint ? count : points->count, error))
    return false;
  const nekadj_array made = {"values", 2, {given->adjoint ? points->count : count, columns}, NULL};
  const double *from = given->field->values;
  double *to = result_add(call->result, made, given->adjoint);
  if (!pool_agree(&call->result->pool, mesh->comm, error)) return false;
  for (size_t p = 0; p < count; p++) {
    const FunctionalTerm *term = probes[p * (mesh->dimension + 1)].terms;
    for (int i = 0; term && i < mesh->element_size; i++) {
      const size_t point = (size_t)term->element * mesh->element_size + i;
      if (given->adjoint)
        vector_add(columns, term->velocity[i] / points->mass[point], from + p * columns,
                   to + point * columns);
      else
        vector_add(columns, term->velocity[i], from + point * columns, to + p * columns);
    }
  }
  if (!given->adjoint) mesh_sums(mesh, (int)(count * columns), to);
  return true;
}

// A missing array is refused as an empty one.
static nekadj_status call_with(nekadj_case *flow, Arguments given, Work *work,
                               nekadj_result **result) {
  static const nekadj_array EMPTY = {0};
  if (!given.field) given.field = &EMPTY;
  if (!given.places) given.places = &EMPTY;
  return case_call((Call){flow, .arguments = &given}, NEEDS_MESH, work, result);
}

nekadj_status nekadj_project(nekadj_case *flow, const nekadj_array *change,
                             nekadj_result **result) {
  return call_with(flow, (Arguments){.field = change}, project, result);
}

nekadj_status nekadj_differentiate(nekadj_case *flow, const nekadj_array *field, bool adjoint,
                                   nekadj_result **result) {
  return call_with(flow, (Arguments){field, NULL, adjoint}, differentiate, result);
}

nekadj_status nekadj_interpolate(nekadj_case *flow, const nekadj_array *points,
                                 const nekadj_array *field, bool adjoint, nekadj_result **result) {
  return call_with(flow, (Arguments){field, points, adjoint}, interpolate, result);
}
