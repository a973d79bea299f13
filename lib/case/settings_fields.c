#include "lib/case/settings_fields.h"

#include <math.h>

#include "io/case/case_reaction.h"

enum { LAST_SCALAR = 99 };

static const FieldKeys VELOCITY = {"VELOCITY", "BOUNDARY", "viscosity", "density", "force", -1};
static const FieldKeys TEMPERATURE = {
    "TEMPERATURE", "TEMPERATURE_BOUNDARY", "conductivity", "rhoCp", "source", 0};

// Nek5000 keeps a field that it does not solve for as a place to write to.
static const Choice SOLVED[] = {{"helm", true}, {"helmholtz", true}, {"none", false}, {NULL, 0}};

// Every field that the case has; the problem holds the same scalars.
struct Fields {
  FieldKeys keys[MAX_FIELDS];
  FieldProblem scalars[MAX_FIELDS - 1];
  char sections[LAST_SCALAR + 1][sizeof "SCALAR00"],
      boundary_sections[LAST_SCALAR + 1][sizeof "SCALAR00_BOUNDARY"];
  char names[LAST_SCALAR + 1][sizeof "scalar00"];
};

const FieldKeys *settings_field_keys(const Settings *settings, int field) {
  return &settings->fields->keys[field];
}

FieldProblem *settings_scalar(Settings *settings, int field) {
  return &settings->fields->scalars[field - 1];
}

static bool add_scalar(Settings *settings, const char *name, FieldKeys keys, Error *error) {
  CaseFile *file = settings->file;
  const char *first = case_file_key(file, keys.boundary_section, 0);
  if (!case_file_has(file, keys.section, NULL))
    return !first || case_file_refuse(file, keys.boundary_section, first, error,
                                      "[%s] needs a section [%s], with its %s",
                                      keys.boundary_section, keys.section, keys.conductivity);
  const CaseValue solver = case_value(file, keys.section, "solver");
  int solved = true;
  if (solver.text && !case_value_choice(solver, SOLVED, &solved, error)) return false;
  if (!solved) return true;
  const int solids = settings->input ? settings->input->outline.solid_count : 0;
  if (solids > 0 && keys.list == TEMPERATURE.list)
    return case_file_refuse(file, keys.section, keys.conductivity, error,
                            "the mesh has %d solid elements, and conjugate heat transfer is not "
                            "supported; mesh the fluid alone, and give its walls convection(H, "
                            "AMBIENT) in place of the solid",
                            solids);
  const int field = ++settings->problem.scalar_count;
  settings->fields->keys[field] = keys;
  *settings_scalar(settings, field) = (FieldProblem){name, .components = 1};
  return true;
}

static bool find_fields(Settings *settings, Error *error) {
  struct Fields *fields = settings->fields = pool_take(&settings->pool, 1, sizeof *fields);
  if (!fields) return pool_check(&settings->pool, error);
  fields->keys[FIELD_VELOCITY] = VELOCITY;
  settings->problem.velocity.name = "velocity";
  settings->problem.velocity.components = settings->dimension;
  settings->problem.scalars = fields->scalars;
  if (!add_scalar(settings, "temperature", TEMPERATURE, error)) return false;
  for (unsigned i = 0; i <= LAST_SCALAR; i++) {
    char *section = fields->sections[i], *boundaries = fields->boundary_sections[i];
    snprintf(fields->names[i], sizeof *fields->names, "scalar%02u", i);
    snprintf(section, sizeof *fields->sections, "SCALAR%02u", i);
    snprintf(boundaries, sizeof *fields->boundary_sections, "SCALAR%02u_BOUNDARY", i);
    const char *first = case_file_key(settings->file, section, 0);
    if (i == 0 && first)
      return case_file_refuse(
          settings->file, section, first, error,
          "scalars count from [SCALAR01]; the one before them is [TEMPERATURE]");
    const FieldKeys keys = {section, boundaries, "diffusivity", "density", "source", (int)i};
    if (!add_scalar(settings, fields->names[i], keys, error)) return false;
  }
  return true;
}

// A negative conductivity is minus its reciprocal, as a Reynolds or a Peclet number is given.
static bool read_material(CaseFile *file, const FieldKeys *keys, Material *material, Error *error) {
  const CaseValue conductivity = case_value(file, keys->section, keys->conductivity);
  double given = 0;
  if (!case_value_number(conductivity, &given, error) ||
      !case_value_positive(case_value(file, keys->section, keys->density), &material->density,
                           error))
    return false;
  if (given == 0) return case_value_refuse(conductivity, error, "must not be zero");
  material->conductivity = given < 0 ? -1 / given : given;
  return isnormal(material_diffusivity(*material)) ||
         case_value_refuse(conductivity, error, "divided by the %s, it is out of range",
                           keys->density);
}

static bool read_field(Settings *settings, const FieldKeys *keys, FieldProblem *field,
                       Error *error) {
  static const char *const ZEROS[] = {"0", "0, 0", "0, 0, 0"};
  CaseFile *file = settings->file;
  const char *zero = ZEROS[field->components - 1];
  return read_material(file, keys, &field->material, error) &&
         case_value_field(case_value_or(file, keys->section, "initial", zero), settings->dimension,
                          field->components, &field->initial, error) &&
         case_value_source(case_value_or(file, keys->section, keys->source, zero),
                           &settings->problem, field, error) &&
         case_value_positive(case_value(file, keys->section, "residualTol"), &field->tolerance,
                             error);
}

bool settings_read_fields(Settings *settings, Error *error) {
  if (!find_fields(settings, error) ||
      !read_field(settings, &VELOCITY, &settings->problem.velocity, error))
    return false;
  for (int i = 1; i <= settings->problem.scalar_count; i++)
    if (!read_field(settings, settings_field_keys(settings, i), settings_scalar(settings, i),
                    error))
      return false;
  return true;
}

bool settings_read_field_name(const Settings *settings, CaseValue value, int *field, Error *error) {
  Choice choices[MAX_FIELDS + 1] = {{0}};
  for (int i = 0; i < problem_field_count(&settings->problem); i++)
    choices[i] = (Choice){problem_field(&settings->problem, i)->name, i};
  return case_value_choice(value, choices, field, error);
}
