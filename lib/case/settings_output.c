// [OUTPUT]: the fields and their formats, means, probes and forces.
#include <string.h>

#include "io/text/text.h"
#include "lib/case/boundaries/scalar_codes.h"
#include "lib/case/settings_fields.h"

enum { FORMAT_HDF5 = 1, FORMAT_NEK = 2 };
static const Choice FORMATS[] = {
    {"hdf5", FORMAT_HDF5}, {"nek", FORMAT_NEK}, {"both", FORMAT_HDF5 | FORMAT_NEK}, {NULL, 0}};

static bool read_formats(CaseFile *file, OutputRule *output, Error *error) {
  int count = 0, format = 0;
  const CaseValue *formats = NULL;
  output->stem = case_file_stem(file);
  if (!case_value_list(case_value(file, "OUTPUT", "format"), &count, &formats, error)) return false;
  for (int i = 0; i < count; i++) {
    if (!case_value_choice(formats[i], FORMATS, &format, error)) return false;
    output->hdf5 |= (format & FORMAT_HDF5) != 0;
    output->nek |= (format & FORMAT_NEK) != 0;
  }
  return true;
}

static bool read_precision(Settings *settings, Error *error) {
  const CaseValue value = case_value(settings->file, "GENERAL", "writeDoublePrecision");
  bool is_double = settings->dimension == 3; // VTK misreads 2D files in double precision
  if (value.text && !case_value_boolean(value, &is_double, error)) return false;
  settings->output.nek_single = !is_double;
  return true;
}

static bool read_derived(CaseFile *file, OutputRule *output, Error *error) {
  enum { VORTICITY, Q };
  static const Choice DERIVED[] = {{"vorticity", VORTICITY}, {"q", Q}, {NULL, 0}};
  const CaseValue value = case_value(file, "OUTPUT", "fields"), *items = NULL;
  int count = 0, chosen = 0;
  if (value.text && !case_value_list(value, &count, &items, error)) return false;
  for (int i = 0; i < count; i++) {
    if (!case_value_choice(items[i], DERIVED, &chosen, error)) return false;
    output->vorticity |= chosen == VORTICITY;
    output->q |= chosen == Q;
  }
  return true;
}

static bool read_average(CaseFile *file, OutputRule *output, Error *error) {
  const CaseValue value = case_value(file, "OUTPUT", "averageFrom");
  output->averages = value.text != NULL;
  return !output->averages || case_value_number(value, &output->average_from, error);
}

static bool read_probe(CaseValue value, int number, int dimension, double *point, Error *error) {
  CaseValue name = {0}, inside = {0};
  const CaseValue *coordinates = NULL;
  int count = 0;
  if (!case_value_call(value, &name, &inside, error) ||
      (inside.text && !case_value_list(inside, &count, &coordinates, error)))
    return false;
  if (name.text[0] || count != dimension)
    return case_value_refuse(value, error, "point %d must have the form (x, y%s), not '%.*s'",
                             number, dimension == 3 ? ", z" : "", text_excerpt(value.text),
                             value.text);
  for (int axis = 0; axis < count; axis++)
    if (!case_value_number(coordinates[axis], &point[axis], error)) return false;
  return true;
}

static bool read_probes(Settings *settings, OutputRule *output, Error *error) {
  const CaseValue value = case_value(settings->file, "OUTPUT", "probes"), *items = NULL;
  if (!value.text) return true;
  if (!case_value_list(value, &output->probe_count, &items, error)) return false;
  double *points = pool_doubles(&settings->pool, 3 * (size_t)output->probe_count);
  if (!points) return pool_check(&settings->pool, error);
  output->probes = points;
  for (int i = 0; i < output->probe_count; i++)
    if (!read_probe(items[i], i + 1, settings->dimension, points + 3 * i, error)) return false;
  return true;
}

// Gives BY_CODE for a name that is no boundary's, but a code of one of the first so many scalars.
static bool read_boundary(const Settings *settings, CaseValue item, int scalars, int *number,
                          Error *error) {
  if (settings_read_boundary_name(settings, item, number, error)) return true;
  *number = BY_CODE;
  for (int i = 0; i < scalars; i++)
    if (scalar_codes_have(&settings->codes[i], item.text)) return true;
  return scalars > 0 &&
         scalar_codes_list(settings->codes, settings_field_keys(settings, 1)->section, error);
}

static bool read_boundaries(Settings *settings, const char *key, int scalars, BoundaryList *list,
                            Error *error) {
  const CaseValue value = case_value(settings->file, "OUTPUT", key), *items = NULL;
  if (!value.text) return true;
  if (!case_value_list(value, &list->count, &items, error)) return false;
  int *numbers = pool_take(&settings->pool, (size_t)list->count, sizeof *numbers);
  const char **names = pool_take(&settings->pool, (size_t)list->count, sizeof *names);
  if (!pool_check(&settings->pool, error)) return false;
  list->numbers = numbers;
  list->names = names;
  for (int i = 0; i < list->count; i++) {
    if (!read_boundary(settings, items[i], scalars, &numbers[i], error)) return false;
    for (int earlier = 0; earlier < i; earlier++)
      if (numbers[earlier] == numbers[i] &&
          (numbers[i] != BY_CODE || strcmp(names[earlier], items[i].text) == 0))
        return case_value_refuse(value, error, "'%s' is listed twice", items[i].text);
    names[i] = items[i].text;
    if (numbers[i] == BY_CODE) continue;
    // Columns take the mesh's spelling of a name, whatever the case's.
    const Label *label = &settings->boundary_names[numbers[i]];
    names[i] = text_equal(label->name, items[i].text)
                   ? label->name
                   : pool_format(&settings->pool, "id%d", label->id);
  }
  return pool_check(&settings->pool, error);
}

static bool read_fluxes(Settings *settings, Error *error) {
  const CaseValue value = case_value(settings->file, "OUTPUT", "fluxes");
  if (value.text && settings->problem.scalar_count == 0)
    return case_value_refuse(value, error, "the case solves for no [TEMPERATURE] and no scalar");
  return read_boundaries(settings, "fluxes", settings->problem.scalar_count,
                         &settings->output.fluxes, error);
}

bool settings_read_output(Settings *settings, Error *error) {
  return read_formats(settings->file, &settings->output, error) &&
         read_derived(settings->file, &settings->output, error) &&
         read_average(settings->file, &settings->output, error) &&
         read_precision(settings, error) && read_probes(settings, &settings->output, error) &&
         read_boundaries(settings, "forces", 0, &settings->output.forces, error) &&
         read_fluxes(settings, error);
}
