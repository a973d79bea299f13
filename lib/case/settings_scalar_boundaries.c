// [TEMPERATURE_BOUNDARY] and [SCALAR01_BOUNDARY]: a scalar's condition on each boundary.
#include "io/case/case_stored.h"
#include "lib/case/settings_fields.h"

enum { INSULATED = -1 };

static const Choice CONDITIONS[] = {{"value", BOUNDARY_VALUE},
                                    {"flux", BOUNDARY_FLUX},
                                    {"convection", BOUNDARY_CONVECTION},
                                    {"insulated", INSULATED},
                                    {NULL, 0}};

static bool read_expression(CaseValue value, int dimension, VectorFunction *function,
                            Error *error) {
  return case_value_field(value, dimension, 1, function, error) &&
         (!case_stored_of(function) ||
          case_value_refuse(value, error, "it must be given by an expression, not by a file"));
}

static bool read_convection(CaseValue arguments, int dimension, BoundaryCondition *condition,
                            Error *error) {
  const CaseValue *items = NULL;
  int count = 0;
  if (!case_value_list(arguments, &count, &items, error)) return false;
  if (count != 2)
    return case_value_refuse(arguments, error,
                             "expected two values, as in convection(H, AMBIENT), not %d", count);
  if (!read_expression(items[0], dimension, &condition->transfer, error) ||
      !read_expression(items[1], dimension, &condition->value, error))
    return false;
  if (condition->transfer.unsteady)
    return case_value_refuse(arguments, error, "H may not depend on t");
  case_function_keep_nonnegative(&condition->transfer, "H");
  return true;
}

static bool read_condition(CaseValue value, int dimension, BoundaryCondition *condition,
                           Error *error) {
  CaseValue name = {0}, arguments = {0};
  int kind = 0;
  if (!case_value_call(value, &name, &arguments, error) ||
      !case_value_choice(name, CONDITIONS, &kind, error))
    return false;
  if (kind == INSULATED)
    return !arguments.text || case_value_refuse(value, error, "'%s' takes no values", name.text);
  if (!arguments.text)
    return case_value_refuse(value, error, "'%s' needs %s", name.text,
                             kind == BOUNDARY_CONVECTION
                                 ? "two values, as in convection(H, AMBIENT)"
                                 : "a value in parentheses");
  condition->kind = (BoundaryKind)kind;
  if (kind == BOUNDARY_CONVECTION) return read_convection(arguments, dimension, condition, error);
  return kind == BOUNDARY_FLUX
             ? read_expression(arguments, dimension, &condition->value, error)
             : case_value_field(arguments, dimension, 1, &condition->value, error);
}

// `keys` has the key that gave each boundary its condition.
static bool read_key(Settings *settings, CaseValue value, const char **keys,
                     BoundaryCondition *conditions, Error *error) {
  CaseValue name = value;
  name.text = value.key;
  int boundary = 0;
  if (!settings_read_boundary_name(settings, name, &boundary, error)) return false;
  if (keys[boundary])
    return case_file_refuse(value.file, value.section, value.key, error,
                            "'%s' and '%s' are the same boundary", keys[boundary], value.key);
  keys[boundary] = value.key;
  if (!read_condition(value, settings->dimension, &conditions[boundary], error)) return false;
  const VectorFunction *transfer = &conditions[boundary].transfer;
  settings->inseparable |= transfer->evaluate && !transfer->uniform;
  return !settings->inseparable || !settings->solver || !settings->solver->suits_box ||
         case_value_refuse(value, error, "solver = %s needs an H that is constant on each side",
                           settings->solver->name);
}

static bool read_scalar(Settings *settings, int field, Error *error) {
  const int count = settings->problem.boundary_count;
  const char *section = settings_field_keys(settings, field)->boundary_section, *key = NULL;
  BoundaryCondition *conditions = pool_take(&settings->pool, count, sizeof *conditions);
  const char **keys = pool_take(&settings->pool, count, sizeof *keys);
  if (!pool_check(&settings->pool, error)) return false;
  settings_scalar(settings, field)->boundaries = conditions;
  for (int b = 0; b < count; b++)
    conditions[b].kind = settings->problem.velocity.boundaries[b].kind == BOUNDARY_PERIODIC
                             ? BOUNDARY_PERIODIC
                             : BOUNDARY_FLUX;
  for (int index = 0; (key = case_file_key(settings->file, section, index)) != NULL; index++) {
    const CaseValue value = case_value(settings->file, section, key);
    if (case_value_is(value, "periodic"))
      return case_value_refuse(
          value, error, "a scalar is periodic wherever [BOUNDARY] says so; leave this line out");
    if (!read_key(settings, value, keys, conditions, error)) return false;
  }
  return true;
}

bool settings_read_scalar_boundaries(Settings *settings, Error *error) {
  for (int field = 1; field <= settings->problem.scalar_count; field++)
    if (!read_scalar(settings, field, error)) return false;
  return true;
}
