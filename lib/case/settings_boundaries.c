// [BOUNDARY]: a condition for each side of a box, or each label of a mesh file.
#include <string.h>

#include "io/text/spelling.h"
#include "io/text/text.h"
#include "lib/case/boundaries/boundary_codes.h"
#include "lib/case/settings_readers.h"

static const Label SIDES[] = {{"xmin", 0, false}, {"xmax", 0, false}, {"ymin", 0, false},
                              {"ymax", 0, false}, {"zmin", 0, false}, {"zmax", 0, false}};
static const Choice CONDITIONS[] = {
    {"wall", BOUNDARY_WALL},         {"velocity", BOUNDARY_VALUE},    {"outflow", BOUNDARY_OUTFLOW},
    {"symmetry", BOUNDARY_SYMMETRY}, {"periodic", BOUNDARY_PERIODIC}, {NULL, 0}};

static bool is_called(const Label *label, const char *name) {
  char alias[16];
  snprintf(alias, sizeof alias, "id%d", label->id);
  return text_equal(label->name, name) || (label->id > 0 && text_equal(alias, name));
}

// The one that has this name or is "idN", ignoring case if need be; -1 if there is none.
static int find_label(const Label *labels, int count, const char *name) {
  for (int i = 0; i < count; i++)
    if (strcmp(labels[i].name, name) == 0) return i;
  for (int i = 0; i < count; i++)
    if (text_equal(labels[i].name, name)) return i;
  for (int i = 0; i < count; i++)
    if (is_called(&labels[i], name)) return i;
  return -1;
}

// Fills in the error's message, without a place.
static bool refuse_name(const Label *labels, int count, const char *name, Error *error) {
  Spelling spelling = {.word = name};
  char list[512] = "";
  for (int i = 0; i < count; i++) {
    spelling_consider(&spelling, labels[i].name);
    text_append(list, sizeof list, "%s%s", i > 0 ? ", " : "", labels[i].name);
  }
  return error_set(error, ERROR_INPUT, "the mesh has no boundary '%.*s'; it has %s%s",
                   text_excerpt(name), name, count ? list : "none", spelling.hint);
}

bool settings_read_boundary_name(const Settings *settings, CaseValue value, int *boundary,
                                 Error *error) {
  if (!case_value_require(value, error)) return false;
  *boundary = find_label(settings->boundary_names, settings->problem.boundary_count, value.text);
  if (*boundary >= 0)
    return settings->problem.velocity.boundaries[*boundary].kind != BOUNDARY_PERIODIC ||
           case_value_refuse(value, error, "'%s' is periodic, and so no boundary", value.text);
  refuse_name(settings->boundary_names, settings->problem.boundary_count, value.text, error);
  return case_value_refuse(value, error, "%s", error->message);
}

static bool read_condition(CaseValue value, int dimension, BoundaryCondition *condition,
                           Error *error) {
  CaseValue name = {0}, arguments = {0};
  int kind = 0;
  if (!case_value_call(value, &name, &arguments, error) ||
      !case_value_choice(name, CONDITIONS, &kind, error))
    return false;
  condition->kind = (BoundaryKind)kind;
  if (kind != BOUNDARY_VALUE)
    return !arguments.text || case_value_refuse(value, error, "'%s' takes no values", name.text);
  if (!arguments.text)
    return case_value_refuse(value, error,
                             "'velocity' needs its components, as in velocity(1, 0%s)",
                             dimension == 3 ? ", 0" : "");
  return case_value_vector(arguments, dimension, &condition->value, error);
}

// Each key must name a label, or a code that some label has.
static bool check_keys(const CaseFile *file, const Label *labels, const char *const *codes,
                       int count, Error *error) {
  const char *key = NULL;
  for (int index = 0; (key = case_file_key(file, "BOUNDARY", index)) != NULL; index++) {
    bool known = find_label(labels, count, key) >= 0;
    for (int i = 0; codes && i < count; i++) known |= codes[i] && text_equal(codes[i], key);
    if (known) continue;
    refuse_name(labels, count, key, error);
    return case_file_refuse(file, "BOUNDARY", key, error, "%s", error->message);
  }
  return true;
}

static bool refuse_lone_side(CaseFile *file, int side, Error *error) {
  return case_value_refuse(case_value(file, "BOUNDARY", SIDES[side].name), error,
                           "it is periodic, so '%s' must be periodic too", SIDES[side ^ 1].name);
}

static bool read_box_boundaries(Settings *settings, BoundaryCondition *conditions, Error *error) {
  CaseFile *file = settings->file;
  const int count = settings->problem.boundary_count = 2 * settings->dimension;
  settings->boundary_names = SIDES;
  if (!boundary_codes_read(file, SIDES, count, (const char *[6]){NULL}, error) ||
      !check_keys(file, SIDES, NULL, count, error))
    return false;
  for (int side = 0; side < count; side++)
    if (!read_condition(case_value(file, "BOUNDARY", SIDES[side].name), settings->dimension,
                        &conditions[side], error))
      return false;
  for (int side = 0; side < count; side++) {
    if (conditions[side].kind != BOUNDARY_PERIODIC) continue;
    if (conditions[side ^ 1].kind != BOUNDARY_PERIODIC) return refuse_lone_side(file, side, error);
    settings->box.periodic[side / 2] = true;
  }
  return true;
}

// Keys ignore letter case, except where a mesh has two codes, such as 'O' and 'o', that do not.
static bool names_code(const char *key, const char *code, const char *const *codes, int count) {
  if (!code || !text_equal(key, code)) return false;
  for (int i = 0; i < count; i++)
    if (codes[i] && strcmp(codes[i], key) == 0) return !boundary_codes_differ(key, code);
  return true;
}

// The key that gives a label its condition: its name or ID, or else its code. NULL if none does.
static bool find_key(const CaseFile *file, const Label *labels, const char *const *codes, int count,
                     int label, const char **found, Error *error) {
  const char *key = NULL, *by_code = NULL;
  for (int index = 0; (key = case_file_key(file, "BOUNDARY", index)) != NULL; index++) {
    if (names_code(key, codes[label], codes, count)) by_code = key;
    const bool same_name = text_equal(labels[label].name, key);
    if (same_name ? labels[label].is_code : find_label(labels, count, key) != label) continue;
    if (*found)
      return case_file_refuse(file, "BOUNDARY", key, error, "'%s' and '%s' are the same boundary",
                              *found, key);
    *found = key;
  }
  if (!*found) *found = by_code;
  return true;
}

// Gives a label the next boundary number, unless it is periodic or has no condition.
static bool number_label(Settings *settings, int label, const char *const *codes,
                         BoundaryCondition *condition, int *number, Error *error) {
  const InputOutline *outline = &settings->input->outline;
  const char *key = NULL, *code = codes[label];
  *number = LABEL_UNSET;
  if (!find_key(settings->file, outline->labels, codes, outline->label_count, label, &key, error))
    return false;
  // An extrusion's ends have the defaults of a box's.
  if (!key && outline->extrusion.layers > 0 && label >= input_end_label(outline, 0))
    key = outline->labels[label].name;
  if (!key && code && strcmp(code, "o") == 0 && !outline->labels[label].is_code)
    return case_value_refuse(case_value(settings->file, "VELOCITY", "boundaryTypeMap"), error,
                             "'o' is an outflow at a pressure that the user gives, which is not "
                             "supported; write 'O' for the natural outflow");
  if (key && !read_condition(case_value(settings->file, "BOUNDARY", key), settings->dimension,
                             condition, error))
    return false;
  if (key || boundary_code_condition(code, &condition->kind))
    *number =
        condition->kind == BOUNDARY_PERIODIC ? LABEL_PERIODIC : settings->problem.boundary_count++;
  return true;
}

static bool close_extrusion(Settings *settings, const int *numbers, Error *error) {
  InputMesh *input = settings->input;
  int *ends = input->end_boundaries;
  if (input->outline.extrusion.layers == 0) return true;
  for (int end = 0; end < 2; end++) ends[end] = numbers[input_end_label(&input->outline, end)];
  for (int end = 0; end < 2; end++)
    if (ends[end] == LABEL_PERIODIC && ends[!end] != LABEL_PERIODIC)
      return refuse_lone_side(settings->file, 4 + end, error);
  return true;
}

static bool read_file_boundaries(Settings *settings, BoundaryCondition *conditions, Error *error) {
  const InputOutline *outline = &settings->input->outline;
  const int count = outline->label_count;
  Label *names = pool_take(&settings->pool, (size_t)count, sizeof *names);
  const char **codes = pool_take(&settings->pool, (size_t)count, sizeof *codes);
  int *numbers = pool_take(&settings->pool, (size_t)count, sizeof *numbers);
  settings->boundary_names = names;
  if (!pool_check(&settings->pool, error) ||
      !boundary_codes_read(settings->file, outline->labels, count, codes, error) ||
      !check_keys(settings->file, outline->labels, codes, count, error))
    return false;
  for (int label = 0; label < count; label++) {
    BoundaryCondition condition = {0};
    if (!number_label(settings, label, codes, &condition, &numbers[label], error)) return false;
    if (numbers[label] < 0) continue;
    names[numbers[label]] = outline->labels[label];
    conditions[numbers[label]] = condition;
  }
  if (!close_extrusion(settings, numbers, error)) return false;
  return !settings->input->elements || input_mesh_join(settings->input, numbers, error) ||
         error_prefix(error, "%s: ", settings->mesh_path);
}

bool settings_read_boundaries(Settings *settings, Error *error) {
  const int most = settings->input ? settings->input->outline.label_count : 6;
  BoundaryCondition *conditions = pool_take(&settings->pool, (size_t)most, sizeof *conditions);
  settings->problem.velocity.boundaries = conditions;
  return pool_check(&settings->pool, error) &&
         (settings->input ? read_file_boundaries : read_box_boundaries)(settings, conditions,
                                                                        error);
}
